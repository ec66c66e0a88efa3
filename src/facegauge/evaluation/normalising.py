"""Fits a profile's normalisation. It takes many homes, since it learns how they differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from facegauge.arrays import Bools, Floats, unit
from facegauge.evaluation.population import Cohort, Population
from facegauge.evaluation.regression import quantile_regression
from facegauge.evaluation.trials import draw_gallery, photo_counts
from facegauge.matching.normalisation import (
    AVERAGING,
    DRIFT,
    NO_WEIGHTS,
    TRAITS,
    WEAKNESS,
    Normalisation,
    PairWeights,
    QuadraticForm,
)
from facegauge.matching.space import EmbeddingSpace

_DIRECTIONS, _RIDGE = 16, 0.0002  # of each trait's quadratic form
_PERSONAL = 0.49  # a cosine at which a direction could pass for someone
_NEAR_SHARE = 0.003  # of strangers' comparisons: the tail whose place `scale` predicts
_FAR_SHARE = 0.005  # of one person's comparisons, beyond `stranger_distance` plus `spread`
# The spread is fitted on few children and on simulated cameras, so new ones get some room. More
# photos help less in a poor picture than on average, so only part of their gain is taken.
_SPREAD_ROOM, _AVERAGING_TRUST = 1.15, 0.35
_SOFTENING = 3.0  # the odds fall about half as steeply at a spread of 0.3
_PLAIN_SHARE = 0.75  # of ordinary adults, for whom each fitted trait is 0
_WEAK_SHARE = 0.1  # of good photos, whose magnitude is not full
_MOST_PHOTOS, _PAIRS = 1500, 40_000  # that are used of a home, and of a cohort


class _Sample(NamedTuple):
    features: Floats  # for each pair: 1, the lesser of each trait, and the greater of each
    distances: Floats
    weights: Floats


def fit_normalisation(
    cohorts: Sequence[Cohort], space: EmbeddingSpace, rng: np.random.Generator
) -> tuple[Normalisation, float]:
    """The normalisation and its `stranger_distance`. The first cohort is of ordinary adults."""
    crowding, variability, drift = _fit_traits(cohorts, space, rng)
    model = Normalisation(
        crowding=crowding,
        variability=variability,
        drift=drift,
        full_magnitude=round(float(np.quantile(cohorts[0].homes[0].magnitude, _WEAK_SHARE)), 2),
        scale=NO_WEIGHTS,
        spread=NO_WEIGHTS,
        shift=NO_WEIGHTS,
        softening=_SOFTENING,
    )
    strangers = [_pairs(c, replace(space, normalisation=model), rng, same=False) for c in cohorts]
    features, distances, weights = map(np.concatenate, zip(*strangers, strict=True))
    # A distance must be the same for a photo, for its bare embedding, and either way round.
    # Drift tells of the person themselves, and not of strangers.
    features[:, 1:] *= without(WEAKNESS) * without(AVERAGING) * without(DRIFT)
    near = quantile_regression(features, distances, weights, _NEAR_SHARE)
    model = model.model_copy(update={"scale": pair_weights(near[1:] / near[0])})
    own = [_pairs(c, replace(space, normalisation=model), rng, same=True) for c in cohorts]
    limit, spread = _fit_far(own)
    return model.model_copy(update={"spread": pair_weights(spread)}), limit


def _fit_traits(
    cohorts: Sequence[Cohort], space: EmbeddingSpace, rng: np.random.Generator
) -> Iterator[QuadraticForm]:
    """Crowding, variability and drift, each learnt from what faces show in their own home."""
    embeddings, targets, weights = [], [], []
    for cohort in cohorts:
        homes = [_thinned(home, rng) for home in cohort.homes]
        count = sum(len(home.person) for home in homes)
        embeddings += [home.embeddings for home in homes]
        crowding, variability = np.concatenate([_observed_traits(h, space) for h in homes]).T
        variability[:] = np.nan if cohort.drift else variability  # it would only repeat the drift
        targets.append(np.column_stack([crowding, variability, np.full(count, cohort.drift)]))
        weights.append(np.full(count, cohort.weight / count))
    assert space.centre is not None
    directions, weight = unit(np.concatenate(embeddings) - space.centre), np.concatenate(weights)
    usual, everyone = directions[: len(weights[0])], [h for each in cohorts for h in each.homes]
    for target in np.concatenate(targets).T:
        seen = np.isfinite(target)
        share = weight[seen] / weight[seen].sum()
        standard = target[seen] - share @ target[seen]
        standard /= np.sqrt(share @ standard**2)
        # Along these axes, a face's squared projection says most about the target.
        strengths, axes = np.linalg.eigh((directions[seen].T * share * standard) @ directions[seen])
        axes = axes.T[np.argsort(-np.abs(strengths))].round(4)
        axes = axes[~_are_personal(axes, everyone, space)][:_DIRECTIONS]
        yield _fit_form(directions[seen], standard, share, axes, usual)


def _are_personal(axes: Floats, homes: Sequence[Population], space: EmbeddingSpace) -> Bools:
    """Whether each axis is one person's face rather than a kind of face. No profile holds those."""
    assert space.centre is not None
    personal = np.zeros(len(axes), bool)
    posing = [space.points(space.prepare(sign * axes + space.centre)) for sign in (1, -1)]
    for home in homes:
        templates = home.templates(space, home.rows)
        likeness = np.maximum(*(each @ templates.T for each in posing))
        personal |= likeness.max(axis=1) > np.maximum(_PERSONAL, 2 * np.median(likeness, axis=1))
    return personal


