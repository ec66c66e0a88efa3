"""CompreFace's own Python SDK, unchanged, against a real server."""

import sys
from types import ModuleType
from uuid import UUID

import numpy as np
import pytest

import facegauge
from facegauge.people.identify import probe_of


@pytest.fixture
def sdk(server, monkeypatch):
    # The SDK pins a requests-toolbelt that imports, and never uses, a module gone from urllib3 2.
    monkeypatch.setitem(sys.modules, "urllib3.contrib.appengine", ModuleType("appengine"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    from compreface import CompreFace

    return CompreFace("http://127.0.0.1", str(server.port)).init_face_recognition(server.key)


@pytest.fixture
def faces(sdk):
    return sdk.get_face_collection()


@pytest.fixture
def subjects(sdk):
    return sdk.get_subjects()


@pytest.fixture(scope="module")
def photos(demo):
    return {name: path.read_bytes() for name, path in demo.items()}


def test_similarity_is_the_gallerys_confidence(sdk, faces, gallery, demo, photos, two_people):
    faces.add(str(demo["obama_2"]), "Obama")
    faces.add(photos["obama_3"], "Obama", {"det_prob_threshold": 0.8})
    faces.add(photos["hopper"], "Hopper")

    reply = sdk.recognize(two_people.read_bytes())

    assert list(reply) == ["result"]
    assert len(reply["result"]) == 2
    for theirs, ours in zip(reply["result"], gallery.identify(two_people), strict=True):
        assert list(theirs) == ["box", "subjects"]
        assert [theirs["box"][side] for side in ("x_min", "y_min", "x_max", "y_max")] == [*ours.box]
        similarity = pytest.approx(ours.confidence, abs=1e-5)
        assert theirs["subjects"] == [{"subject": ours.nearest, "similarity": similarity}]


def test_every_option(sdk, faces, gallery, photos, two_people):
    for name in ("hopper", "obama_2", "collins", "biden"):
        faces.add(photos[name], name)
    options = {"limit": 1, "det_prob_threshold": 0.8, "prediction_count": 3, "status": True}
    plugins = {"face_plugins": "calculator,age,gender,landmarks,mask"}

    reply = sdk.recognize(two_people.read_bytes(), options | plugins)

    (face,) = reply["result"]
    largest, matcher = gallery.finder.find(two_people)[0], gallery.matcher()
    ranked = sorted(
        zip(matcher.search(probe_of(largest)).distances.tolist(), matcher.index.names, strict=True)
    )
    assert face["subjects"] == [
        {"subject": name, "similarity": round(matcher.read(distance).confidence, 5)}
        for distance, name in ranked[:3]
    ]
    assert set(face) == {"box", "subjects", "landmarks", "embedding", "execution_time"}
    assert np.allclose(face["embedding"], largest.embedding)
    assert [largest.box.holds(complex(*mark)) for mark in face["landmarks"]] == [True] * 5
    assert min(face["execution_time"].values()) > 0
    assert set(reply["plugins_versions"]) == set(face["execution_time"])


def test_examples_are_added_listed_and_deleted(faces, subjects, photos):
    first, second = (faces.add(photos[each], "Obama") for each in ("obama_1", "obama_2"))
    other = faces.add(photos["biden"], "Biden")

    assert UUID(first["image_id"]).version == 4
    assert faces.list() == {
        "faces": [other, first, second],
        "page_number": 0,
        "page_size": 20,
        "total_pages": 1,
        "total_elements": 3,
    }
    assert faces.delete(other["image_id"]) == other
    assert faces.delete(other["image_id"])["code"] == 44
    assert subjects.list() == {"subjects": ["Biden", "Obama"]}
    assert faces.delete_all("obama") == {"deleted": 2}
    assert subjects.list() == {"subjects": ["Biden"]}


def test_verify_answers_as_the_library_does(faces, demo, photos):
    image_id = faces.add(photos["obama_1"], "Obama")["image_id"]
    faces.add(photos["obama_2"], "Obama")
    faces.add(photos["hopper"], "Hopper")

    for probe in ("obama_3", "biden"):
        (face,) = faces.verify(photos[probe], image_id)["result"]
        expected = facegauge.verify(demo["obama_1"], demo[probe]).confidence
        assert face["subject"] == "Obama"
        assert face["similarity"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["Ada Lovelace", "AC/DC", "Zoë 李", "<b>O'Neil"])
def test_a_subjects_life(faces, subjects, gallery, photos, name):
    assert subjects.add(name) == {"subject": name}
    assert subjects.add(name.upper())["code"] == 43
    assert subjects.list() == {"subjects": [name]}
    assert faces.add(photos["hopper"], name)["subject"] == name
    assert subjects.list() == {"subjects": [name]}
    assert subjects.update(name, name) == {"updated": False}
    assert subjects.update(name, f"{name}/2") == {"updated": True}
    assert [person.name for person in gallery.people()] == [f"{name}/2"]
    assert subjects.delete(f"{name}/2") == {"subject": f"{name}/2"}
    assert subjects.delete(name)["code"] == subjects.update(name, "Other")["code"] == 42
    assert subjects.list() == {"subjects": []}


def test_renaming_merges_and_keeps_image_ids(faces, subjects, photos):
    ids = [faces.add(photos[each], each)["image_id"] for each in ("obama_1", "obama_2")]
    for name in ("Draft", "Obama", "Spare"):
        subjects.add(name)

    merges = [("obama_1", "obama_2"), ("Draft", "Obama"), ("obama_2", "Obama"), ("Spare", "Obama")]
    for old, new in merges:
        assert subjects.update(old, new) == {"updated": True}

    assert subjects.list() == {"subjects": ["Obama"]}
    assert faces.list()["faces"] == [{"image_id": id, "subject": "Obama"} for id in ids]


def test_deleting_everyone_counts_subjects(faces, subjects, photos):
    faces.add(photos["obama_1"], "Obama")
    faces.add(photos["obama_2"], "Obama")
    subjects.add("Ada")

    assert subjects.delete_all() == {"deleted": 2}
    assert subjects.list() == {"subjects": []}


def test_a_value_that_the_sdk_loses_deletes_nothing(faces, subjects, photos):
    added = faces.add(photos["obama_1"], "Obama")

    # It escapes nothing, so these reach the server with no name or id at all.
    replies = [faces.delete(""), faces.delete("/"), faces.delete_all("#1"), subjects.delete("#1")]

    assert [reply["code"] for reply in replies] == [33, 26, 26, 26]
    assert faces.list()["faces"] == [added]
