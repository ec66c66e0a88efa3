"""The two regressions that a profile is fitted with."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from facegauge.arrays import Floats

_SOFTNESS = 0.008  # rounds off the corner of the quantile loss; in units of cosine distance


def logistic_regression(
    features: Floats,
    outcomes: Floats,
    weights: Floats,
    *,
    ridge: float = 1e-8,
    offset: Floats | float = 0.0,
    noise: float = 1e-12,
) -> Floats:
    """Minimises the weighted log loss plus `ridge / 2` times the squared coefficients.

    `offset` is added to every case's log-odds, for correcting an earlier fit. `noise` is the share
    of outcomes that are taken to be wrongly labelled, which would otherwise flatten the curve.
    """

    signs = 2 * outcomes - 1

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        given_to_truth = expit(signs * (features @ coefficients + offset))
        likelihood = noise + (1 - 2 * noise) * given_to_truth
        pull = (1 - 2 * noise) * given_to_truth * (1 - given_to_truth) / likelihood
        fit = -weights @ np.log(likelihood)
        slope = -(weights * signs * pull) @ features + ridge * coefficients
        return float(fit + ridge / 2 * coefficients @ coefficients), slope

    start = np.zeros(features.shape[1])
    return np.asarray(minimize(loss, start, jac=True, method="BFGS", tol=1e-7).x)


def quantile_regression(
    features: Floats, values: Floats, weights: Floats, share: float, *, positive: bool = False
) -> Floats:
    """Coefficients that put this share of the values below their prediction, everywhere.

    With `positive`, none is negative. Koenker and Bassett, "Regression quantiles", 1978.
    """
    weights = weights / weights.sum() / min(share, 1 - share)

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        above = (values - features @ coefficients) / _SOFTNESS
        fit = _SOFTNESS * weights @ (share * above + np.logaddexp(0, -above))
        return float(fit), (weights * (expit(-above) - share)) @ features

    start = np.zeros(features.shape[1])
    bounds = [(0 if positive else None, None)] * len(start)
    return np.asarray(minimize(loss, start, jac=True, bounds=bounds, tol=1e-12).x)
