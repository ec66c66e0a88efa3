"""Fits the probability that the nearest person is right."""

from collections.abc import Sequence

import numpy as np

from facegauge.arrays import Floats
from facegauge.evaluation.normalising import pair_features, pair_weights, without
from facegauge.evaluation.pairs import Pairs
from facegauge.evaluation.regression import logistic_regression
from facegauge.evaluation.scores import balanced
from facegauge.evaluation.tail import rounded
from facegauge.evaluation.trials import Trial
from facegauge.matching.normalisation import AVERAGING
from facegauge.matching.profile import MeasuredBands, Odds, Profile

_WRONG_LABELS = 0.001


def fit_odds(
    profile: Profile,
    weighted: Sequence[tuple[Trial, float]],
    *,
    ridge: float,
    typical: Floats | None,
) -> Profile:
    """Moves the profile's odds toward the trials, at a cost for each squared change of log-odds.

    Given the `pair_features` of a `typical` pair, it also fits the normalisation's `shift`, which
    is 0 for that pair.
    """
    bands, model = profile.bands, profile.normalisation
    assert isinstance(bands, MeasuredBands)
    trials, names = [trial for trial, _ in weighted], list(Odds.model_fields)
    terms = (trial.matcher.odds_terms(trial.distance, trial.photos) for trial in trials)
    features = np.hstack([np.broadcast_arrays(*map(each.__getitem__, names)) for each in terms]).T
    start = np.array([getattr(bands.odds, name) for name in names])
    offset: Floats | float = 0.0
    if model:
        traits = [np.concatenate(side) for side in zip(*(t.traits for t in trials), strict=True)]
        softened = 1 / (1 + model.softening * model.spread(*traits).clip(0))
        offset = model.shift(*traits) * softened
        if typical is not None:
            # The odds have their own terms for the number of photos.
            pairs = (pair_features(*traits) - typical) * without(AVERAGING)
            features, start = np.hstack([features, pairs]), np.append(start, 0 * typical)
        features *= softened[:, None]
    weights = np.concatenate([trial.weights * weight for trial, weight in weighted])
    weights /= weights.sum()
    basis, right = _whitening(features, weights), np.concatenate([t.right for t in trials])
    fitted = start + basis @ logistic_regression(
        features @ basis,
        right * 1.0,
        weights,
        ridge=ridge,
        offset=offset + features @ start,
        noise=_WRONG_LABELS,
    )
    odds = {name: rounded(value, 6) for name, value in zip(names, fitted, strict=False)}
    if odds["distance"] + max(0, odds["distance_over_photos"]) >= 0:
        return profile
    if model and typical is not None:
        shift = fitted[len(names) :]
        model = model.model_copy(update={"shift": pair_weights(shift, -float(shift @ typical))})
    bands = bands.model_copy(update={"odds": Odds(**odds)})
    return profile.model_copy(update={"bands": bands, "normalisation": model})


def fit_pair_odds(start: Odds, pairs: Pairs, *, ridge: float) -> Odds:
    """The same from single comparisons. Each of N people enrolled then starts from odds of 1/N."""
    features = np.column_stack([np.ones(len(pairs.distance)), pairs.distance])
    first, weights = np.array([start.constant, start.distance]), balanced(pairs.same, pairs.weight)
    basis = _whitening(features, weights)
    change = basis @ logistic_regression(
        features @ basis,
        pairs.same * 1.0,
        weights,
        ridge=ridge,
        offset=features @ first,
        noise=_WRONG_LABELS,
    )
    constant, slope = (rounded(value, 6) for value in first + change)
    if slope >= 0:
        return start
    return Odds(constant=constant, distance=slope, log_people=-1, inverse_photos=0)


def _whitening(features: Floats, weights: Floats) -> Floats:
    """Directions in which a cost on changes of log-odds is a plain ridge, in any unit of distance.

    A term that never varied here, such as the photos enrolled, has none and stays as it was.
    """
    sizes = np.sqrt(weights @ features**2).clip(1e-12)
    variances, axes = np.linalg.eigh((features / sizes).T * weights @ (features / sizes))
    varied = variances > 1e-9
    basis: Floats = axes[:, varied] / np.sqrt(variances[varied]) / sizes[:, None]
    return basis
