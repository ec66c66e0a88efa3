"""Enrols and identifies a whole table of embeddings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from facegauge.errors import UsageError
from facegauge.files import StrPath
from facegauge.matching.match import Match, Probe
from facegauge.people import names
from facegauge.people.embedding_tables import EmbeddingTable, Entry, read_embedding_table
from facegauge.people.enrolment import EnrolledPhoto, Enrolment
from facegauge.people.examining import Skip
from facegauge.people.gallery import Gallery
from facegauge.people.results import IdentifiedFace

_DISAGREE = (
    "these embeddings lie as far apart as different people's; check their names and the profile, "
    "or keep them all with --force"
)


@dataclass(frozen=True, slots=True)
class IdentifiedRow:
    """One row of a table, in the shape of an identified photo.

    Attributes:
        file: The row's own file, else the table and the row's place in it.
        error: Why the row could not be used; None if it could.
        faces: One match. For the output of `embed`, one for each face of the photo, with its box.
        label: The name that the table gives the row.
    """

    file: str
    error: str | None
    faces: Sequence[Match]
    label: str | None


def enroll_table(
    gallery: Gallery,
    table: StrPath | EmbeddingTable,
    *,
    name: str | None = None,
    force: bool = False,
) -> list[Enrolment]:
    """Enrols the embeddings in a file. If the file has a fault, nothing is enrolled.

    Args:
        gallery: A gallery of the model that made the embeddings.
        table: A CSV, JSON, JSON Lines, NPZ or NPY file, or the output of `facegauge embed`.
        name: Whose they are. Of a table that names several people, only this one is enrolled.
            Without it, everyone is enrolled under the name that the table gives.
        force: Keep copies, and embeddings that look like someone else's.

    Returns:
        One `Enrolment` for each person, which says what became of each row.

    Raises:
        TableError: The file cannot be read, holds a bad value, or names nobody.
        UsageError: The embeddings are another model's, or `name` is not among several.

    Example:
        >>> with Gallery("dlib.db", model="dlib") as gallery:
        ...     enroll_table(gallery, "staff.csv")
    """
    table = _read_for(gallery, table)
    people: dict[str, tuple[str, list[Entry]]] = {}
    for person, entry in _owners(table, name):
        people.setdefault(names.key(person), (person, []))[1].append(entry)
    with gallery.transaction(write=True):
        return [_enroll(gallery, table, *each, force=force) for each in people.values()]


def identify_table(gallery: Gallery, table: StrPath | EmbeddingTable) -> Iterator[IdentifiedRow]:
    """Says who each embedding in a file is.

    Args:
        gallery: A gallery of the model that made the embeddings.
        table: A CSV, JSON, JSON Lines, NPZ or NPY file, or the output of `facegauge embed`.
            It needs no names.

    Returns:
        One result for each row, in order.

    Raises:
        TableError: The file cannot be read, or holds a bad value.
        UsageError: The embeddings are another model's.
        ProfileError: The gallery's model has no profile yet.

    Example:
        >>> for row in identify_table(gallery, "today.csv"):
        ...     print(row.file, row.faces[0].name)
    """
    table = _read_for(gallery, table)
    for entry in table.entries:
        matcher = gallery.matcher()
        faces = [matcher.match(Probe(embedding)) for embedding in entry.embeddings]
        if entry.boxes:
            faces = list(map(IdentifiedFace.of, faces, entry.boxes))
        yield IdentifiedRow(_file_of(entry, table), entry.error, faces, entry.person)


def _read_for(gallery: Gallery, source: StrPath | EmbeddingTable) -> EmbeddingTable:
    table = source if isinstance(source, EmbeddingTable) else read_embedding_table(source)
    ours = gallery.spec.signature
    theirs = ours._replace(name=table.model or ours.name, length=table.length)
    if conflict := theirs.conflict(ours):
        raise UsageError(
            f"{table.path}: made with {conflict}; give each model a gallery of its own, and name "
            "the model when you first enrol, as in --model dlib"
        )
    return table


def _owners(table: EmbeddingTable, name: str | None) -> Iterator[tuple[str, Entry]]:
    if name is None:
        return zip(table.people(), table.entries, strict=True)
    if len({names.key(entry.person) for entry in table.entries if entry.person}) < 2:
        return ((name, entry) for entry in table.entries)
    own = [e for e in table.entries if e.person and names.key(e.person) == names.key(name)]
    if not own:
        raise UsageError(
            f"{table.path}: it names several people, and {name} is not among them; "
            "to enrol them all, give no name"
        )
    return ((name, entry) for entry in own)


def _enroll(
    gallery: Gallery, table: EmbeddingTable, name: str, entries: list[Entry], *, force: bool
) -> Enrolment:
    usable = [entry for entry in entries if entry.embedding is not None]
    enrolment = Enrolment(name, [], gallery.person(name).photos if name in gallery else 0)
    if usable:
        rows = np.array([entry.embedding for entry in usable])
        files = [_file_of(entry, table) for entry in usable]
        enrolment = gallery.enroll_embeddings(name, rows, files=files, force=force)
    if enrolment.choices:  # a row cannot be pointed at, as a face in a photo can
        enrolment = replace(enrolment, choices=(), advice=(_DISAGREE,))
    enrolled = iter(enrolment.photos)
    photos = [
        _skipped(entry, table, enrolment.name) if entry.embedding is None else next(enrolled)
        for entry in entries
    ]
    return replace(enrolment, photos=photos)


def _skipped(entry: Entry, table: EmbeddingTable, name: str) -> EnrolledPhoto:
    unclear = Skip.AMBIGUOUS if len(entry.embeddings) else Skip.NO_FACE
    return EnrolledPhoto(
        file=_file_of(entry, table),
        name=name,
        kept=False,
        code=Skip.UNREADABLE if entry.error else unclear,
        reason=entry.problem,
        error=entry.error,
    )


def _file_of(entry: Entry, table: EmbeddingTable) -> str:
    return entry.file or f"{table.path}, {entry.place}"
