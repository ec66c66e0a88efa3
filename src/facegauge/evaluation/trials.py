"""Draws galleries from labelled embeddings and records what probes meet in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facegauge.arrays import Bools, Floats, Ints
from facegauge.matching.space import EmbeddingSpace

_SIZES = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)


@dataclass(frozen=True, eq=False)
class Population:
    """Prepared embeddings (photos, dimensions), and each one's person, numbered from 0."""

    embeddings: Floats
    person: Ints
    side_view: Bools  # such a photo can be a probe, but is never enrolled

    @classmethod
    def of(
        cls,
        embeddings: Floats,
        labels: "Ints | np.typing.NDArray[np.str_]",
        side_view: Bools | None = None,
    ) -> "Population":
        person = np.unique(labels, return_inverse=True)[1]
        return cls(
            embeddings, person, np.zeros(len(person), bool) if side_view is None else side_view
        )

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
        return np.bincount(self.person[~self.side_view], minlength=self.people)

    def where(self, keep: Bools) -> "Population":
        """These photos only, with their people numbered afresh."""
        return Population.of(self.embeddings[keep], self.person[keep], self.side_view[keep])

    def only(self, people: Ints) -> "Population":
        return self.where(np.isin(self.person, people))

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
    nearest: Ints  # people of the population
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
    space: EmbeddingSpace,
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
    order = order[population.enrollable[order] > 0]
    chosen = order[np.argsort(population.photos[order] <= photos, kind="stable")][:people]
    taken = np.minimum(population.enrollable, photos)
    means, spare = [], []
    for person in chosen:
        rows = rng.permutation(population.rows[person])
        rows = rows[np.argsort(population.side_view[rows], kind="stable")]
        means.append(population.embeddings[rows[: taken[person]]].mean(axis=0))
        spare.append(rows[taken[person] :])
    templates = space.points(np.stack(means))
    known = rng.permutation(np.concatenate(spare))[:most_probes]
    unknown = rng.permutation(np.flatnonzero(~np.isin(population.person, chosen)))[:most_probes]
    probe = np.concatenate([known, unknown])
    distances = space.distances(space.points(population.embeddings[probe]), templates)
    nearest = chosen[distances.argmin(axis=1)]
    return Trial(
        people=len(chosen),
        spacing=space.spacing(templates),
        probe=probe,
        nearest=nearest,
        distance=distances.min(axis=1),
        photos=taken[nearest],
        right=nearest == population.person[probe],
        stranger=np.arange(len(probe)) >= len(known),
    )


def gallery_sizes(people: int) -> list[int]:
    """Sizes to try among so many people, leaving at least a fifth of them as strangers."""
    largest = min(people - max(1, people // 5), _SIZES[-1])
    return [size for size in _SIZES if size * 1.5 <= largest] + [largest]


def photo_counts(population: Population) -> list[int]:
    """One photo each, and up to three if enough people then have one to spare."""
    spare = population.photos[population.photos > 1] - 1
    return sorted({1, min(3, int(np.quantile(spare, 0.7))) if len(spare) else 1})


def draw_trials(
    population: Population,
    space: EmbeddingSpace,
    rng: np.random.Generator,
    *,
    people: int,
    photos: int,
    probes: int = 20_000,
) -> list[Trial]:
    """Galleries of one size, enough of them to try up to so many strangers in all."""
    each = min(max(20 * people, 60), 1000)
    return [
        draw_trial(population, space, rng, people=people, photos=photos, most_probes=each)
        for _ in range(probes // each)
    ]
