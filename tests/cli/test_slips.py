"""A slip on the command line destroys no file, and makes no gallery."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from facegauge import export_gallery, switch_model
from facegauge.errors import GalleryError
from tests.animals.landmarks import landmark_table

OLD = Path(__file__).parents[1] / "formats" / "1"


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch, demo):
    monkeypatch.chdir(tmp_path)
    shutil.copy(demo["hopper"], "me.jpg")
    Path("pets.csv").write_text(landmark_table(["cat", "dog"]))
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(8), 3)
    embeddings = rng.normal(size=(8, 16))[labels] + rng.normal(size=(24, 16)) / 4
    np.savez("emb.npz", embeddings=embeddings, labels=labels)


@pytest.mark.parametrize(
    ("line", "other"),
    [
        ("cast build pets.csv --out out.db", OLD / "gallery.db"),
        ("cast build pets.csv --out out.json", OLD / "sface.json"),
        ("cast audit --size 1000 --out out.html", "<title>Audit of my taxes</title>"),
        ("calibrate emb.npz --out out.json", OLD / "cast.json"),
        ("evaluate emb.npz --out out.html", "<title>Audit of pets · facegauge</title>"),
        ("animal me.jpg --card out.jpg", Path("me.jpg")),
    ],
)
def test_only_a_commands_own_output_is_replaced_unasked(cli, line, other):
    words = line.split()
    out, theirs = Path(words[-1]), other.read_bytes() if isinstance(other, Path) else other.encode()
    out.write_bytes(theirs)
    refused = cli(*words)
    assert (refused.code, out.read_bytes()) == (2, theirs)
    assert "--overwrite" in refused.err
    assert cli(*words, "--overwrite").code == 0
    assert out.read_bytes() != theirs
    assert cli(*words).code == 0


def test_an_input_is_never_replaced(cli):
    assert "an input" in cli("cast", "build", "pets.csv", "--out", "pets.csv", "--overwrite").err


@pytest.mark.parametrize("named_by", ["option", "environment"])
@pytest.mark.parametrize(
    "line",
    [
        "identify me.jpg",
        "watch me.jpg",
        "people",
        "rename Ada Bo",
        "remove 1",
        "forget Ada --yes",
        "doctor",
        "visits",
        "adopt",
        "adopt sface",
        "switch sface",
        "export out.zip",
        "evaluate",
        "calibrate --adopt",
    ],
)
def test_a_mistyped_gallery_is_an_error(cli, monkeypatch, tmp_path, line, named_by):
    path, before = "typo/home.db", set(tmp_path.iterdir())
    monkeypatch.setenv("FACEGAUGE_GALLERY", path if named_by == "environment" else "")
    run = cli(*line.split(), *(["--gallery", path] if named_by == "option" else []))
    assert (run.code, run.out) == (1, "")
    assert run.err.startswith(f"error: {Path(path)}: no gallery there")
    assert set(tmp_path.iterdir()) == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows guesses any user's home folder")
@pytest.mark.parametrize("line", ["people", "enroll Ada me.jpg", "export out.zip"])
def test_an_unknown_users_home_is_an_error(cli, line):
    run = cli(*line.split(), "--gallery", "~nobody-here/g.db")
    assert run.code == 1 and "no such home folder" in run.err


@pytest.mark.parametrize(
    "line",
    [
        "gauge 0.3",
        "embed me.jpg",
        "discover me.jpg",
        "verify me.jpg me.jpg",
        "evaluate emb.npz --json",
    ],
)
def test_other_commands_need_no_gallery(cli, tmp_path, line):
    assert cli(*line.split()).code == 0
    assert not (tmp_path / "gallery.db").exists()


def test_before_the_first_enrolment_the_default_gallery_is_empty(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("FACEGAUGE_GALLERY")
    monkeypatch.setattr("platformdirs.user_data_path", lambda _: tmp_path / "data")
    for line in ("people", "identify me.jpg", "doctor"):
        run = cli(*line.split())
        assert run.code == 0 and "Nobody is enrolled" in run.err
    assert "no gallery there" in cli("adopt", "sface").err
    assert not (tmp_path / "data").exists()
    assert cli("enroll", "Grace", "me.jpg").code == 0
    assert "Grace" in cli("people").out


def test_the_library_makes_no_gallery_to_switch_or_export():
    for call in (lambda: switch_model("a.db", "sface"), lambda: export_gallery("a.db", "a.zip")):
        with pytest.raises(GalleryError, match="no gallery there"):
            call()
    assert not Path("a.db").exists()
