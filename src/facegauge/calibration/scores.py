"""How well probabilities agree with what happened."""

import numpy as np

from facegauge.arrays import Bools, Floats


def calibration_error(probability: Floats, right: Bools, weights: Floats, bins: int = 10) -> float:
    """The mean gap between stated and observed frequency, over equal-width bins.

    Naeini, Cooper and Hauskrecht, "Obtaining well calibrated probabilities", AAAI 2015.
    """
    which = np.minimum((probability * bins).astype(int), bins - 1)
    gaps = np.bincount(which, weights * (probability - right), bins)
    return float(np.abs(gaps).sum() / weights.sum())


def log_loss(probability: Floats, right: Bools, weights: Floats) -> float:
    """In nats; lower is better."""
    given_to_truth = np.clip(np.where(right, probability, 1 - probability), 1e-15, 1)
    return float(np.average(-np.log(given_to_truth), weights=weights))
