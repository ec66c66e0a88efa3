"""What one method makes of one population."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from facegauge.animals.ranking import HIGHEST_PERCENT, LOWEST_PERCENT, SHORTLIST, Ranker
from facegauge.animals.reference import Reference
from facegauge.arrays import Floats, Ints

JITTERS = (0.02, 0.05, 0.1)  # standard deviations, on percentiles that run from 0 to 1


class AuditPopulation(StrEnum):
    """Who is put through the matcher."""

    REAL = "real"  # the cast's reference people
    SIMULATED = "simulated"  # new people whose traits go together as real people's do
    INDEPENDENT = "independent"  # each trait drawn on its own
    DIAGONAL = "diagonal"  # all six traits at one percentile

    def draw(self, reference: Reference, size: int, rng: np.random.Generator) -> Floats:
        """The proportions of `size` people, or of all the real ones."""
        match self:
            case AuditPopulation.REAL:
                return reference.values
            case AuditPopulation.SIMULATED:
                return reference.simulate(size, rng)
            case AuditPopulation.INDEPENDENT:
                return reference.at(rng.random((size, 6)))
            case AuditPopulation.DIAGONAL:
                return reference.at(rng.random((size, 1)).repeat(6, axis=1))


@dataclass(frozen=True, slots=True)
class Fairness:
    """How evenly people are shared among the animals.

    Attributes:
        shares: The share of people that each animal wins, in the cast's order.
        spread: The largest share divided by the smallest; None if some animal never wins.
        entropy: The entropy of the shares, in bits.
    """

    shares: tuple[float, ...]
    spread: float | None
    entropy: float

    @classmethod
    def of(cls, wins: Ints | Floats) -> Self:
        shares = wins / wins.sum()
        won = shares[shares > 0]
        spread = float(shares.max() / shares.min()) if shares.all() else None
        return cls(tuple(shares.tolist()), spread, float(won @ np.log2(1 / won)))

    def __str__(self) -> str:
        if self.spread is None:
            return f"{self.shares.count(0)} never won"
        return f"{self.spread:.2f}×" if self.spread < 10 else f"{self.spread:,.0f}×"


@dataclass(frozen=True, slots=True)
class Jitter:
    """How well answers stand up to Gaussian noise on the percentiles.

    Attributes:
        sigma: The noise's standard deviation. Percentiles run from 0 to 1.
        same: The share of winners that still win.
        shortlisted: The share of winners that are still among the five shown.
    """

    sigma: float
    same: float
    shortlisted: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """The figures of one method on one population.

    Attributes:
        method: The method's name.
        population: Who was matched.
        people: How many they were.
        fairness: How evenly the animals won.
        mean_distances: The people's mean distance to each animal.
        jitter: The effect of noise, at several strengths.
        winner_percent: The least, median and greatest percentage of a winner.
        clamped: The share of winners whose percentage is at an end of its range.
        disordered: The share of answers whose five percentages are out of order.
        outshone: The share of answers in which a runner-up has a higher percentage than the winner.
    """

    method: str
    population: AuditPopulation
    people: int
    fairness: Fairness
    mean_distances: tuple[float, ...]
    jitter: tuple[Jitter, ...]
    winner_percent: tuple[float, float, float]
    clamped: float
    disordered: float
    outshone: float

    @classmethod
    def of(cls, ranker: Ranker, population: AuditPopulation, *, size: int, seed: int) -> Self:
        rng = np.random.default_rng(seed)
        people = population.draw(ranker.reference, size, rng)
        shortlists = ranker.shortlists(people)
        winners = shortlists[:, :1]
        shown = np.take_along_axis(ranker.percents(people), shortlists, axis=1)
        percentiles = ranker.reference.percentiles(people)
        jitters = []
        for sigma in JITTERS:
            scores = ranker.scores(ranker.reference.at(rng.normal(percentiles, sigma)))
            ahead = (scores < np.take_along_axis(scores, winners, axis=1)).sum(axis=1)
            jitters.append(Jitter(sigma, (ahead == 0).mean(), (ahead < SHORTLIST).mean()))
        return cls(
            method=str(ranker.method),
            population=population,
            people=len(people),
            fairness=Fairness.of(np.bincount(winners[:, 0], minlength=len(ranker.cast.animals))),
            mean_distances=tuple(ranker.distances(people).mean(axis=0).tolist()),
            jitter=tuple(jitters),
            winner_percent=tuple(np.quantile(shown[:, 0], [0, 0.5, 1]).tolist()),
            clamped=float(np.isin(shown[:, 0], (LOWEST_PERCENT, HIGHEST_PERCENT)).mean()),
            disordered=float((np.diff(shown) > 0).any(axis=1).mean()),
            outshone=float((shown.max(axis=1) > shown[:, 0]).mean()),
        )

    def __str__(self) -> str:
        return (
            f"{self.method}, {self.population} people: spread {self.fairness}, "
            f"entropy {self.fairness.entropy:.3f} bits"
        )
