"""`calibrate` and `evaluate`, as a user first types them."""

import os
import shutil

import numpy as np
import pytest
from PIL import Image

from benchmarks.evaluation import synthetic
from facegauge import Profile


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def photos(orl, tmp_path):
    for person in ("s1", "s2", "s3", "s4"):
        (tmp_path / "photos" / person).mkdir(parents=True)
        for number in (1, 2, 3):
            shutil.copy(orl / person / f"{number}.pgm", tmp_path / "photos" / person)
    return tmp_path / "photos"


@pytest.fixture
def table(tmp_path):
    embeddings, labels = synthetic(12, 4)
    header = "person," + ",".join(f"e{n}" for n in range(128))
    np.savetxt(
        "emb.csv", np.column_stack([labels, embeddings]), "%g", ",", header=header, comments=""
    )
    return "emb.csv"


def test_evaluate_writes_a_report_despite_a_bad_photo(cli, photos, tmp_path):
    (photos / "s1/cut.jpg").write_bytes(b"")
    Image.new("RGB", (200, 200), "grey").save(photos / "s2/wall.png")
    run = cli("evaluate", "photos/")
    assert run.code == 1
    assert "12 photos of 4 people" in run.out
    assert "cut.jpg" in run.err
    assert "Photos left out: 2" in run.err
    assert "data:image/jpeg" in (tmp_path / "facegauge-evaluation.html").read_text("utf-8")


def test_a_folder_that_is_no_name_is_left_out(cli, photos):
    (photos / "s4").rename(photos / ("A" * 201))
    run = cli("evaluate", photos, "--json")
    assert (run.code, run.lines[0]["people"]) == (1, 3)
    assert "rename the folder" in run.err


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
def test_a_gallerys_report_is_as_private_as_the_gallery(cli, photos, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    cli("enroll", "--from", photos, "--gallery=~/home.db")
    assert cli("evaluate", "--gallery=~/home.db").code == 0
    assert (tmp_path / "facegauge-evaluation.html").stat().st_mode & 0o777 == 0o600


def test_a_listed_photo_without_a_face_counts_against_the_accuracy(cli, photos, tmp_path):
    Image.new("RGB", (200, 200), "grey").save(photos / "s3/4.png")
    (tmp_path / "pairs.txt").write_text(
        "2 2\ns1 1 2\ns2 1 3\ns1 1 s2 1\ns3 1 s4 1\ns1 1 2\ns3 1 4\ns1 1 s2 1\ns3 1 s4 1\n"
    )
    run = cli("evaluate", photos, "--pairs", "pairs.txt", "--json")
    (figures,) = run.lines
    assert (run.code, figures["report"], figures["ten_fold"]["without_face"]) == (0, None, 1)
    assert figures["ten_fold"]["folds"][1] == 0.75
    assert not list(tmp_path.glob("*.html"))


def test_a_table_needs_no_model_and_its_profile_works(cli, table, tmp_path):
    no_models = ("--models", tmp_path / "none")
    run = cli("calibrate", table, "--metric", "euclidean", "--out", "p.json", "--json", *no_models)
    (figures,) = run.lines
    assert (run.code, figures["model"], figures["leans_on"]) == (0, "custom", None)
    before, after = (
        figures["validation"][0][when]["missed"]["value"] for when in ("before", "after")
    )
    assert after < 0.2 < before
    (figures,) = cli("evaluate", table, "--profile", "p.json", "--json", *no_models).lines
    assert (figures["profile"], figures["metric"]) == ("p", "euclidean")
    threshold = figures["errors"]["threshold"]
    for distance, match in ((0.99 * threshold, True), (1.01 * threshold, False)):
        assert cli("gauge", distance, "--profile", "p.json", "--json").lines[0]["match"] is match


def test_a_gallery_adopts_its_own_calibration(cli, photos, gallery):
    cli("enroll", "--from", photos)
    run = cli("calibrate", gallery.path, "--out", "home.json", "--adopt")
    assert run.code == 0
    assert "before" in run.out
    assert "too few to prove" in run.err
    assert gallery.profile == Profile.load("home.json")
    assert cli("evaluate", "--json").lines[0]["profile"] == "home"
    assert cli("calibrate", photos, "--adopt").code == 0
    assert gallery.profile.name == "calibrated"


@pytest.mark.parametrize(
    ("line", "code", "problem"),
    [
        ("calibrate emb.csv", 2, "--out FILE.json"),
        ("calibrate emb.csv --out emb.csv", 2, "end its name with .json"),
        ("calibrate emb.csv --out p.json --adopt", 2, "no gallery there"),
        ("calibrate rows.json --out rows.json", 2, "overwrite an input"),
        ("evaluate emb.csv --out emb.csv", 2, "end its name with .html"),
        ("evaluate emb.csv --group-by eyes", 2, "no table of groups"),
        ("evaluate emb.csv --profile dlib --metric cosine", 1, "euclidean distances, not cosine"),
        ("evaluate home.db", 1, "No such file"),
        ("evaluate", 1, "no gallery there"),
        ("evaluate .", 1, "give each person a folder"),
    ],
)
def test_mistakes_are_explained_and_write_nothing(cli, table, tmp_path, line, code, problem):
    (tmp_path / "rows.json").touch()
    run = cli(*line.split())
    assert run.code == code
    assert problem in run.err
    assert {path.name for path in tmp_path.iterdir()} == {"emb.csv", "rows.json"}
