"""People and their photos, as rows."""

import difflib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, field
from typing import NamedTuple

import numpy as np

from facegauge.arrays import EMBEDDING, Floats
from facegauge.errors import GalleryError, UnknownPersonError
from facegauge.matching.index import MeanEmbedding
from facegauge.people import names
from facegauge.people.database import DAMAGED, Database
from facegauge.vision import Quality

_RESERVED = "reserved:"  # starts the key of a setting that holds a name with no photo yet


@dataclass(frozen=True, slots=True)
class Person:
    """Someone enrolled, and with how many photos."""

    name: str
    photos: int


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """What a gallery keeps of one photo."""

    file: str | None
    embedding: Floats = field(repr=False)
    crop: bytes | None = field(default=None, repr=False)  # null for a bare embedding
    quality: Quality | None = None


@dataclass(frozen=True, slots=True, eq=False)
class StoredPhoto:
    """An enrolled photo. Its id is never used again."""

    id: int
    name: str
    sample: Sample


class Version(NamedTuple):
    """Counts changes, so that a reader knows how much to load again."""

    revision: int  # rises with every change
    rebuilt: int  # the last revision that did more than add or alter people


class Store(Database):
    """Keeps each person's mean in step with their photos."""

    def setting(self, key: str) -> str | None:
        with self.transaction() as sql:
            row = sql.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
        return None if row is None else str(row[0])

    def set(self, key: str, value: str | int | None) -> None:
        with self.transaction(write=True) as sql:
            sql.execute("DELETE FROM settings WHERE key = ?", (key,))
            if value is not None:
                sql.execute("INSERT INTO settings VALUES (?, ?)", (key, value))

    def reserved(self) -> list[str]:
        """Names that wait for a first photo, which takes them off this list."""
        with self.transaction() as sql:
            query = "SELECT value FROM settings WHERE key GLOB ?"
            return [name for (name,) in sql.execute(query, (f"{_RESERVED}*",))]

    def reservation(self, name: str) -> str | None:
        return self.setting(_RESERVED + names.key(name))

    def reserve(self, name: str) -> None:
        self.set(_RESERVED + names.key(name), names.tidy(name))

    def release(self, name: str) -> None:
        self.set(_RESERVED + names.key(name), None)

    def version(self) -> Version:
        with self.transaction():
            return Version(*(int(self.setting(key) or 0) for key in Version._fields))

    def advance(self, *, rebuilt: bool = False) -> int:
        """Records a change, and returns its revision."""
        with self.transaction(write=True):
            revision = self.version().revision + 1
            self.set("revision", revision)
            if rebuilt:
                self.set("rebuilt", revision)
        return revision

    def means(self, *, since: int = 0) -> list[MeanEmbedding]:
        """The people changed after a revision, in order of enrolment."""
        with self.transaction() as sql:
            query = "SELECT id, name, photos, mean FROM people WHERE revision > ?"
            rows = sorted(sql.execute(query, (since,)))
            return [
                MeanEmbedding(id, name, photos, _intact(blob)) for id, name, photos, blob in rows
            ]

    def people(self) -> list[Person]:
        with self.transaction() as sql:
            query = "SELECT name, photos FROM people ORDER BY key"
            return [Person(*row) for row in sql.execute(query)]

    def has_more_than(self, people: int) -> bool:
        with self.transaction() as sql:
            return bool(sql.execute("SELECT 1 FROM people LIMIT 1 OFFSET ?", (people,)).fetchone())

    def person(self, name: str) -> Person | None:
        with self.transaction() as sql:
            query = "SELECT name, photos FROM people WHERE key = ?"
            row = sql.execute(query, (names.key(name),)).fetchone()
        return None if row is None else Person(*row)

    def require(self, name: str) -> Person:
        if person := self.person(name):
            return person
        close = difflib.get_close_matches(name, [each.name for each in self.people()[:1000]], 1)
        hint = f"did you mean {close[0]!r}?" if close else "`facegauge people` lists who is"
        raise UnknownPersonError(f"nobody called {name!r} is enrolled; {hint}")

    def photos(
        self, name: str | None = None, *, id: int | None = None, crops: bool = False
    ) -> list[StoredPhoto]:
        """Photos by person and then by age: one person's, one by its id, or all."""
        with self.transaction():
            return list(self.each_photo(name, id=id, crops=crops))

    def each_photo(
        self, name: str | None = None, *, id: int | None = None, crops: bool = False
    ) -> Iterator[StoredPhoto]:
        """The same, one at a time. Read them within a transaction."""
        where, values = "", list[str | int]()
        if name is not None:
            where, values = "WHERE key = ?", [names.key(name)]
        elif id is not None:
            where, values = "WHERE photos.id = ?", [id if abs(id) < 2**63 else 0]
        query = f"""
            SELECT photos.id, name, file, embedding, {"crop" if crops else "NULL"},
                size, sharpness, brightness, turn
            FROM photos JOIN people ON people.id = person {where} ORDER BY key, photos.id"""
        with self.transaction() as sql:
            return (_photo_from(*row) for row in sql.execute(query, values))

    def photo_ids(self) -> list[int]:
        with self.transaction() as sql:
            return [id for (id,) in sql.execute("SELECT id FROM photos ORDER BY id")]

    def without_crops(self) -> list[str]:
        """The people who have a bare embedding."""
        query = "SELECT DISTINCT name FROM photos JOIN people ON people.id = person"
        with self.transaction() as sql:
            return [name for (name,) in sql.execute(f"{query} WHERE crop IS NULL")]

    def replace_embeddings(self, by_id: Mapping[int, Floats]) -> None:
        """Gives every photo another embedding."""
        rows = ((_sealed(each), id) for id, each in by_id.items())
        with self.transaction(write=True) as sql:
            sql.executemany("UPDATE photos SET embedding = ? WHERE id = ?", rows)
            for (person,) in sql.execute("SELECT id FROM people").fetchall():
                self.refresh(person)

    def add(self, name: str, samples: Iterable[Sample]) -> list[int]:
        """Adds photos to a person, who is created if new, and returns their ids."""
        with self.transaction(write=True) as sql:
            new = "INSERT OR IGNORE INTO people VALUES (NULL, ?, ?, 0, x'', 0)"
            sql.execute(new, (names.key(name), names.tidy(name)))
            self.release(name)
            person = _id_of(sql, name)
            insert = "INSERT INTO photos VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
            ids = [sql.execute(insert, (person, *_row_of(each))).lastrowid for each in samples]
            self.refresh(person)
        return [id or 0 for id in ids]

    def remove_photo(self, id: int) -> StoredPhoto:
        with self.transaction(write=True) as sql:
            if not (found := self.photos(id=id)):
                raise GalleryError(f"no photo has the id {id}; `facegauge people NAME` lists them")
            sql.execute("DELETE FROM photos WHERE id = ?", (id,))
            self.refresh(_id_of(sql, found[0].name))
        return found[0]

    def rename(self, old: str, new: str, *, merge: bool = False) -> Person:
        with self.transaction(write=True) as sql:
            self.require(old)
            self.release(new)
            person = _id_of(sql, old)
            if names.key(old) == names.key(new) or not self.person(new):
                update = "UPDATE people SET key = ?, name = ? WHERE id = ?"
                sql.execute(update, (names.key(new), names.tidy(new), person))
            elif merge:
                kept = _id_of(sql, new)
                sql.execute("UPDATE photos SET person = ? WHERE person = ?", (kept, person))
                self.refresh(kept)
            else:
                raise GalleryError(
                    f"{new!r} is already enrolled; choose another name, or merge them"
                )
            self.refresh(person)
            return self.require(new)

    def forget(self, name: str) -> Person:
        with self.transaction(write=True) as sql:
            person = self.require(name)
            sql.execute("DELETE FROM people WHERE key = ?", (names.key(name),))
            self.advance(rebuilt=True)
        return person

    def refresh(self, person: int) -> None:
        """Works out a person's mean again, or drops them if no photo is left."""
        with self.transaction(write=True) as sql:
            rows = sql.execute("SELECT embedding FROM photos WHERE person = ?", (person,))
            embeddings = [np.frombuffer(_intact(blob), EMBEDDING) for (blob,) in rows]
            revision = self.advance(rebuilt=not embeddings)
            if not embeddings:
                sql.execute("DELETE FROM people WHERE id = ?", (person,))
                return
            mean = _sealed(np.mean(embeddings, axis=0))
            update = "UPDATE people SET photos = ?, mean = ?, revision = ? WHERE id = ?"
            sql.execute(update, (len(embeddings), mean, revision, person))


