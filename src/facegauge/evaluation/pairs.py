"""Pairs of photos and their distances, in bounded memory however many photos there are."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from facegauge.arrays import Bools, Floats, Ints
from facegauge.evaluation.population import Population
from facegauge.matching.space import EmbeddingSpace

MOST_PHOTOS = 20_000  # of a larger set, a random sample of photos gives the strangers' pairs
_PILOT_PHOTOS = 1500
_BLOCK = 2_000_000  # distances worked out at a time

_Found = tuple[Ints, Ints, Floats, Floats]  # first, second, distance, weight


@dataclass(frozen=True, eq=False)
class Pairs:
    """Comparisons of two photos, nearest first."""

    first: Ints  # rows of the population
    second: Ints
    distance: Floats
    weight: Floats  # how many pairs each stands for
    first_person: Ints
    second_person: Ints

    @classmethod
    def of(cls, population: Population, *found: _Found) -> "Pairs":
        first, second, distance, weight = map(np.concatenate, zip(*found, strict=True))
        people = population.person[first], population.person[second]
        return cls(first, second, distance.astype(float), weight, *people)[np.argsort(distance)]

    def __getitem__(self, which: Bools | Ints) -> "Pairs":
        return Pairs(*(getattr(self, field.name)[which] for field in fields(self)))

    @property
    def people(self) -> tuple[Ints, Ints]:
        return self.first_person, self.second_person

    @cached_property
    def same(self) -> Bools:
        same: Bools = self.first_person == self.second_person
        return same

    @property
    def has_both_kinds(self) -> bool:
        return bool(self.same.any() and not self.same.all())

    @cached_property
    def couple(self) -> Ints:
        """One number for each two people, whichever comes first."""
        couple: Ints = np.minimum(*self.people) << 32 | np.maximum(*self.people)
        return couple

    @cached_property
    def count(self) -> int:
        return round(float(self.weight.sum()))


def all_pairs(
    population: Population,
    space: EmbeddingSpace,
    rng: np.random.Generator,
    *,
    rows: Ints | None = None,
    kept: int = 100_000,
) -> Pairs:
    """Every pair of photos, or of those in `rows`, of which at least one could be enrolled.

    The nearest `kept` or so of strangers' pairs, which decide every error rate, are all there.
    A weighted sample of that size stands for the rest.
    """
    rows = rng.permutation(np.arange(len(population.person)) if rows is None else rows)
    own = _own_pairs(population, space, rows, 3 * kept)
    return Pairs.of(
        population, *own, _stranger_pairs(population, space, rows[:MOST_PHOTOS], kept, rng)
    )


def distances_between(
    population: Population, space: EmbeddingSpace, first: Ints, second: Ints
) -> Floats:
    """The distance within each of the listed pairs of rows."""
    points = population.points(space)
    listed = zip(first, second, strict=True)
    return np.array([space.distances(points[a], points[b, None]).item() for a, b in listed])


def _own_pairs(
    population: Population, space: EmbeddingSpace, rows: Ints, kept: int
) -> Iterator[_Found]:
    rows = rows[np.argsort(population.person[rows], kind="stable")]
    by_person = np.split(rows, np.flatnonzero(np.diff(population.person[rows])) + 1)
    several = [own for own in by_person if len(own) > 1]
    # Pairs grow with the square of the photos: one much-photographed person must not swamp all.
    most = max(10, math.isqrt(2 * kept // max(1, len(several))))
    for own in several:
        for first, second, distance, wanted in _blocks(population, space, own[:most]):
            a, b = np.nonzero(wanted)
            yield first[a], second[b], distance[a, b], np.ones(len(a))


def _stranger_pairs(
    population: Population, space: EmbeddingSpace, rows: Ints, kept: int, rng: np.random.Generator
) -> _Found:
    def blocks(among: Ints) -> Iterator[tuple[Ints, Ints, Floats, Bools]]:
        for first, second, distance, wanted in _blocks(population, space, among):
            different = population.person[first, None] != population.person[second]
            yield first, second, distance, wanted & different

    photos = np.bincount(population.person[rows])
    total = (len(rows) ** 2 - int(photos @ photos)) // 2
    chance, near = min(1.0, kept / max(total, 1)), 0.0
    if chance < 1:
        pilot = [distance[wanted] for _, _, distance, wanted in blocks(rows[:_PILOT_PHOTOS])]
        near = float(np.quantile(np.concatenate([*pilot, [0.0]]), chance))
    found, rest = [], 0
    for first, second, distance, wanted in blocks(rows):
        is_near = distance < near
        sampled = rng.random(distance.shape, np.float32) < chance
        a, b = np.nonzero(wanted & (is_near | sampled))
        found.append((first[a], second[b], distance[a, b], is_near[a, b]))
        rest += int(np.count_nonzero(wanted & ~is_near))
    first, second, distance, is_near = map(np.concatenate, zip(*found, strict=True))
    return first, second, distance, np.where(is_near, 1, rest / max(1, int((~is_near).sum())))


def _blocks(
    population: Population, space: EmbeddingSpace, rows: Ints
) -> Iterator[tuple[Ints, Ints, Floats, Bools]]:
    """Strips of the table of distances, each with a mask that counts every pair once."""
    points, side_view = population.points(space, rows), population.probe_only[rows]
    height = max(1, _BLOCK // len(rows))
    for top in range(0, len(rows), height):
        strip = slice(top, top + height)
        wanted = np.triu(~(side_view[strip, None] & side_view[top:]), 1)
        yield rows[strip], rows[top:], space.distances(points[strip], points[top:]), wanted
