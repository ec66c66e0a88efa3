"""Whoever is forgotten is never named again, whatever happened to the file before."""

import shutil

import numpy as np
import pytest

from facegauge import Gallery, export_gallery, import_gallery
from facegauge.arrays import unit
from facegauge.errors import GalleryError


def face(person, photo=0):
    own, noise = (
        np.random.default_rng(seed).normal(size=128) for seed in (person, (person, photo, 1))
    )
    return unit(own + noise / 3)


def named(gallery, person):
    return gallery.identify_embedding(face(person, 99)).name


@pytest.fixture
def home(gallery):
    gallery.enroll_embeddings("Ada", [face(1, 0), face(1, 1)])
    gallery.enroll_embeddings("Bo", face(2))
    return gallery


@pytest.mark.parametrize("restore", [shutil.move, shutil.copyfile])
def test_an_open_gallery_follows_a_restored_backup(home, tmp_path, restore):
    backup = shutil.copy(home.path, tmp_path / "backup.db")
    home.forget("Bo")  # so that both files have had as many changes, and of the same kind
    assert (named(home, 1), named(home, 2)) == ("Ada", None)
    restore(backup, home.path)
    with Gallery(home.path) as other:
        other.forget("Ada")
    assert (named(home, 1), named(home, 2)) == (None, "Bo")
    home.enroll_embeddings("Cy", face(3))
    with Gallery(home.path) as other:
        assert [person.name for person in other.people()] == ["Bo", "Cy"]


def test_someone_whom_the_backup_lacks_is_gone_after_it_is_restored(home, tmp_path):
    backup = shutil.copy(home.path, tmp_path / "backup.db")
    home.enroll_embeddings("Cy", face(3))
    assert named(home, 3) == "Cy"
    shutil.move(backup, home.path)
    with Gallery(home.path) as other:
        other.enroll_embeddings("Di", face(4))
        other.enroll_embeddings("Ed", face(5))
    assert [named(home, person) for person in (3, 4, 5)] == [None, "Di", "Ed"]


def test_a_deleted_gallery_names_nobody_until_it_is_back(home, tmp_path):
    assert named(home, 1) == "Ada"
    away = shutil.move(home.path, tmp_path / "away.db")
    with pytest.raises(GalleryError, match="no gallery there"):
        named(home, 1)
    assert not home.path.exists()
    shutil.move(away, home.path)
    assert named(home, 1) == "Ada"


def test_a_batch_stops_naming_someone_who_is_forgotten_meanwhile(gallery, demo):
    gallery.enroll("Hopper", demo["hopper"])
    batch = gallery.identify_all([demo["hopper"]] * 2)
    assert next(batch).faces[0].name == "Hopper"
    gallery.forget("Hopper")
    assert next(batch).faces[0].name is None


def rename(gallery):
    gallery.rename("Ada", "Lovelace")


def rename_and_replace_photos(gallery):
    gallery.rename("Ada", "Countess")
    gallery.enroll_embeddings("Lovelace", face(1, 2))
    gallery.rename("Countess", "Lovelace", merge=True)
    for photo in gallery.photos("Lovelace")[:2]:
        gallery.remove_photo(photo.id)


def rename_and_reuse_the_name(gallery):
    gallery.rename("Ada", "Lovelace")
    gallery.rename("Bo", "Ada")


@pytest.mark.parametrize("change", [rename, rename_and_replace_photos, rename_and_reuse_the_name])
def test_an_import_finds_someone_who_was_renamed(home, tmp_path, change):
    export_gallery(home.path, tmp_path / "home.zip")
    change(home)
    assert import_gallery(tmp_path / "home.zip", home.path).renamed["Ada"] == "Lovelace"
    assert len(home.people()) == 2
    home.forget("Lovelace")
    assert named(home, 1) is None and named(home, 2) is not None


def test_a_newer_export_adds_photos_under_the_name_here(home, tmp_path):
    other = shutil.copy(home.path, tmp_path / "other.db")
    home.rename("Ada", "Lovelace")
    home.enroll_embeddings("Lovelace", face(1, 2))
    export_gallery(home.path, tmp_path / "home.zip")
    summary = import_gallery(tmp_path / "home.zip", other)
    assert (summary.photos, summary.renamed) == (1, {"Lovelace": "Ada"})


def test_a_former_name_does_not_claim_another_face(home, tmp_path):
    home.rename("Ada", "Lovelace")
    with Gallery(tmp_path / "other.db") as other:
        other.enroll_embeddings("Ada", face(3))
    export_gallery(other.path, tmp_path / "other.zip")
    import_gallery(tmp_path / "other.zip", home.path)
    assert (named(home, 1), named(home, 3)) == ("Lovelace", "Ada")
