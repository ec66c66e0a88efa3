"""Intervals that resample people, since one person's photos are not independent evidence."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from facegauge.arrays import Floats, Ints

_RESAMPLES = 200


@dataclass(frozen=True, slots=True)
class Estimate:
    """A measured figure and its 95% interval.

    Attributes:
        value: The figure. A rate is from 0 to 1.
        low, high: The ends of the interval.
    """

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{share(self.value)} ({self.interval})"

    @property
    def interval(self) -> str:
        low = self.low if self.low >= self.high / 100 else 0  # its digits would only be noise
        return f"{share(low)} to {share(self.high)}"

    def from_only(self, cases: float) -> "Estimate":
        """An error rate, widened for what so few cases never showed, and so cannot resample."""
        unseen = unseen_rate(cases)
        return Estimate(
            self.value, min(self.low, self.value * (1 - unseen)), max(self.high, unseen)
        )


def unseen_rate(cases: float) -> float:
    """The highest error rate that still leaves all of so many cases right one time in twenty."""
    return float(1 - 0.05 ** (1 / max(cases, 1)))


def share(value: float) -> str:
    """A percentage to two digits, however small; never rounded up to 100%."""
    digits = 2 if value < 0.985 else 3
    percent = np.format_float_positional(100 * value, digits, fractional=False, trim="-")
    return ">99.9%" if percent == "100" and value < 1 else f"{percent}%"


def resampled(
    figures: Callable[[Floats], Mapping[str, float]],
    weights: Floats,
    people: tuple[Ints, Ints],
    rng: np.random.Generator,
) -> dict[str, Estimate]:
    """Estimates of the `figures` of weighted comparisons, each between two `people`.

    Each round gives every person a random weight (Rubin, "The Bayesian bootstrap", 1981), and a
    comparison of two people the product of theirs. No round can lose a whole kind of comparison.
    """
    first, second = people
    nobody = int(max(first.max(), second.max())) + 1
    second = np.where(first == second, nobody, second)
    measured = figures(weights)
    rounds = []
    for _ in range(_RESAMPLES):
        luck = np.append(rng.exponential(size=nobody), 1.0)
        rounds.append(list(figures(weights * luck[first] * luck[second]).values()))
    lows, highs = np.quantile(rounds, (0.025, 0.975), axis=0).tolist()
    return {
        name: Estimate(float(value), min(low, float(value)), max(high, float(value)))
        for (name, value), low, high in zip(measured.items(), lows, highs, strict=True)
    }
