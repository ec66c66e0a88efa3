"""Labelled faces as arrays, ready for drawing galleries and pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from facegauge.arrays import Bools, Floats, Ints
from facegauge.matching.match import Probe
from facegauge.matching.space import EmbeddingSpace


@dataclass(frozen=True, eq=False)
class Population:
    """One row for each photo. `Probe` explains the last three columns."""

    embeddings: Floats  # prepared; of shape (photos, dimensions)
    person: Ints  # numbered from 0
    probe_only: Bools  # never enrolled, as a side view is not
    enrol_only: Bools
    poorness: Floats
    magnitude: Floats
    conclusive: Bools

    @classmethod
    def of(
        cls,
        embeddings: Floats,
        labels: ArrayLike,
        probe_only: Bools | None = None,
        probes: Sequence[Probe] | None = None,
    ) -> "Population":
        """Without `probes`, which tell of the photos' quality, all count as good."""
        person = np.unique(labels, return_inverse=True)[1]
        probes, none = probes or [Probe(embeddings)] * len(person), np.zeros(len(person), bool)
        quality = (np.array([getattr(each, name) for each in probes]) for name in _QUALITY)
        return cls(embeddings, person, none if probe_only is None else probe_only, none, *quality)

    @cached_property
    def rows(self) -> list[Ints]:
        """The photos of each person."""
        order = np.argsort(self.person, kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.person))[:-1])

    @property
    def people(self) -> int:
        return len(self.rows)

    @cached_property
    def photos(self) -> Ints:
        """How many each person has."""
        return np.bincount(self.person)

    @cached_property
    def enrollable(self) -> Ints:
        """How many of each person's photos a gallery would take."""
        return np.bincount(self.person[~self.probe_only], minlength=self.people)

    def points(self, space: EmbeddingSpace, rows: Ints | slice = slice(None)) -> Floats:
        """These photos as probes."""
        return space.points(self.embeddings[rows], self.poorness[rows], self.magnitude[rows])

    def templates(self, space: EmbeddingSpace, enrolled: Sequence[Ints]) -> Floats:
        """A template from each list of rows."""
        rows, counts = np.concatenate(enrolled), np.array([len(each) for each in enrolled])
        starts = np.cumsum(counts) - counts
        means = np.add.reduceat(self.embeddings[rows], starts) / counts[:, None]
        return space.points(means, np.add.reduceat(self.poorness[rows], starts) / counts)

    def where(self, keep: Bools) -> "Population":
        """These photos only, with their people numbered afresh."""
        kept = Population(*(getattr(self, field.name)[keep] for field in fields(self)))
        return replace(kept, person=np.unique(kept.person, return_inverse=True)[1])

    def only(self, people: Ints) -> "Population":
        return self.where(np.isin(self.person, people))

    def folds(self, count: int, rng: np.random.Generator) -> Iterator[tuple["Population", ...]]:
        """Pairs of people to fit on and people to test on; everyone is tested once."""
        fold = rng.permutation(self.people) % count
        for held in range(count):
            yield self.only(np.flatnonzero(fold != held)), self.only(np.flatnonzero(fold == held))


_QUALITY = ("poorness", "magnitude", "conclusive")


@dataclass(frozen=True, eq=False)
class Cohort:
    """One kind of home, such as toddlers or a poor camera, in which the promise must hold.

    Galleries and their strangers are drawn from one of its `homes` at a time.
    """

    homes: Sequence[Population]
    weight: float = 1.0  # in fitting the probability and the normalisation
    most_people: int = 10_000  # in a gallery
    drift: float = 0.0  # how fast its faces change with the years: 0 for adults; NaN if unknown
