"""How well probabilities agree with what happened."""

import math
from dataclasses import dataclass

import numpy as np

from facegauge.arrays import Bools, Floats, Ints


@dataclass(frozen=True, slots=True)
class Bin:
    """The comparisons that were given about the same score.

    Attributes:
        stated: Their mean score.
        observed: The share of them that were right.
        share: Their share of all comparisons, by weight.
        count: How many they are.
    """

    stated: float
    observed: float
    share: float
    count: int

    @property
    def gap(self) -> float:
        return abs(self.stated - self.observed)


def reliability(probability: Floats, right: Bools, weights: Floats, bins: int = 10) -> list[Bin]:
    """The equal-width bins that hold anything, from the lowest score up."""
    which = _bin_of(probability, bins)
    weight, stated, observed = (np.bincount(which, weights * x) for x in (1, probability, right))
    columns = (stated, observed, weight, np.bincount(which))
    total = float(weight.sum())
    return [
        Bin(said / part, seen / part, part / total, count)
        for said, seen, part, count in zip(*(each.tolist() for each in columns), strict=True)
        if count
    ]


def calibration_error(probability: Floats, right: Bools, weights: Floats, bins: int = 10) -> float:
    """The mean gap between stated and observed frequency, over equal-width bins.

    Naeini, Cooper and Hauskrecht, "Obtaining well calibrated probabilities", AAAI 2015.
    """
    gaps = np.bincount(_bin_of(probability, bins), weights * (probability - right), bins)
    return float(np.abs(gaps).sum() / weights.sum())


def log_loss(probability: Floats, right: Bools, weights: Floats) -> float:
    """In nats; lower is better."""
    given_to_truth = np.clip(np.where(right, probability, 1 - probability), 1e-15, 1)
    return float(np.average(-np.log(given_to_truth), weights=weights))


def balanced(same: Bools, weights: Floats) -> Floats:
    """Weights under which each of the two kinds of pair makes up half."""
    own = weights @ same
    halves: Floats = weights * np.where(same, 0.5 / own, 0.5 / (weights.sum() - own))
    return halves


def cllr(probability: Floats, same: Bools, weights: Floats) -> float:
    """The log loss in bits at even odds: 0 is perfect, and 1 is no better than a shrug.

    Brümmer and du Preez, "Application-independent evaluation of speaker detection", 2006.
    """
    return log_loss(probability, same, balanced(same, weights)) / math.log(2)


def least_cllr(distances: Floats, same: Bools, weights: Floats) -> float:
    """The Cllr of the best mapping from these distances to probabilities, with hindsight."""
    from scipy.optimize import isotonic_regression

    step = np.unique(distances, return_inverse=True)[1]
    even = balanced(same, weights)
    weight = np.bincount(step, even)
    shares = np.bincount(step, even * same) / weight
    best = isotonic_regression(shares, weights=weight, increasing=False).x
    return cllr(best[step], same, weights)


def _bin_of(probability: Floats, bins: int) -> Ints:
    which: Ints = np.minimum((probability * bins).astype(int), bins - 1)
    return which
