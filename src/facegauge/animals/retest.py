"""Does a person get the same animal from another photo? Every person counts once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from facegauge.animals.ranking import Ranker
from facegauge.arrays import Floats

_RESAMPLES = 1000
_SPLITS = 20  # of one person's photos into three against three
_MOST_PHOTOS = 200  # of one person


@dataclass(frozen=True, slots=True)
class Rate:
    """A share, with a 95% interval.

    Attributes:
        value: The share, from 0 to 1.
        low, high: The ends of the interval.
        people: How many people it was measured on.
    """

    value: float
    low: float
    high: float
    people: int

    @classmethod
    def over(cls, shares: Sequence[float | None]) -> Self | None:
        """The mean of the people who have a share, with an interval that resamples them."""
        known = np.array([share for share in shares if share is not None])
        if not len(known):
            return None
        # One made-up person at each extreme keeps a handful who agree from looking certain.
        rng = np.random.default_rng(0)
        padded = np.append(known, (0, 1))
        means = [rng.choice(padded, len(known)).mean() for _ in range(_RESAMPLES)]
        low, high = np.quantile(means, [0.025, 0.975]).tolist()
        value = float(known.mean())
        return cls(value, min(low, value), max(high, value), len(known))

    def __str__(self) -> str:
        return f"{self.value:.0%} ({self.low:.0%}–{self.high:.0%})"


@dataclass(frozen=True, slots=True, eq=False)
class Agreement:
    """How one person's photos agree with each other; None where there are too few."""

    wins: Floats  # each animal's share of the photos
    same: float | None
    shortlisted: float | None
    three_against_three: float | None

    @classmethod
    def among(cls, photos: Floats, ranker: Ranker) -> Self:
        """From the proportions (n, 6) of the person's photos."""
        photos = photos[:_MOST_PHOTOS]
        count = len(photos)
        shortlists = ranker.shortlists(photos)
        animals = len(ranker.cast.animals)
        wins = np.bincount(shortlists[:, 0], minlength=animals)
        shown = np.bincount(shortlists.ravel(), minlength=animals)
        pairs = count * (count - 1)
        three = None
        if count >= 6:
            orders = np.random.default_rng(0).random((_SPLITS, count)).argsort(axis=1)
            first, second = ranker.winners(photos[orders[:, :6].T.reshape(2, 3, -1)].mean(axis=1))
            three = float((first == second).mean())
        return cls(
            wins / count,
            float(wins @ wins - count) / pairs if pairs else None,
            float(wins @ shown - count) / pairs if pairs else None,
            three,
        )


@dataclass(frozen=True, slots=True)
class Retest:
    """How well real photos of the same person agree. A rate is None if there are too few photos.

    Attributes:
        people: How many people were measured.
        shares: The share of them that each animal wins.
        same: How often another photo gives the same winner.
        shortlisted: How often the winner is among the five shown for another photo.
        three_against_three: How often three photos give the same winner as three others.
    """

    people: int
    shares: tuple[float, ...]
    same: Rate | None
    shortlisted: Rate | None
    three_against_three: Rate | None

    @classmethod
    def over(cls, people: Sequence[Agreement]) -> Self:
        return cls(
            len(people),
            tuple(np.mean([person.wins for person in people], axis=0).tolist()),
            Rate.over([person.same for person in people]),
            Rate.over([person.shortlisted for person in people]),
            Rate.over([person.three_against_three for person in people]),
        )
