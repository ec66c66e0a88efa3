"""Embeddings in JSON or JSON Lines, in the shapes that apps log them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from facegauge.arrays import Floats
from facegauge.files import StrPath
from facegauge.people.embedding_tables.table import EMBEDDING, FILE, PERSON, Entry, key_called
from facegauge.tables import TableError, plain_name
from facegauge.vision.face import Box

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_WRAPPERS = {"data", "faces", "items", "people", "records", "result", "results", "rows"}
_SHAPES = '{"person": "Ada", "embedding": [0.1, -0.2]} or {"Ada": [[0.1, -0.2], [0.3, 0.1]]}'


def json_values(path: StrPath) -> Iterator[tuple[str, object]]:
    """The place and value of each line of JSON Lines, or else the file's one value."""
    with Path(path).open("rb") as file:
        encoding = json.detect_encoding(file.read(4))  # PowerShell's > writes UTF-16
    place = ""
    try:
        with Path(path).open(encoding=encoding) as text:
            lines = ((f"line {n}", line) for n, line in enumerate(text, 1) if line.strip())
            if not (first := next(lines, None)):
                return
            if not _is_json(first[1]):
                text.seek(0)
                yield "", json.load(text)
            elif second := next(lines, None):
                for place, line in chain([first, second], lines):
                    yield place, json.loads(line)
            else:
                yield "", json.loads(first[1])
    except (ValueError, RecursionError) as error:
        where = f"{path}, {place}" if place else path
        cause = error.msg if place and isinstance(error, json.JSONDecodeError) else error
        raise TableError(f"{where}: expected JSON in UTF-8 ({cause})") from error


def _is_json(text: str) -> bool:
    with suppress(ValueError):
        return json.loads(text) is not None
    return False


def json_entries(path: StrPath) -> Iterator[Entry]:
    for place, value in json_values(path):
        try:
            yield from _entries(value, Entry(place, np.empty((0, 0))))
        except _ShapeError as error:
            where = f"{path}, {error}" if str(error) else path
            raise TableError(f"{where}: expected embeddings, like {_SHAPES}") from error


class _ShapeError(Exception):
    """Carries the place of a value that holds no embedding."""


def _entries(value: Any, outer: Entry) -> Iterator[Entry]:
    """The embeddings at any depth in `value`, with what `outer` already knows about them."""
    try:
        match value:
            case [str(person), list(inner)]:
                yield from _entries(inner, replace(outer, person=person))
            case [list() | dict(), *_]:
                for number, item in enumerate(value, 1):
                    yield from _entries(item, _within(outer, f"item {number}"))
            case [_, *_]:
                yield replace(outer, embeddings=_vector(value)[None], place=outer.place or "line 1")
            case {"file": _, "faces": list()}:
                yield _photo(value, outer)
            case dict():
                yield from _entries_of_object(value, outer)
            case []:
                return
            case _:
                raise _ShapeError(outer.place)
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise _ShapeError(outer.place) from error


def _entries_of_object(fields: dict[str, Any], outer: Entry) -> Iterator[Entry]:
    lists = [key for key, value in fields.items() if isinstance(value, list | dict)]
    embedding = key_called(EMBEDDING, lists)
    person, file = key_called(PERSON, fields), key_called(FILE, fields)
    wrapper = next((key for key in lists if plain_name(key) in _WRAPPERS), None)
    # When every value has one form, the keys are names, even "X" or "Data".
    uniform = len(lists) == len(fields) > 1 and len(set(map(_form, fields.values()))) == 1
    if uniform or not (embedding or wrapper):
        for name, own in fields.items():
            yield from _entries(own, replace(_within(outer, repr(name[:60])), person=name))
    elif embedding is None:
        yield from _entries(fields[wrapper or ""], outer)
    elif person in lists:  # a list of names beside the list of embeddings
        rows = zip(fields[person], fields[embedding], strict=True)
        for number, (name, own) in enumerate(rows, 1):
            yield from _entries(own, replace(_within(outer, f"item {number}"), person=_name(name)))
    else:
        # Under a person's name, an id is the photo's.
        named = person and not (outer.person and plain_name(person) == "id")
        known = replace(
            outer,
            person=_name(fields[person]) if person and named else outer.person,
            file=fields[file] if file and isinstance(fields[file], str) else None,
        )
        yield from _entries(fields[embedding] or None, known)


def _form(value: object) -> tuple[object, ...]:
    """Equal for two lists of vectors of one length, however many vectors each has."""
    if isinstance(value, list) and value and isinstance(value[0], list):
        return list, *_form(value[0])
    return (type(value[0]), len(value)) if isinstance(value, list) and value else (id(value),)


def _photo(fields: dict[str, Any], outer: Entry) -> Entry:
    """One line of `embed`'s output."""
    faces, person = fields["faces"], key_called(PERSON, fields)
    marked = [index for index, face in enumerate(faces) if face.get("main")]
    return Entry(
        outer.place or "line 1",
        np.array([_vector(face["embedding"]) for face in faces]),
        person=_name(fields[person]) if person else outer.person,
        file=fields["file"] and str(fields["file"]),
        boxes=tuple(Box(*map(int, face["box"])) for face in faces),
        main=0 if len(faces) == 1 else next(iter(marked), None),
        error=fields.get("error") and str(fields["error"]),
        model=fields.get("model") and str(fields["model"]),
    )


def _vector(values: object) -> Floats:
    vector = np.array(values, float)
    if vector.ndim != 1:
        raise ValueError
    return vector


def _name(value: object) -> str | None:
    if not isinstance(value, str | int | None):
        raise ValueError
    return None if value is None else str(value)


def _within(outer: Entry, place: str) -> Entry:
    return replace(outer, place=f"{outer.place}, {place}" if outer.place else place)
