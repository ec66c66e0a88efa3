"""Draws galleries from labelled embeddings and records what probes meet in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facegauge.arrays import Bools, Floats, Ints
from facegauge.calibration.space import Space


@dataclass(frozen=True, eq=False)
class Population:
    """Prepared embeddings (photos, dimensions), and each one's person, numbered from 0."""

    embeddings: Floats
    person: Ints

    @classmethod
    def of(cls, embeddings: Floats, labels: "Ints | np.typing.NDArray[np.str_]") -> "Population":
        return cls(embeddings, np.unique(labels, return_inverse=True)[1])

    @cached_property
    def rows(self) -> list[Ints]:
        """The photos of each person."""
        order = np.argsort(self.person, kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.person))[:-1])

    @property
    def people(self) -> int:
        return len(self.rows)

    def only(self, people: Ints) -> "Population":
        keep = np.isin(self.person, people)
        return Population.of(self.embeddings[keep], self.person[keep])

    def folds(self, count: int, rng: np.random.Generator) -> Iterator[tuple["Population", ...]]:
        """Pairs of people to fit on and people to test on; everyone is tested once."""
        fold = rng.permutation(self.people) % count
        for held in range(count):
            yield self.only(np.flatnonzero(fold != held)), self.only(np.flatnonzero(fold == held))


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
    """One gallery, and for each probe the nearest person in it."""

    people: int
    spacing: float | None
    probe: Ints  # rows of the population
    distance: Floats
    photos: Ints  # enrolled for the nearest person
    right: Bools  # the nearest person is the probe's
    stranger: Bools  # the probe's person is not enrolled

    @property
    def weights(self) -> Floats:
        """Per probe, summing to 1, so that strangers make up half."""
        strangers = int(self.stranger.sum())
        enrolled = len(self.stranger) - strangers
        return np.where(self.stranger, 0.5 / max(strangers, 1), 0.5 / max(enrolled, 1))


def draw_trial(
    population: Population,
    space: Space,
    rng: np.random.Generator,
    *,
    people: int,
    photos: int,
    most_probes: int = 1000,
) -> Trial:
    """Enrols `people` with up to `photos` each, and probes with photos that were not enrolled.

    People with a photo to spare are enrolled first, so that there are misses to count.
    """
    order = rng.permutation(population.people)
    counts = np.bincount(population.person)
    chosen = order[np.argsort(counts[order] <= photos, kind="stable")][:people]
    shuffled = [rng.permutation(population.rows[person]) for person in chosen]
    means = np.stack([population.embeddings[rows[:photos]].mean(axis=0) for rows in shuffled])
    templates = space.points(means)
    known = rng.permutation(np.concatenate([rows[photos:] for rows in shuffled]))[:most_probes]
    unknown = rng.permutation(np.flatnonzero(~np.isin(population.person, chosen)))[:most_probes]
    probe = np.concatenate([known, unknown])
    distances = space.distances(space.points(population.embeddings[probe]), templates)
    nearest = chosen[distances.argmin(axis=1)]
    return Trial(
        people=len(chosen),
        spacing=space.spacing(templates),
        probe=probe,
        distance=distances.min(axis=1),
        photos=np.minimum(counts[nearest], photos),
        right=nearest == population.person[probe],
        stranger=np.arange(len(probe)) >= len(known),
    )
