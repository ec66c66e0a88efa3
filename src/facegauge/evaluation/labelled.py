"""Embeddings with a name on each, gathered from photos, a gallery or a table."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from facegauge.arrays import Bools, Floats, Ints
from facegauge.errors import FacegaugeError, UsageError
from facegauge.evaluation.population import Population
from facegauge.files import StrPath
from facegauge.matching.match import Probe
from facegauge.matching.profile import Profile
from facegauge.matching.space import EmbeddingSpace
from facegauge.models.spec import ModelSpec
from facegauge.people import names
from facegauge.people.embeddings import checked
from facegauge.people.gallery import Gallery
from facegauge.people.identify import probe_of


@dataclass(frozen=True, slots=True)
class LeftOut:
    """A photo that gave no face to measure.

    Attributes:
        person: Whose photo it is.
        file: Its path.
        reason: Why it was left out.
        unreadable: True if the file could not be read, and false if it had no usable face.
    """

    person: str
    file: str
    reason: str
    unreadable: bool


def omissions(left_out: Sequence[LeftOut]) -> Iterator[str]:
    """A sentence on the photos that were left out, if any were."""
    for first in left_out[:1]:
        yield f"Photos left out: {len(left_out):,}, such as {first.file} ({first.reason})."


@dataclass(frozen=True, eq=False, kw_only=True)
class Labelled:
    """Embeddings with a person's name on each. Make one from your own arrays with `Labelled.of`.

    Attributes:
        source: What reports call them.
        embeddings: One row per photo, of shape (photos, length).
        labels: The person in each row.
        files: The photo of each row, or None.
        model: The model that made them; None if nobody has said.
        left_out: The photos that gave no embedding.
    """

    source: str
    embeddings: Floats = field(repr=False)
    labels: Sequence[str] = field(repr=False)
    files: Sequence[str | None] = field(repr=False)
    model: ModelSpec | None = None
    profile: Profile | None = field(default=None, repr=False)  # a gallery's own
    side_view: Bools | None = field(default=None, repr=False)
    probes: Sequence[Probe] | None = field(default=None, repr=False)  # their quality, if known
    left_out: tuple[LeftOut, ...] = ()
    crop: Callable[[int], bytes | None] = field(default=lambda row: None, repr=False)

    @classmethod
    def of(
        cls,
        embeddings: ArrayLike,
        labels: Iterable[object],
        *,
        files: Sequence[str | None] | None = None,
        source: str = "embeddings",
    ) -> "Labelled":
        """Labels your own embeddings, for `calibrate` and `evaluate`.

        Args:
            embeddings: One row per photo, of shape (photos, length).
            labels: A name or number for the person in each row.
            files: The photo of each row, for reports.
            source: What reports should call them.

        Returns:
            The labelled embeddings.

        Raises:
            FacegaugeError: The counts differ, or a row is all zeros or holds NaN or infinity.
        """
        people = [str(label) for label in labels]
        files = [None] * len(people) if files is None else files
        try:
            values = checked(embeddings)
        except UsageError as error:
            raise FacegaugeError(f"{source}: {error}") from error
        if {len(people), len(files)} != {len(values)}:
            raise FacegaugeError(
                f"{source}: {len(values)} embeddings but {len(people)} names and {len(files)} "
                "files; give one of each per photo"
            )
        return cls(source=source, embeddings=values, labels=people, files=files)

    @classmethod
    def from_gallery(cls, gallery: Gallery) -> "Labelled":
        photos = gallery.photos()

        def crop(row: int) -> bytes | None:
            found = gallery.photo(photos[row].id)
            return found.sample.crop if found else None

        return cls(
            source=gallery.path.name,
            embeddings=np.array([photo.sample.embedding for photo in photos]),
            labels=[photo.name for photo in photos],
            files=[photo.sample.file for photo in photos],
            model=gallery.spec,
            profile=gallery.profile,
            probes=[probe_of(photo.sample) for photo in photos],
            crop=crop,
        )

    @cached_property
    def person(self) -> Ints:
        """Each row's person, numbered in order of name, so that the order of rows is no matter."""
        try:
            keys = list(map(cache(names.key), self.labels))
        except UsageError as error:
            raise FacegaugeError(f"{self.source}: {error}") from error
        number = {key: position for position, key in enumerate(sorted(set(keys)))}
        return np.array([number[key] for key in keys], int)

    @cached_property
    def names(self) -> list[str]:
        """Each person's name, as first spelt."""
        firsts = np.unique(self.person, return_index=True)[1]
        return [names.tidy(self.labels[row]) for row in firsts]

    def population(self, space: EmbeddingSpace) -> Population:
        """Raises an error unless there are pairs both of one person and of two."""
        usable = self.person if self.side_view is None else self.person[~self.side_view]
        people, photos = len(np.unique(usable)), len(usable)
        if people < 2 or photos == people:
            raise FacegaugeError(
                f"{self.source}: measuring needs at least two people, and two photos of one of "
                f"them; got {photos} usable of {people}. Add more people or photos"
            )
        return Population.of(
            space.prepare(self.embeddings), self.person, self.side_view, self.probes
        )


def short_name(path: StrPath) -> str:
    """The last part of a path: reports and profiles get passed on, and need not show the rest."""
    name = os.path.basename(os.path.abspath(path))  # noqa: PTH100, PTH119 (keeps a link's name)
    return name.encode(errors="replace").decode()


def size_of_input(people: int | None, photos: int | None, distances: int | None) -> str:
    """Such as "80 photos of 20 people"."""
    amount = f"{distances:,} distances" if photos is None else f"{photos:,} photos"
    return f"{amount} of {people:,} people" if people else amount
