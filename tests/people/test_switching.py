import sqlite3
from contextlib import closing

import numpy as np
import pytest

from facegauge import Gallery, Profile, switch_model
from facegauge.errors import GalleryError, ModelError, ProfileError
from tests.toy_models import write_toy


@pytest.fixture
def path(gallery, demo):
    gallery.enroll("Obama", [demo["obama_1"], demo["obama_2"]])
    gallery.enroll("Hopper", demo["hopper"])
    return gallery.path


def embeddings_in(path):
    with Gallery(path) as gallery:
        return np.stack([photo.sample.embedding for photo in gallery.photos()])


def test_a_switch_there_and_back_keeps_everyone(path, demo):
    before = embeddings_in(path)
    done = switch_model(path, "facenet", profile="djl")
    assert (done.model, done.profile, done.photos) == ("facenet", "djl", 3)
    with Gallery(path) as gallery:
        assert [gallery.identify(demo[n])[0].name for n in ("obama_3", "biden")] == ["Obama", None]
        assert gallery.finder.find(demo["hopper"])[0].embedding @ embeddings_in(path)[0] > 0.97
    assert switch_model(path, "sface").profile == "sface"
    assert (embeddings_in(path) * before).sum(axis=1).min() > 0.95


def test_switching_to_the_same_model_keeps_embeddings_and_profile(path, gallery):
    gallery.adopt(gallery.profile.model_copy(update={"name": "home"}))
    before = embeddings_in(path)
    done = switch_model(path, "sface")
    assert (done.profile, done.photos) == ("home", 0)
    assert np.array_equal(embeddings_in(path), before)


def test_an_open_gallery_refuses_to_go_on(path, gallery, tmp_path, demo):
    gallery.identify(demo["obama_3"])
    switch_model(path, write_toy(tmp_path, length=128))  # as long as SFace's, so they would mix
    with pytest.raises(GalleryError, match="open it again"):
        gallery.identify(demo["obama_3"])
    with pytest.raises(GalleryError, match="open it again"):
        gallery.enroll("Biden", demo["biden"])


def test_changes_made_during_a_switch_are_carried_over(path, gallery, tmp_path, demo):
    def meanwhile(ids):
        yield from ids
        gallery.enroll("Biden", demo["biden"])
        gallery.forget("Hopper")

    assert switch_model(path, write_toy(tmp_path), progress=meanwhile).photos == 3
    assert [person.name for person in gallery.people()] == ["Biden", "Obama"]
    assert embeddings_in(path).shape == (3, 8)


def test_a_failed_switch_changes_nothing(path, gallery, tmp_path):
    def refused(error, cause, *arguments, **options):
        before = path.read_bytes()
        with pytest.raises(error, match=cause):
            switch_model(path, *arguments, **options)
        assert path.read_bytes() == before

    refused(ProfileError, "measured for", "facenet", profile="sface")
    refused(ModelError, "all zeros", write_toy(tmp_path / "zeros", gain=0))
    card = write_toy(tmp_path)
    too_long = gallery.profile.model_copy(update={"model": "toy"})
    refused(ProfileError, "128 values, not 8", card, profile=too_long)  # found at the last step
    with closing(sqlite3.connect(path)) as sql, sql:
        sql.execute("UPDATE photos SET crop = x'00' WHERE id = 3")
    refused(GalleryError, "facegauge remove 3", card)
    gallery.enroll_embeddings("Ada", np.eye(128)[0])
    refused(GalleryError, "Ada came as bare embeddings", card)


def test_a_kill_in_the_last_step_changes_nothing(path, tmp_path, python):
    before = embeddings_in(path)
    program = """if True:
        import os, sys
        from facegauge.people import switching
        switching.rebind = lambda *_: os._exit(0)
        switching.switch_model(*sys.argv[1:])
    """
    python(program, path, write_toy(tmp_path))
    assert np.array_equal(embeddings_in(path), before)


def test_a_switch_saves_the_adopted_profile_beside_the_gallery(path, gallery, tmp_path):
    home = gallery.profile.model_copy(update={"name": "home"})
    gallery.adopt(home)
    (taken := tmp_path / "gallery-sface-profile.json").write_text("another file")
    saved = switch_model(path, write_toy(tmp_path)).saved_profile
    assert (Profile.load(saved), taken.read_text()) == (home, "another file")
    back = switch_model(path, "sface", profile=saved)
    assert (back.profile, back.saved_profile) == ("home", None)


def test_an_empty_gallery_that_takes_another_model_saves_its_profile_too(gallery, tmp_path):
    gallery.adopt(home := gallery.profile.model_copy(update={"name": "home"}))
    Gallery(gallery.path, model="dlib").close()
    assert Profile.load(tmp_path / "gallery-sface-profile.json") == home