def _observed_traits(home: Population, space: EmbeddingSpace) -> Floats:
    """For each photo: how near strangers come, and how far its person's other photos lie."""
    points = home.points(space)
    similarity, same = points @ points.T, home.person[:, None] == home.person
    compared = ~(home.probe_only[:, None] & home.probe_only) & ~np.eye(len(points), dtype=bool)
    # The cube lets the nearest strangers count most. Two cameras say nothing of either's crowding.
    alike = ~same & (home.probe_only[:, None] == home.probe_only) & ~home.enrol_only.any()
    with np.errstate(invalid="ignore"):
        crowding = np.cbrt((similarity.clip(0) ** 3 * alike).sum(axis=1) / alike.sum(axis=1))
        own = same & compared & ~home.enrol_only[:, None]
        return np.column_stack([crowding, ((1 - similarity) * own).sum(axis=1) / own.sum(axis=1)])


def _fit_form(
    directions: Floats, target: Floats, weights: Floats, axes: Floats, usual: Floats
) -> QuadraticForm:
    """A ridge regression, shifted so that most of the `usual` faces read 0."""

    def features_of(rows: Floats) -> Floats:
        return np.column_stack([np.ones(len(rows)), rows, 5 * (rows @ axes.T) ** 2])

    features = features_of(directions)
    gram = (features.T * weights) @ features + _RIDGE * np.eye(features.shape[1])
    fitted = np.linalg.solve(gram, (features.T * weights) @ target).round(3)
    linear, squares = np.split(fitted[1:], [directions.shape[1]])
    return QuadraticForm(
        constant=round(
            float(fitted[0] - np.quantile(features_of(usual) @ fitted, _PLAIN_SHARE)), 3
        ),
        linear=linear.tolist(),
        directions=axes.tolist(),
        squares=(5 * squares).round(3).tolist(),
    )


def _fit_far(samples: list[_Sample]) -> tuple[float, Floats]:
    """A limit that few of one person's pairs exceed, and the weights of its spread.

    Ordinary adults with one photo set the limit. Averaging can only bring it in, and any other
    trait only move it out, so that a difficult cohort costs ordinary faces nothing.
    """
    signs = 2 * without(AVERAGING) - 1
    features, distances, _ = samples[0]
    # The last few distances are wrong labels, so the limit comes from a normal tail instead.
    middle, high = np.quantile(distances[features[:, 1:] @ (signs < 0) < 1e-4], (0.5, 0.9))
    limit = float(middle + (high - middle) * ndtri(1 - _FAR_SHARE) / ndtri(0.9))
    features, distances, weights = map(np.concatenate, zip(*samples, strict=True))
    spread = quantile_regression(
        features[:, 1:] * signs, distances - limit, weights, 1 - _FAR_SHARE, positive=True
    )
    return round(limit, 4), spread * np.where(signs < 0, -_AVERAGING_TRUST, _SPREAD_ROOM)


def _pairs(
    cohort: Cohort, space: EmbeddingSpace, rng: np.random.Generator, *, same: bool
) -> _Sample:
    """Probes against templates of their own home: of their own person, or of others."""
    found = []
    for home in (_thinned(each, rng) for each in cohort.homes):
        points = home.points(space)
        for photos in photo_counts(home) * (1 + 300 // len(points) if same else 1):
            chosen, enrolled = draw_gallery(home, rng, people=home.people, photos=photos)
            templates = home.templates(space, enrolled)
            wanted = ((home.person[:, None] == chosen) == same) & ~home.enrol_only[:, None]
            if same:
                wanted[np.concatenate(enrolled)] = False
                wanted[~home.conclusive] = False
            a, b = rng.permutation(np.argwhere(wanted))[: _PAIRS // len(cohort.homes)].T
            first, second = space.traits(points)[a], space.traits(templates)[b]
            features = (np.ones(len(a)), pair_features(first, second))
            found.append((np.column_stack(features), space.distances(points, templates)[a, b]))
    rows, distances = map(np.concatenate, zip(*found, strict=True))
    return _Sample(rows, distances, np.full(len(rows), cohort.weight / max(1, len(rows))))


def _thinned(home: Population, rng: np.random.Generator) -> Population:
    """Some of its people, so that comparing every photo with every other stays cheap."""
    order = rng.permutation(home.people)
    order = order[np.argsort(home.photos[order] < 2, kind="stable")]
    return home.only(order[np.cumsum(home.photos[order]) <= _MOST_PHOTOS])


def pair_features(first: Floats, second: Floats) -> Floats:
    """For rows of traits, what `PairWeights` multiply: each lesser value, then each greater."""
    return np.hstack([np.minimum(first, second), np.maximum(first, second)])


def without(trait: int) -> Floats:
    """A factor for `pair_features` that blanks one trait, so that its weights stay 0."""
    return np.tile(np.arange(len(TRAITS)) != trait, 2).astype(float)


def pair_weights(coefficients: Floats, constant: float = 0.0) -> PairWeights:
    lesser, greater = coefficients.round(4).reshape(2, -1).tolist()
    return PairWeights(constant=round(constant, 4), lesser=tuple(lesser), greater=tuple(greater))
