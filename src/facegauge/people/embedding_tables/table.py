"""A file of embeddings in memory, whatever its format was."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import PureWindowsPath
from typing import Self

import numpy as np

from facegauge.arrays import Floats
from facegauge.errors import UsageError
from facegauge.files import StrPath
from facegauge.people import names
from facegauge.people.embeddings import checked
from facegauge.tables import TableError, plain_name
from facegauge.vision.face import NO_FACE, Box

# What each part may be called, best first; a plural does too.
PERSON = ("person", "people", "name", "label", "identity", "identities", "subject",
          "class", "person_id", "subject_id", "id", "y")  # fmt: skip
EMBEDDING = ("embedding", "encoding", "vector", "feature", "descriptor", "x")
FILE = ("file", "path", "filename", "photo", "image")


def key_called(choices: Iterable[str], present: Collection[str]) -> str | None:
    """The first of the choices that is present, as it is spelt there."""
    spelt = {plain_name(name): name for name in present}
    forms = (form for choice in choices for form in (choice, f"{choice}s"))
    return next((spelt[form] for form in forms if form in spelt), None)


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """One row of a table, or one photo of `embed`'s output, which may have several faces."""

    place: str  # where it stands, such as "row 7"
    embeddings: Floats = field(repr=False)  # (faces, values)
    person: str | None = None
    file: str | None = None
    boxes: tuple[Box, ...] | None = None  # None unless it is a photo
    main: int | None = 0  # the face that `person` belongs to; None if that is not clear
    error: str | None = None  # why the photo could not be read
    model: str | None = None  # what made the embeddings, if the file says so

    @property
    def embedding(self) -> Floats | None:
        """That of the main face, if there is one."""
        return None if self.main is None or not len(self.embeddings) else self.embeddings[self.main]

    @property
    def problem(self) -> str:
        """Why there is no main face."""
        several = "several faces, and none is clearly the main one"
        return self.error or (several if len(self.embeddings) else NO_FACE)


@dataclass(frozen=True, slots=True, eq=False)
class EmbeddingTable:
    """Checked embeddings, all of one length."""

    path: str
    entries: list[Entry] = field(repr=False)
    length: int  # values in each embedding
    model: str | None  # what made them, if the file says so

    @classmethod
    def gather(cls, path: StrPath, found: Iterable[Entry]) -> Self:
        """Raises a TableError that names the place of the first bad entry."""
        entries, length = [], 0
        for entry in found:
            try:
                person = None if entry.person is None else names.tidy(entry.person)
                rows = checked(entry.embeddings) if len(entry.embeddings) else entry.embeddings
            except UsageError as error:
                raise TableError(f"{path}, {entry.place}: {error}") from error
            if len(rows) and rows.shape[1] != (length := length or rows.shape[1]):
                raise TableError(
                    f"{path}, {entry.place}: {rows.shape[1]} values, where the rows above have "
                    f"{length}; use one model's embeddings, whole"
                )
            entries.append(replace(entry, person=person, embeddings=rows))
        if not length:
            raise TableError(f"{path}: it holds no embeddings")
        models = sorted({entry.model for entry in entries if entry.model})
        if len(models) > 1:
            raise TableError(f"{path}: it mixes {' and '.join(models)}; use one model's embeddings")
        return cls(os.fspath(path), entries, length, models[0] if models else None)

    def people(self) -> list[str]:
        """Whose each entry is. The photos in `embed`'s output are named by their folders."""
        folders = _person_folders([e.file for e in self.entries if e.boxes is not None and e.file])
        people = [entry.person or folders.get(entry.file or "") for entry in self.entries]
        if None in people:
            raise TableError(
                f"{self.path}, {self.entries[people.index(None)].place}: nothing names the "
                "person; add a column or key called person, or embed a folder for each person"
            )
        return [person for person in people if person]

    def only_embedding(self) -> Floats:
        """For a file that stands for one face."""
        first, *others = self.entries
        if others or first.embedding is None:
            problem = f"it holds {len(self.entries):,} embeddings" if others else first.problem
            raise TableError(f"{self.path}: {problem}; give a file with one")
        return np.asarray(first.embedding)


def _person_folders(files: list[str]) -> dict[str, str]:
    """Each photo's first folder below the one that they all share."""
    folders = {file: PureWindowsPath(file).parent.parts for file in files}  # reads / and \
    levels = zip(*folders.values(), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return {file: parts[shared] for file, parts in folders.items() if len(parts) > shared}
