"""The core commands, as a user types them."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import typer
from PIL import Image

from facegauge.cli.app import app

FACE_KEYS = {"box", "name", "nearest", "distance", "confidence", "band", "probability"}
FACE_KEYS |= {"verdict", "reason"}


@pytest.fixture
def photos(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for person, files in {"Obama": ("obama_1", "obama_2"), "Hopper": ("hopper",)}.items():
        (tmp_path / "people" / person).mkdir(parents=True)
        for file in files:
            shutil.copy(demo[file], tmp_path / "people" / person)
    return demo


@pytest.fixture
def home(cli, photos):
    assert cli("enroll", "--from", "people").code == 0


def test_the_demo_names_one_visitor_and_leaves_the_gallery_alone(cli, tmp_path):
    run = cli("demo")
    assert run.code == 0
    assert "green  Barack Obama" in run.out
    assert "red    unknown" in run.out
    assert not (tmp_path / "gallery.db").exists()


def test_a_person_from_enrolment_to_oblivion(cli, home):
    assert cli("people", "--json").lines == [
        {"name": "Hopper", "photos": 1},
        {"name": "Obama", "photos": 2},
    ]
    assert cli("rename", "obama", "Barack", "--json").lines == [{"name": "Barack", "photos": 2}]
    first, _ = cli("people", "Barack", "--json").lines
    assert cli("remove", first["id"]).code == 0
    assert cli("forget", "Barack").code == 2
    assert cli("forget", "Barack", "--yes", "--json").lines == [{"name": "Barack", "photos": 1}]
    assert cli("forget", "Barack", "--yes").code == 1


def test_enroll_reports_each_photo(cli, photos):
    run = cli("enroll", "Obama", "people/Obama", photos["biden"], "--json")
    assert run.code == 0
    assert [(line["kept"], line["code"]) for line in run.lines] == [
        (True, None),
        (True, None),
        (False, "other-person"),
    ]
    assert "add more photos" in run.err


def test_a_forgotten_name_does_not_enrol_someone_called_by_a_file(cli, photos):
    assert cli("enroll", photos["obama_1"], photos["obama_2"]).code == 2
    assert cli("people", "--json").lines == []


def test_a_folder_that_is_no_name_stops_nobody_else(cli, photos):
    shutil.copytree("people/Hopper", "people/" + "A" * 201)
    run = cli("enroll", "--from", "people", "--json")
    assert (run.code, [line["kept"] for line in run.lines]) == (1, [False, True, True, True])
    assert "rename the folder" in run.lines[0]["error"]


def test_a_wrong_id_stops_no_other_removal(cli, home):
    run = cli("remove", 2, 99, 1, "--json")
    assert (run.code, [bool(line["error"]) for line in run.lines]) == (1, [False, True, False])
    assert cli("people", "--json").lines == [{"name": "Obama", "photos": 1}]


def test_a_batch_goes_on_past_bad_files(cli, home, photos):
    Path("door/inner").mkdir(parents=True)
    Path("door/a-empty.jpg").touch()
    Path("door/b-cut.jpg").write_bytes(photos["biden"].read_bytes()[:5000])
    Path("door/c-text.png").write_text("text")
    Image.new("RGB", (64, 64)).save("door/d-wall.png")
    shutil.copy(photos["obama_3"], "door/inner/no-suffix")
    Path("door/notes.txt").write_text("no photo, and not meant as one")
    Path("door/._a.jpg").write_text("macOS litter")
    Path("door/inner/loop").symlink_to("..")
    Path("bare").mkdir()
    run = cli("identify", "./door", "absent.jpg", "bare", "--json")
    assert run.code == 1
    assert [(line["file"], bool(line["error"]), len(line["faces"])) for line in run.lines] == [
        ("./door/a-empty.jpg", True, 0),
        ("./door/b-cut.jpg", True, 0),
        ("./door/c-text.png", True, 0),
        ("./door/d-wall.png", False, 0),
        ("./door/inner/no-suffix", False, 1),
        ("absent.jpg", True, 0),
        ("bare", True, 0),
    ]
    [face] = run.lines[4]["faces"]
    assert (set(face), face["name"]) == (FACE_KEYS, "Obama")


def test_drawing_never_overwrites_a_photo(cli, home, photos):
    assert cli("identify", "people/Obama", "--draw", "people/Obama").code == 0
    assert Path("people/Obama/obama_1.jpg").read_bytes() == photos["obama_1"].read_bytes()
    drawn = np.asarray(Image.open("people/Obama/obama_1-2.jpg"), int)
    assert (np.abs(drawn - (0x3D, 0xD6, 0x8C)).max(axis=2) < 40).sum() > 200  # the green frame


def test_photos_of_one_name_each_get_a_drawing(cli, home, photos):
    assert cli("identify", *[photos["hopper"]] * 3, "--draw", "drawn").code == 0
    drawn = {path.name for path in Path("drawn").iterdir()}
    assert drawn == {"hopper.jpg", "hopper-2.jpg", "hopper-3.jpg"}


def test_names_stay_text_in_the_terminal(cli, photos):
    cli("enroll", "[bold]Ada[/]", photos["obama_1"])
    shutil.copy(photos["obama_2"], "\x1b[2Jdoor.jpg")
    run = cli("identify", "\x1b[2Jdoor.jpg")
    assert "[bold]Ada[/]" in run.out
    assert "\x1b" not in run.out


def test_joiners_and_special_spaces_are_shown_as_they_are(cli, photos):
    name, file = "علی\u200cنقی", "9.41\u202fAM.jpg"  # as Persian and macOS write them
    run = cli("enroll", name, shutil.copy(photos["obama_1"], file))
    assert name in run.out
    assert file in run.out


def test_verify(cli, demo, two_people):
    [same] = cli("verify", demo["obama_1"], demo["obama_2"], "--json").lines
    assert (same["same"], same["band"], same["error"]) == (True, "green", None)
    failed = cli("verify", demo["obama_1"], "absent.jpg", "--json")
    assert (failed.code, set(failed.lines[0])) == (1, set(same))
    assert "Not the same" in cli("verify", demo["obama_1"], demo["biden"]).out


def test_gauge_needs_no_models(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("FACEGAUGE_MODELS", str(tmp_path))
    [line] = cli("gauge", "0.4", "--profile", "djl", "--json").lines
    assert (line["match"], round(line["confidence"], 2), line["band"]) == (True, 0.71, "green")


@pytest.mark.parametrize(
    "line",
    ["enroll", "enroll Ada", "identify", "gauge nan", "gauge x", "identify a --stranger-rate 5"],
)
def test_wrong_usage_exits_with_2(cli, line):
    run = cli(*line.split())
    assert (run.code, run.out) == (2, "")


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield pytest.param(command, id=" ".join((*path, name)))


@pytest.mark.parametrize("each", list(commands(typer.main.get_command(app))))
def test_every_command_and_option_explains_itself(each):
    assert each.help
    assert [parameter.name for parameter in each.params if not parameter.help] == []


def test_help_imports_nothing_heavy(python):
    program = """
import sys
from facegauge.cli.app import app
app(["--help"], standalone_mode=False)
print([name for name in ("numpy", "cv2", "PIL", "pydantic", "rich") if name in sys.modules])
"""
    assert python(program).endswith("[]\n")


def test_the_gauge_is_drawn_in_a_pipe_that_takes_no_blocks(command):
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([*command, "gauge", "0.6"], env=windows)
    assert b"#-" in printed
    assert b"?" not in printed
