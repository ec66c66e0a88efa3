"""Files of every released format open whole, and a migration is all or nothing."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import BaseModel

from facegauge import AnimalMatcher, Cast, Gallery, Profile, gauge, import_gallery
from facegauge.errors import GalleryError, ProfileError
from facegauge.formats import JsonFormat
from facegauge.people import migrations

OLD = Path(__file__).parent / "1"


@pytest.fixture
def old_gallery(tmp_path):
    return Path(shutil.copy(OLD / "gallery.db", tmp_path / "old.db"))


def check_whole(path, demo):
    with Gallery(path) as gallery:
        photos = gallery.photos(crops=True)
        assert [(photo.name, photo.sample.file) for photo in photos] == [
            ("Barack Obama", "obama_1.jpg"),
            ("Barack Obama", "obama_2.jpg"),
            ("Grace Höpper", "hopper.jpg"),
        ]
        for photo in photos:
            assert photo.sample.quality.size > 100
            assert gallery.finder.embed_crop(photo.sample.crop) @ photo.sample.embedding > 0.9
        assert gallery.profile == Profile.load(OLD / "sface.json")
        names = [gallery.identify(demo[each])[0].name for each in ("hopper", "biden")]
        assert names == ["Grace Höpper", None]
        assert gallery.enroll("Collins", demo["collins"]).kept


def test_a_gallery_opens_whole(old_gallery, demo):
    check_whole(old_gallery, demo)


def test_an_export_opens_whole(tmp_path, demo):
    assert import_gallery(OLD / "export.zip", tmp_path / "new.db").photos == 3
    check_whole(tmp_path / "new.db", demo)


def test_a_gallery_keeps_a_profile_that_is_tied_to_its_weights(tmp_path, demo):
    with Gallery(shutil.copy(OLD / "facenet.db", tmp_path)) as gallery:
        assert (gallery.model, gallery.profile) == ("facenet", Profile.load(OLD / "facenet.json"))
        names = [gallery.identify(demo[each])[0].name for each in ("obama_1", "biden")]
        assert names == ["Barack Obama", None]


@pytest.mark.parametrize(("file", "threshold"), [("sface.json", 0.199), ("facenet.json", 0.0313)])
def test_a_profile_keeps_its_threshold(file, threshold, tmp_path):
    profile = Profile.load(OLD / file)
    assert gauge(0.97 * threshold, profile=profile).match
    assert not gauge(1.03 * threshold, profile=profile).match
    profile.save(tmp_path / file)
    assert Profile.load(tmp_path / file) == profile


def test_a_cast_opens_whole(demo):
    cast = Cast.load(OLD / "cast.json")
    written = json.loads((OLD / "cast.json").read_text("utf-8"))["animals"]
    assert cast.proportions.tolist() == [animal["proportions"] for animal in written]
    assert AnimalMatcher(cast=cast).match(demo["collins"]).winner.animal == "hare"


def schema_of(path):
    with closing(sqlite3.connect(path)) as sql:
        tables = sorted(sql.execute("SELECT name, sql FROM sqlite_master"), key=str)
        return sql.execute("PRAGMA user_version").fetchone()[0], tables


def add_migrations(monkeypatch, *steps):
    later = replace(migrations.FORMAT, migrations=[*migrations.FORMAT.migrations, *steps])
    monkeypatch.setattr(migrations, "FORMAT", later)


def add_table(sql):
    sql.execute("CREATE TABLE notes (text)")


def test_a_migrated_gallery_has_the_tables_of_a_new_one(old_gallery, tmp_path, monkeypatch):
    add_migrations(monkeypatch, add_table)
    for path in (old_gallery, old_gallery, tmp_path / "new.db"):
        Gallery(path).close()
    assert schema_of(old_gallery) == schema_of(tmp_path / "new.db")
    assert schema_of(old_gallery)[0] == migrations.FORMAT.version


def test_a_migration_that_fails_changes_nothing(old_gallery, monkeypatch):
    add_migrations(monkeypatch, add_table, add_table)
    with pytest.raises(GalleryError, match="already exists"):
        Gallery(old_gallery)
    assert old_gallery.read_bytes() == (OLD / "gallery.db").read_bytes()


class Note(BaseModel):
    format: int
    words: list[str]


NOTE = JsonFormat(
    "note",
    ProfileError,
    migrations=[
        lambda fields: fields.update(text=fields.pop("line")),
        lambda fields: fields.update(words=fields.pop("text").split()),
    ],
)


@pytest.mark.parametrize(
    "text",
    [
        '{"line": "a b"}',
        '{"format": 1, "line": "a b"}',
        '{"format": 2, "text": "a b"}',
        '\ufeff{"format": 3, "words": ["a", "b"]}',
    ],
)
def test_json_of_any_version_reads_the_same(text):
    assert NOTE.parse(Note, text.encode(), "n.json") == Note(format=3, words=["a", "b"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 4}', "format 4 is newer than 3; upgrade"),
        ('{"format": 0}', "0 is not a version"),
        ('{"format": "1"}', "'1' is not a version"),
        ('{"format": 1}', "as format 1, 'line' is missing"),
        ('{"format": 2, "text": 5}', "not a valid note; read as format 2"),
        ('{"format": 3, "words": [1]}', "words.0"),
    ],
)
def test_json_that_cannot_be_migrated_is_refused_with_the_cause(text, cause):
    with pytest.raises(ProfileError, match=f"n.json: .*{cause}"):
        NOTE.parse(Note, text, "n.json")


def test_a_read_only_gallery_is_migrated_only_in_memory(old_gallery, monkeypatch):
    connect = sqlite3.connect

    def read_only(file, *arguments, **options):  # permissions would not hold root back
        address = file if file == ":memory:" else f"{file.as_uri()}?mode=ro"
        return connect(address, *arguments, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    with Gallery(old_gallery) as gallery:
        assert gallery.identify_embedding(gallery.photos()[2].sample.embedding).name
        with pytest.raises(GalleryError, match="read-only"):
            gallery.forget("Barack Obama")
    assert old_gallery.read_bytes() == (OLD / "gallery.db").read_bytes()
