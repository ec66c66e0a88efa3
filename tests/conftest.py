"""Real models, real photos and throwaway galleries."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from PIL import Image

from scripts import datasets

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

DEMO = datasets.ROOT / "src/facegauge/data/demo"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Tests that share a costly fixture go to one process, so that it is set up only once."""
    for item in items if config.pluginmanager.has_plugin("xdist") else ():
        shared = (name for name in ("folds", "page") if name in item.fixturenames)
        item.add_marker(pytest.mark.xdist_group(next(shared, item.module.__name__)))


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """No test may touch the user's gallery, cache or key."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("FACEGAUGE_")]:
            patch.delenv(name)
        patch.setenv("FACEGAUGE_MODELS", str(datasets.MODELS))
        patch.setenv("FACEGAUGE_GALLERY", str(home / "gallery.db"))
        for folder in ("DATA", "CACHE", "CONFIG"):
            patch.setenv(f"XDG_{folder}_HOME", str(home / folder.lower()))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of face sets that may not be redistributed."""
    if not (datasets.DATA / "lfw").is_dir():
        pytest.skip("needs the research face sets; see docs/reference/licences.md")
    return datasets.DATA


@pytest.fixture(scope="session")
def folds(data, own_environment):
    """Two profiles, each with a test for the people whom its fit did not see."""
    from benchmarks.recognition import halves

    return halves()


@pytest.fixture(scope="session")
def orl():
    """The AT&T faces: s1 to s40, each with 1.pgm to 10.pgm."""
    return datasets.FOLDERS["orl"]


@pytest.fixture(scope="session")
def demo():
    """Bundled photos by name: obama_1 to obama_3, biden, collins, hopper."""
    return {path.stem: path for path in DEMO.glob("*.jpg")}


@pytest.fixture(scope="session")
def two_people(demo, tmp_path_factory):
    """Obama on the left and Biden on the right, with faces of similar size."""
    both = Image.new("RGB", (820, 480), "grey")
    both.paste(Image.open(demo["obama_1"]), (0, 0))
    both.paste(Image.open(demo["biden"]), (410, 0))
    path = tmp_path_factory.mktemp("photos") / "two_people.jpg"
    both.save(path, quality=92)
    return path


@pytest.fixture(scope="session")
def finder(own_environment):
    from facegauge.vision import FaceFinder

    return FaceFinder.shared()


@pytest.fixture
def gallery(tmp_path):
    from facegauge import Gallery

    with Gallery(tmp_path / "gallery.db") as opened:
        yield opened


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, on the same file as the `gallery` fixture."""
    from facegauge.cli.app import main

    monkeypatch.setenv("FACEGAUGE_GALLERY", str(tmp_path / "gallery.db"))
    monkeypatch.setenv("COLUMNS", "160")

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def command():
    """The start of a command line, for tests that need a process of their own."""
    return [str(Path(sys.executable).with_name("facegauge"))]


@pytest.fixture(scope="session")
def python():
    """Runs a program in a fresh interpreter, and returns what it printed."""

    def run(program, *arguments):
        line = [sys.executable, "-c", program, *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
