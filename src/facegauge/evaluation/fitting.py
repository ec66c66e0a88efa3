"""Fits the parts of a measured profile."""

from collections.abc import Sequence

import numpy as np

from facegauge.arrays import Floats
from facegauge.evaluation.trials import Population, Trial
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import EnrolmentLimits, MeasuredBands, Odds, Profile, Table
from facegauge.matching.space import EmbeddingSpace

_LEAST_FALSE_MATCHES = 50  # a quantile needs this many pairs beyond it
_MOST_GREEN = 0.9  # of the threshold, so that a near miss always shows yellow


def rounded(value: float, digits: int = 4) -> float:
    """To so many significant digits, as other models' distances come in any unit."""
    return float(f"{value:.{digits}g}")


def with_bands(profile: Profile, **changes: object) -> Profile:
    return profile.model_copy(update={"bands": profile.bands.model_copy(update=changes)})


def stranger_distances(
    population: Population,
    space: EmbeddingSpace,
    rng: np.random.Generator,
    *,
    most_people: int = 3000,
) -> Floats:
    """The distance within every pair of different people, from one photo each."""
    people = rng.permutation(population.people)[:most_people]
    points = space.points(population.embeddings[[rng.choice(population.rows[p]) for p in people]])
    return space.distances(points, points)[np.triu_indices(len(points), 1)]


def own_distances(
    population: Population, space: EmbeddingSpace, *, most_photos: int = 20
) -> list[Floats]:
    """Per person with several photos, the distance within every pair of them."""
    found = []
    for rows in population.rows:
        if len(rows) > 1:
            points = space.points(population.embeddings[rows[:most_photos]])
            found.append(space.distances(points, points)[np.triu_indices(len(points), 1)])
    return found


def false_match_table(distances: Floats) -> Table:
    """The lower tail of strangers' distances, in steps of half a decade.

    It ends where the pairs run out. Its last line runs on from there as an exponential tail,
    which is heavier, and so more cautious, than the near-Gaussian one that is measured.
    """
    deepest = min(-1.5, np.log10(_LEAST_FALSE_MATCHES / len(distances)))
    exponents = np.arange(-0.5, deepest - 1e-9, -0.5)[::-1]
    quantiles = np.quantile(distances, 10**exponents)
    return tuple((float(x), round(float(y), 4)) for x, y in zip(exponents, quantiles, strict=True))


def with_gauge(
    profile: Profile, own: list[Floats], threshold: float, *, least_green: float = 0.0
) -> Profile:
    """At this threshold, nine in ten pairs of one person read green, and a typical stranger 0."""
    assert isinstance(profile.bands, MeasuredBands)
    green = _green(own, threshold, least_green) / threshold
    strong = min(float(np.quantile(np.concatenate(own), 0.1)) / threshold, 0.8 * green)
    reject = max(profile.bands.spacing / threshold, 1.1)
    shares = {"strong": strong, "green": green, "reject": reject}
    return with_bands(profile, **{name: round(share, 3) for name, share in shares.items()})


def fit_limits(own: list[Floats], threshold: float, *, least_green: float = 0.0) -> EnrolmentLimits:
    """Healthy is green for one's own template and unnamed for anyone else's."""
    green = _green(own, threshold, least_green)
    within = [pairs.mean() for pairs in own if len(pairs) >= 3] or [pairs.mean() for pairs in own]
    tight, loose = np.quantile(within, (0.01, 0.99)).clip(0.001 * threshold).tolist()
    values = {"own": green, "others": threshold, "gap": threshold - green}
    values |= {"tight": tight, "loose": loose}
    return EnrolmentLimits(**{name: rounded(value, 3) for name, value in values.items()})


def _green(own: list[Floats], threshold: float, least: float) -> float:
    usual = float(np.quantile(np.concatenate(own), 0.9))
    return min(max(usual, least * threshold), _MOST_GREEN * threshold)


def matcher_of(profile: Profile, trial: Trial) -> Matcher:
    """The scale that a gallery like the trial's would use."""
    return Matcher(profile=profile, people=trial.people, spacing=trial.spacing)


def fit_odds(profile: Profile, trials: Sequence[Trial], weights: Sequence[float]) -> Odds:
    """Logistic regression of "the nearest is right", each trial counted by its weight."""
    fitted = logistic_regression(*odds_cases(profile, trials, weights))
    return Odds(**dict(zip(Odds.model_fields, fitted.round(4).tolist(), strict=True)))


def odds_cases(
    profile: Profile, trials: Sequence[Trial], weights: Sequence[float]
) -> tuple[Floats, Floats, Floats]:
    """Every probe's features, outcome and weight."""
    features = np.concatenate([odds_features(profile, trial) for trial in trials])
    right = np.concatenate([trial.right for trial in trials])
    weight = np.concatenate([t.weights * w for t, w in zip(trials, weights, strict=True)])
    return features, right.astype(float), weight / weight.sum()


def odds_features(profile: Profile, trial: Trial) -> Floats:
    """One row per probe, and one column per field of Odds."""
    terms = matcher_of(profile, trial).odds_terms(trial.distance, trial.photos)
    return np.column_stack(np.broadcast_arrays(*(terms[name] for name in Odds.model_fields)))


def logistic_regression(
    features: Floats,
    outcomes: Floats,
    weights: Floats,
    *,
    ridge: float = 1e-8,
    offset: Floats | float = 0.0,
) -> Floats:
    """Newton's method on the weighted log loss plus `ridge / 2` times the squared coefficients.

    `offset` is added to every case's log-odds, for correcting an earlier fit.
    """

    def loss(coefficients: Floats) -> float:
        log_odds = features @ coefficients + offset
        fit = weights @ (np.logaddexp(0, log_odds) - outcomes * log_odds)
        return float(fit + ridge / 2 * coefficients @ coefficients)

    coefficients = np.zeros(features.shape[1])
    penalty = ridge * np.eye(len(coefficients))
    for _ in range(50):
        predicted = np.exp(-np.logaddexp(0, -features @ coefficients - offset))
        gradient = features.T @ (weights * (predicted - outcomes)) + penalty @ coefficients
        curvature = (features.T * (weights * predicted * (1 - predicted))) @ features + penalty
        step, current = np.linalg.solve(curvature, gradient), loss(coefficients)
        while np.abs(step).max() > 1e-6 and loss(coefficients - step) > current:
            step /= 2  # far from the answer, a full step overshoots
        coefficients -= step
        if np.abs(step).max() <= 1e-6:
            break
    return coefficients