def _sealed(embedding: Floats) -> bytes:
    """With a checksum: SQLite keeps none, and a damaged embedding could name the wrong person."""
    values = embedding.astype(EMBEDDING).tobytes()
    return values + zlib.crc32(values).to_bytes(4)


def _intact(blob: object) -> bytes:
    if not isinstance(blob, bytes) or zlib.crc32(blob[:-4]).to_bytes(4) != blob[-4:]:
        raise sqlite3.DataError(DAMAGED)
    return blob[:-4]


def _id_of(sql: sqlite3.Connection, name: str) -> int:
    return int(sql.execute("SELECT id FROM people WHERE key = ?", (names.key(name),)).fetchone()[0])


def _row_of(sample: Sample) -> tuple[object, ...]:
    file = sample.file and sample.file.encode(errors="replace").decode()  # paths may hold any bytes
    quality = astuple(sample.quality) if sample.quality else (None,) * 4
    return (file, _sealed(sample.embedding), *quality, sample.crop)


def _photo_from(
    id: int, name: str, file: str | None, blob: bytes, crop: bytes | None, size: int, *rest: float
) -> StoredPhoto:
    embedding = np.frombuffer(_intact(blob), EMBEDDING)
    quality = None if size is None else Quality(size, *rest)
    return StoredPhoto(id, name, Sample(file, embedding, crop, quality))
