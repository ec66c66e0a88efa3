from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facegauge import Gallery, Profile
from facegauge.arrays import unit
from facegauge.errors import GalleryError, ModelError, UsageError


@pytest.fixture
def dlib(tmp_path):
    with Gallery(tmp_path / "dlib.db", model="dlib", profile="dlib") as gallery:
        yield gallery


def test_euclidean_embeddings_keep_their_length(dlib):
    rows = np.array([[3, 4, 0], [3.03, 4.04, 0]], "f4")  # one direction, yet no copies
    assert dlib.enroll_embeddings("Ada", rows).kept == 2
    assert [photo.sample.embedding.tolist() for photo in dlib.photos()] == rows.tolist()
    near = dlib.identify_embedding([3.015, 4.02, 0.45])
    assert (near.name, near.distance) == ("Ada", pytest.approx(0.45, abs=1e-4))
    assert near.confidence == pytest.approx(0.5, abs=1e-3)
    assert dlib.identify_embedding([6, 8, 0]).name is None


@settings(max_examples=15)
@given(st.lists(st.floats(1e-4, 1e4), min_size=4, max_size=4))
def test_under_cosine_no_length_matters(lengths):
    rng = np.random.default_rng(1)
    rows = unit(rng.normal(size=512) + rng.normal(size=(4, 512)) / 2)
    scaled = rows * np.array(lengths)[:, None]
    with (
        TemporaryDirectory() as folder,
        Gallery(f"{folder}/g.db", model="facenet", profile="djl") as gallery,
    ):
        gallery.enroll_embeddings("Ada", scaled[:3])
        distance = gallery.identify_embedding(scaled[3]).distance
    assert distance == pytest.approx(1 - unit(rows[:3].mean(axis=0)) @ rows[3], abs=1e-5)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([1, np.nan, 0], "NaN"),
        ([1, np.inf, 0], "infinity"),
        ([0, 0, 0], "all zeros"),
        ([1e39, 0, 0], "above"),
        ([1, 2], "3 values.*got 2"),
        ([[1, 2, 3], [1, 2]], "rows that differ"),
        ([], "shape"),
        (np.ones((2, 2, 3)), "shape"),
        ("ada.jpg", "numbers"),
        (None, "numbers"),
        ([{"embedding": [1, 2, 3]}], "numbers"),
    ],
)
def test_bad_embeddings_are_refused_with_the_cause(dlib, bad, cause):
    dlib.enroll_embeddings("Ada", [1, 2, 3])
    with pytest.raises(UsageError, match=cause):
        dlib.enroll_embeddings("Bo", bad)
    with pytest.raises(UsageError, match=cause):
        dlib.identify_embedding(bad)
    assert [person.name for person in dlib.people()] == ["Ada"]


def test_one_bad_row_is_named_and_none_is_kept(dlib):
    with pytest.raises(UsageError, match="row 1"):
        dlib.enroll_embeddings("Ada", [[1, 2], [0, 0]])
    assert not dlib.people()


def test_copies_and_other_people_are_skipped_as_photos_are(dlib):
    enrolment = dlib.enroll_embeddings("Ada", [[1, 0], [1, 0], [1, 0.1], [5, 5]])
    assert [photo.code for photo in enrolment.photos] == [None, "duplicate", None, "other-person"]


def test_the_metric_is_remembered(tmp_path):
    profile = Profile.load("dlib").model_copy(update={"model": "mine"})
    with Gallery(tmp_path / "g.db", model="mine", metric="euclidean") as gallery:
        gallery.enroll_embeddings("Ada", [3, 4])
    with Gallery(tmp_path / "g.db", model="mine", profile=profile) as gallery:
        assert gallery.identify_embedding([0, 4]).distance == pytest.approx(3)
    with pytest.raises(GalleryError, match="settings"):
        Gallery(tmp_path / "g.db", metric="cosine")


def test_foreign_embeddings_do_not_fall_to_the_default_model(gallery):
    with pytest.raises(UsageError, match="say what did"):
        gallery.enroll_embeddings("Ada", np.full(128, 0.12))  # as long as dlib's


def test_our_own_embeddings_answer_as_their_photos_do(gallery, finder, demo):
    gallery.enroll_embeddings("Obama", finder.find(demo["obama_1"])[0].embedding)
    match = gallery.identify_embedding(finder.find(demo["obama_2"])[0].embedding)
    assert match.name == "Obama"
    assert match.distance == pytest.approx(gallery.identify(demo["obama_2"])[0].distance)


@pytest.mark.parametrize("model", ["facenet", "buffalo_l"])
def test_photos_never_join_another_programs_embeddings(tmp_path, demo, model):
    with Gallery(tmp_path / "g.db", model=model) as gallery:
        gallery.enroll_embeddings("Ada", np.ones(512))
        with pytest.raises(ModelError, match="another program's"):
            gallery.enroll("Hopper", demo["hopper"])


def test_embeddings_need_neither_models_nor_the_runtime(tmp_path, python):
    program = """if True:
        import sys
        from facegauge import Gallery
        gallery = Gallery(sys.argv[1] + "/g.db", model="facenet", profile="djl", models=sys.argv[1])
        gallery.enroll_embeddings("Ada", [1.0] * 512)
        print(gallery.identify_embedding([2.0] * 512).name, "openvino" in sys.modules)
    """
    assert python(program, tmp_path) == "Ada False\n"
