"""People and their photos, as rows."""

import difflib
import hashlib
import math
import os
import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple
from typing import Any, NamedTuple

import numpy as np

from facegauge.arrays import EMBEDDING, Floats
from facegauge.errors import GalleryError, UnknownPersonError
from facegauge.matching.index import MeanEmbedding
from facegauge.matching.space import EmbeddingSpace
from facegauge.people import names
from facegauge.people.database import DAMAGED, Database
from facegauge.people.identify import probe_of
from facegauge.people.records import Person, Sample, StoredPhoto
from facegauge.vision import Quality

_HISTORY = 50  # a reader that is more changes behind than this loads everyone again
_RESERVED = "reserved:"  # starts the key of a setting that holds a name with no photo yet
_LINKS_TO_PEOPLE = [
    *((table, "person") for table in ("photos", "former_names", "lookalikes")),
    *(("visits", column) for column in ("person", "first_person", "nearest")),
]


class Version(NamedTuple):
    """Tells a reader how much to load again.

    Counting changes is not enough, because a restored backup counts the same numbers again.
    """

    revision: int  # rises with every change
    history: str  # a random tag for each of the last changes that only added or altered people

    def follows(self, earlier: "Version") -> bool:
        """Whether loading the people changed since `earlier` is enough."""
        return earlier.history.split()[-1] in self.history.split()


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
            # A file with no history yet is told apart from others by its stamp.
            history = self.setting("history") or str(hash(self._stamp))
            return Version(int(self.setting("revision") or 0), history)

    def advance(self, *, reload: bool = False) -> int:
        """Records a change, and returns its revision. With `reload`, readers must start afresh."""
        with self.transaction(write=True):
            revision, history = self.version()
            kept = [] if reload else history.split()[-_HISTORY:]
            self.set("revision", revision + 1)
            self.set("history", " ".join([*kept, os.urandom(6).hex()]))
        return revision + 1

    def means(self, space: EmbeddingSpace, *, since: int = 0) -> list[MeanEmbedding]:
        """The people changed after a revision, in order of enrolment."""
        with self.transaction() as sql:
            query = """SELECT person, magnitude, size, sharpness, brightness, turn FROM people
                JOIN photos ON person = people.id WHERE revision > ? AND size IS NOT NULL"""
            poorness: dict[int, float] = defaultdict(float)
            poor_photos = Counter[int]()
            for person, magnitude, *quality in sql.execute(query, (since,)):
                poorness[person] += (own := Quality(*quality).poorness)
                poor_photos[person] += space.is_poor(own, magnitude or math.inf)
            query = "SELECT id, name, photos, mean FROM people WHERE revision > ?"
            means = []
            for id, name, photos, blob in sorted(sql.execute(query, (since,))):
                is_mixed = 0 < poor_photos.get(id, 0) < photos
                mixed = [probe_of(each.sample) for each in self.photos(name)] if is_mixed else ()
                average = poorness.get(id, 0) / photos
                means.append(MeanEmbedding(id, name, photos, _intact(blob), average, mixed))
            return means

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

    def once_called(self, name: str) -> list[str]:
        """The people who had this name before they were renamed."""
        query = "SELECT name FROM former_names JOIN people ON id = person WHERE digest = ?"
        with self.transaction() as sql:
            return [each for (each,) in sql.execute(query, (_hashed(name),))]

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
                magnitude, size, sharpness, brightness, turn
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
            sql.executemany("UPDATE photos SET embedding = ?, magnitude = NULL WHERE id = ?", rows)
            for (person,) in sql.execute("SELECT id FROM people").fetchall():
                self.refresh(person)

    def add(self, name: str, samples: Iterable[Sample]) -> list[int]:
        """Adds photos to a person, who is created if new, and returns their ids."""
        with self.transaction(write=True) as sql:
            new = "INSERT OR IGNORE INTO people VALUES (NULL, ?, ?, 0, x'', 0)"
            sql.execute(new, (names.key(name), names.tidy(name)))
            self.release(name)
            person = _id_of(sql, name)
            insert = "INSERT INTO photos VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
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
            sql.execute("INSERT OR IGNORE INTO former_names VALUES (?, ?)", (person, _hashed(old)))
            if names.key(old) == names.key(new) or not self.person(new):
                update = "UPDATE people SET key = ?, name = ? WHERE id = ?"
                sql.execute(update, (names.key(new), names.tidy(new), person))
            elif merge:
                kept = _id_of(sql, new)
                for table, column in _LINKS_TO_PEOPLE:
                    update = f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?"
                    sql.execute(update, (kept, person))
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
            self.advance(reload=True)
        return person

    def refresh(self, person: int) -> None:
        """Works out a person's mean again, or drops them if no photo is left."""
        with self.transaction(write=True) as sql:
            rows = sql.execute("SELECT embedding FROM photos WHERE person = ?", (person,))
            embeddings = [np.frombuffer(_intact(blob), EMBEDDING) for (blob,) in rows]
            revision = self.advance(reload=not embeddings)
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


def _hashed(name: str) -> bytes:
    return hashlib.sha256(names.key(name).encode()).digest()


def _id_of(sql: sqlite3.Connection, name: str) -> int:
    return int(sql.execute("SELECT id FROM people WHERE key = ?", (names.key(name),)).fetchone()[0])


def _row_of(sample: Sample) -> tuple[object, ...]:
    file = sample.file and sample.file.encode(errors="replace").decode()  # paths may hold any bytes
    quality = astuple(sample.quality) if sample.quality else (None,) * 4
    magnitude = sample.magnitude if math.isfinite(sample.magnitude) else None
    return (file, _sealed(sample.embedding), *quality, sample.crop, magnitude)


def _photo_from(
    id: int, name: str, file: str | None, blob: bytes, crop: bytes | None, *measures: Any
) -> StoredPhoto:
    embedding = np.frombuffer(_intact(blob), EMBEDDING)
    magnitude, size, *rest = measures
    quality = None if size is None else Quality(size, *rest)
    return StoredPhoto(id, name, Sample(file, embedding, crop, quality, magnitude or math.inf))
