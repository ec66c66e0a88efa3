"""Embeddings out of photos, and into `enroll`, `identify`, `verify` and `evaluate`."""

import json
import shutil

import numpy as np
import pytest

from facegauge import Gallery, embed, verify
from facegauge.errors import FacegaugeError


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def dlib(tmp_path):
    """Four embeddings each of three people, as long and as far apart as dlib's."""
    rng = np.random.default_rng(0)
    faces = rng.normal(0, 0.12, (3, 1, 128)) + rng.normal(0, 0.02, (3, 4, 128))
    known = {"Ada": faces[0, :3].tolist(), "Bo": faces[1, :3].tolist()}
    (tmp_path / "staff.json").write_text(json.dumps(known))
    np.save("today.npy", faces[:, 3])
    return faces


def test_embeds_output_serves_in_place_of_the_photos(cli, demo, two_people, tmp_path):
    for name, photo in demo.items():
        (folder := tmp_path / "photos" / name.partition("_")[0]).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, folder)
    shutil.copy(two_people, "photos/obama")
    (tmp_path / "photos/biden/cut.jpg").write_bytes(b"no picture")
    run = cli("embed", "photos")
    assert run.code == 1
    assert [len(line["faces"]) for line in run.lines] == [1, 0, 1, 1, 1, 1, 1, 2]
    assert run.lines[0]["faces"][0]["embedding"] == embed(demo["biden"])[0].faces[0].embedding
    (tmp_path / "faces.jsonl").write_text(run.out)

    enrolled = cli("enroll", "--from", "faces.jsonl", "--json").lines
    assert [line["code"] for line in enrolled] == [None, "unreadable", *[None] * 5, "ambiguous"]
    assert [person["name"] for person in cli("people", "--json").lines][-1] == "obama"

    from_table, from_photos = (
        cli("identify", s, "--json").lines for s in ("faces.jsonl", "photos")
    )
    for row, photo in zip(from_table, from_photos, strict=True):
        assert (row["file"], row["error"]) == (photo["file"], photo["error"])
        for theirs, ours in zip(row["faces"], photo["faces"], strict=True):
            assert (theirs["name"], theirs["box"]) == (ours["name"], ours["box"])

    [figures] = cli("evaluate", "faces.jsonl", "--json").lines
    assert (figures["model"], len(figures["left_out"])) == ("sface", 2)


def test_another_models_table_is_enrolled_and_identified_without_a_model(cli, dlib, monkeypatch):
    monkeypatch.setenv("FACEGAUGE_MODELS", "nowhere")
    assert cli("enroll", "--from", "staff.json", "--profile", "dlib").code == 0
    rows = cli("identify", "today.npy", "--json").lines
    assert [row["faces"][0]["name"] for row in rows] == ["Ada", "Bo", None]
    assert rows[2]["file"] == "today.npy, row 3"
    distance = np.linalg.norm(dlib[0, :3].mean(axis=0) - dlib[0, 3])
    assert rows[0]["faces"][0]["distance"] == pytest.approx(distance, abs=1e-4)

    np.savetxt("cy.csv", dlib[2, :3], delimiter=",")
    assert "Cy: 3 photos" in cli("enroll", "Cy", "cy.csv").out
    assert "Cy" in cli("identify", "today.npy").out


def test_rows_of_different_people_under_one_name_need_force(cli, dlib):
    run = cli("enroll", "Ada", "today.npy", "--profile", "dlib")
    assert (run.code, "as far apart as different people's" in run.err) == (1, True)
    assert "Ada: 3 photos" in cli("enroll", "Ada", "today.npy", "--force").out


def test_a_name_picks_its_rows_from_a_table_of_several(cli, dlib):
    assert "not among them" in cli("enroll", "Cy", "staff.json", "--model", "dlib").err
    run = cli("enroll", "bo", "staff.json", "--model", "dlib")
    assert "no profile" in run.err
    assert [(each["name"], each["photos"]) for each in cli("people", "--json").lines] == [("bo", 3)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("enroll --from staff.json", "say what did, as in --model dlib"),
        ("enroll --from staff.json --model facenet", "128 values, not 512"),
        ("enroll --from today.npy --model dlib", "nothing names the person"),
        ("enroll Ada today.npy gone.csv --model dlib", "gone.csv: cannot read it"),
        ("enroll Ada today.npy me.jpg", "only tables"),
        ("identify today.npy me.jpg", "on their own"),
        ("verify today.npy today.npy --profile dlib", "holds 3 embeddings"),
    ],
)
def test_a_mistake_is_named_and_enrols_nobody(cli, dlib, tmp_path, line, message):
    run = cli(*line.split())
    assert run.code
    assert message in run.err
    with Gallery(tmp_path / "gallery.db") as gallery:
        assert gallery.people() == []


def test_verify_takes_two_vectors_as_lists_arrays_files_or_arguments(cli, dlib):
    (a, b), other = dlib[0, :2], dlib[1, 0]
    result = verify(a, b.tolist(), profile="dlib")
    assert (result.same, result.boxes) == (True, (None, None))
    assert result.distance == pytest.approx(np.linalg.norm(a - b), abs=1e-4)
    assert not verify(a, other, model="dlib", profile="dlib")
    np.save("a.npy", a)
    [line] = cli("verify", "a.npy", json.dumps(b.tolist()), "--profile", "dlib", "--json").lines
    assert line["distance"] == result.distance


def test_our_own_embeddings_verify_as_their_photos_do(demo):
    photos = [demo["obama_1"], demo["obama_2"]]
    a, b = (photo.faces[0].embedding for photo in embed(photos))
    expected = pytest.approx(verify(*photos).distance, abs=1e-5)
    assert (verify(a, b).distance, verify(a, photos[1]).distance) == (expected, expected)


@pytest.mark.parametrize(
    ("a", "b", "options", "message"),
    [
        ([0.2] * 128, [0.2] * 128, {}, "not of length 1"),
        ([0.6, 0.8], [0.8, 0.6], {}, "2 values, not 128"),
        ([1, 2], [1, 2, 3], {"profile": "dlib"}, "2 and 3 values"),
        ([1, 2], [1, float("nan")], {"profile": "dlib"}, "NaN"),
        ([1, 2], [1, 2], {"model": "mine"}, "no profile"),
    ],
)
def test_verify_never_reads_vectors_with_another_models_profile(a, b, options, message):
    with pytest.raises(FacegaugeError, match=message):
        verify(a, b, **options)
