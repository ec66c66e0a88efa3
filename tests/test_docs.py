"""The manual's examples run, its commands parse, and its links lead somewhere."""

import re
import shlex
import shutil

import pillow_heif
import pytest
import typer
from PIL import Image

from facegauge.cli.app import app
from scripts.datasets import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"(<!-- not run:[^\n]*\n+)?```python\n(.*?)```", re.S)


def examples(page):
    return [code for excuse, code in EXAMPLE.findall(page.read_text("utf-8")) if not excuse]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_python_examples_run(page, demo, two_people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(demo["obama_1"], "ada1.jpg")
    pillow_heif.from_pillow(Image.open(demo["obama_2"])).save("ada2.heic")
    Image.open(demo["obama_3"]).save("ada3.png")
    shutil.copy(two_people, "door.jpg")
    names = {"__name__": "example"}
    for code in examples(page):
        exec(compile(code, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_their_options_exist(page):
    shell = "".join(re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text("utf-8"), re.S))
    for line in re.findall(r"^(?:\$ )?facegauge ([a-z].*)$", shell, re.M):
        command = typer.main.get_command(app)
        words = shlex.split(line.split("|")[0].rstrip("\\"), comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in each.opts + each.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= known | {"--help"}, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in readme] == []
