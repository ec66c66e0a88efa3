"""Misses against false matches at every threshold: what distances can do under any profile."""

from dataclasses import dataclass

import numpy as np

from facegauge.arrays import Bools, Floats, Ints


@dataclass(frozen=True, slots=True, eq=False)
class RocCurve:
    """Both error rates as the threshold rises, from one that matches nothing."""

    thresholds: Floats
    false_matches: Floats
    misses: Floats

    @classmethod
    def of(cls, distances: Floats, same: Bools, weights: Floats) -> "RocCurve":
        """From pairs in order of distance."""
        steps = np.append(distances[1:] > distances[:-1], True)
        own, others = np.cumsum(weights * same)[steps], np.cumsum(weights * ~same)[steps]
        return cls(
            np.append(0.0, distances[steps]),
            np.append(0.0, others / others[-1]),
            np.append(1.0, 1 - own / own[-1]),
        )

    @property
    def equal_error(self) -> float:
        """The rate at which the two errors are equally common."""
        return float(np.interp(0, self.false_matches - self.misses, self.misses))

    @property
    def equal_error_threshold(self) -> float:
        return float(np.interp(0, self.false_matches - self.misses, self.thresholds))

    @property
    def auc(self) -> float:
        """How often a pair of one person is nearer than a pair of strangers."""
        return float(1 - np.trapezoid(self.misses, self.false_matches))

    def step_at(self, false_match_rate: float) -> int:
        """The loosest threshold that keeps within this rate, as an index."""
        return int(np.searchsorted(self.false_matches, false_match_rate, "right")) - 1


@dataclass(frozen=True, slots=True)
class FoldAccuracy:
    """Accuracy by LFW's protocol: each fold is judged at the threshold that does best on the
    others.

    Attributes:
        accuracy: The mean over the folds, from 0 to 1.
        standard_error: The standard error of that mean.
        folds: The accuracy of each fold.
        pairs: How many pairs were listed.
        without_face: How many of them lack a face, and so count as two people.
    """

    accuracy: float
    standard_error: float
    folds: tuple[float, ...]
    pairs: int
    without_face: int

    def __str__(self) -> str:
        return f"{self.accuracy:.2%} ± {self.standard_error:.2%}"


def fold_accuracy(distances: Floats, same: Bools, fold: Ints) -> FoldAccuracy:
    """A pair that could not be compared has an infinite distance."""
    accuracies = []
    for held in np.unique(fold):
        threshold = _most_accurate(distances[fold != held], same[fold != held])
        accuracies.append(float(np.mean(((distances <= threshold) == same)[fold == held])))
    error = float(np.std(accuracies, ddof=1) / np.sqrt(len(accuracies)))
    lacking = int(np.isinf(distances).sum())
    return FoldAccuracy(float(np.mean(accuracies)), error, tuple(accuracies), len(same), lacking)


def _most_accurate(distances: Floats, same: Bools) -> float:
    found = np.isfinite(distances)
    if not found.any():
        return 0.0
    steps, step = np.unique(distances[found], return_inverse=True)
    gains = np.cumsum(np.bincount(step, np.where(same[found], 1, -1)))
    ties = np.flatnonzero(gains == gains.max())
    best = ties[len(ties) // 2]
    return float(steps[best : best + 2].mean())
