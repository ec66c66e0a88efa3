"""Remembers the faces in photo files, so that a second pass need not look at them again."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import astuple
from pathlib import Path

import numpy as np

from facegauge import __version__
from facegauge.arrays import EMBEDDING
from facegauge.errors import FacegaugeError, PhotoError
from facegauge.files import StrPath, path_of
from facegauge.vision.batch import apply
from facegauge.vision.face import Box, Face
from facegauge.vision.finder import FaceFinder
from facegauge.vision.photo import PhotoSource
from facegauge.vision.quality import Quality
from facegauge.vision.sources import file_of

Found = tuple[str | None, list[Face] | PhotoError]  # a photo's file, and its faces or its fault

_APPLICATION = int.from_bytes(b"FGca")  # marks an SQLite file as a cache
_FORMAT = 1  # rows of another format, release or model count as missing, and are replaced
_SAVE_EVERY = 2.0  # seconds; an interrupted pass loses no more work than this
_PATIENCE = 60.0  # seconds to wait for another process's write
_NO_MESH = np.empty((0, 3), np.float32)  # it would be most of the file, and nobody here needs it


def find_in_each(
    finder: FaceFinder, sources: Iterable[PhotoSource], cluster: str | None, cache: StrPath | None
) -> Iterator[Found]:
    """The faces of each photo, in order. With a `cache`, unchanged files are not read again.

    Raises:
        FacegaugeError: `cache` is some other file, or cannot be written.
    """
    if cache is None:
        yield from apply(finder, FaceFinder.find, sources, cluster)
        return
    path = path_of(cache)
    try:
        with closing(_open(path)) as sql:
            yield from _find_with(sql, finder, list(sources), cluster)
    except sqlite3.Error as error:
        remedy = "choose another file, or delete this one if it is an old cache"
        raise FacegaugeError(f"{path}: cannot use it as a cache ({error}); {remedy}") from error


def _open(path: Path) -> sqlite3.Connection:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            os.close(os.open(path.resolve(), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        is_blank = path.is_file() and not path.stat().st_size
        if is_blank:
            path.chmod(0o600)
    except OSError as error:
        raise FacegaugeError(f"{path}: cannot write a cache there: {error.strerror}") from error
    sql = sqlite3.connect(path, _PATIENCE, check_same_thread=False)
    try:
        sql.execute("PRAGMA secure_delete = ON")
        if is_blank:
            sql.executescript(
                f"""BEGIN IMMEDIATE; PRAGMA application_id = {_APPLICATION};
                CREATE TABLE IF NOT EXISTS photos (path BLOB PRIMARY KEY, stamp, faces, embeddings);
                COMMIT"""
            )
        if sql.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise sqlite3.DatabaseError("it is another kind of file")
    except BaseException:
        sql.close()
        raise
    return sql


def _find_with(
    sql: sqlite3.Connection, finder: FaceFinder, sources: Sequence[PhotoSource], cluster: str | None
) -> Iterator[Found]:
    made_by = f"{_FORMAT} {__version__} {finder.spec.fingerprint}"
    # Each file is stamped before it is read, so a change meanwhile shows on the next pass.
    keys = [_key_of(source, made_by) for source in sources]
    stored = dict(sql.execute("SELECT path, stamp FROM photos"))
    _drop_deleted(sql, stored.keys() - {key[0] for key in keys if key})
    is_known = [key is not None and stored.get(key[0]) == key[1] for key in keys]
    unknown = [source for source, known in zip(sources, is_known, strict=True) if not known]
    fresh = apply(finder, FaceFinder.find, unknown, cluster)
    unsaved, saved_at = list[tuple[object, ...]](), time.monotonic()

    def save() -> None:
        with sql:
            sql.executemany("INSERT OR REPLACE INTO photos VALUES (?, ?, ?, ?)", unsaved)
        unsaved.clear()

    try:
        for source, key, known in zip(sources, keys, is_known, strict=True):
            if key and known:
                query = "SELECT faces, embeddings FROM photos WHERE path = ? AND stamp = ?"
                if row := sql.execute(query, key).fetchone():
                    yield file_of(source), _decoded(*row)
                else:  # another program has just replaced it
                    yield from apply(finder, FaceFinder.find, [source], None)
                continue
            file, found = next(fresh)
            if key and not isinstance(found, PhotoError):
                unsaved.append((*key, *_encoded(found)))
            if time.monotonic() - saved_at > _SAVE_EVERY:
                save()
                saved_at = time.monotonic()
            yield file, found
    finally:
        if unsaved:
            save()


def _key_of(source: PhotoSource, made_by: str) -> tuple[bytes, str] | None:
    """A file's full path, and a stamp that changes with its content. None if it is no file."""
    if not isinstance(source, str | os.PathLike):
        return None
    try:
        now = os.stat(source)  # noqa: PTH116 (Path is several times as slow)
    except (OSError, ValueError):
        return None
    # Programs can set a file's modification time back, but not its change time.
    stamp = f"{made_by} {now.st_size} {now.st_mtime_ns} {now.st_ctime_ns}"
    return os.fsencode(os.path.abspath(source)), stamp  # noqa: PTH100


def _drop_deleted(sql: sqlite3.Connection, paths: set[bytes]) -> None:
    """Forgets photos that are gone. Those whose whole folder is, may be on an unplugged disk."""
    gone = [
        (path,)
        for path in paths
        if not os.path.lexists(path) and os.path.isdir(os.path.dirname(path))  # noqa: PTH112, PTH120
    ]
    if gone:
        with sql:
            sql.executemany("DELETE FROM photos WHERE path = ?", gone)


def _encoded(faces: list[Face]) -> tuple[str, bytes]:
    fields = [
        (
            *(face.box, face.score, face.photo_size, [(z.real, z.imag) for z in face.marks]),
            *(face.mesh_fits, face.magnitude, astuple(face.quality)),
        )
        for face in faces
    ]
    embeddings = b"".join(face.embedding.astype(EMBEDDING).tobytes() for face in faces)
    return json.dumps(fields, default=lambda number: number.item()), embeddings


def _decoded(text: str, blob: bytes) -> list[Face]:
    try:
        fields = json.loads(text)
        embeddings = np.frombuffer(blob, EMBEDDING).reshape(len(fields), -1 if fields else 0)
        return [
            Face(
                box=Box(*box),
                score=score,
                photo_size=tuple(size),
                marks=tuple(complex(*mark) for mark in marks),
                mesh=_NO_MESH,
                mesh_fits=fits,
                embedding=embedding,
                magnitude=magnitude,
                quality=Quality(*quality),
            )
            for (box, score, size, marks, fits, magnitude, quality), embedding in zip(
                fields, embeddings, strict=True
            )
        ]
    except (ValueError, TypeError) as error:
        raise sqlite3.DataError("it is damaged") from error
