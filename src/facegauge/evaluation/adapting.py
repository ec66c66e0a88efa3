"""Fits a profile to a user's faces, leaning on an existing one as far as the faces fall short."""

import math
from collections.abc import Sequence

import numpy as np

from facegauge.arrays import Floats
from facegauge.evaluation import fitting
from facegauge.evaluation.fitting import matcher_of, rounded, with_bands
from facegauge.evaluation.tail import measure_strangers
from facegauge.evaluation.trials import (
    Population,
    Trial,
    draw_trials,
    gallery_sizes,
    photo_counts,
)
from facegauge.matching.matcher import STRANGER_RATE, Matcher
from facegauge.matching.profile import EnrolmentLimits, MeasuredBands, Odds, Profile

OWN_TAIL_FROM = 30  # people; fewer may tighten a measured profile's threshold, but not loosen it
_TYPICAL_GALLERY = 50  # people at most, for setting the gauge
_LEAST_GREEN = 0.6  # of the threshold: photos of one sitting lie closer than later ones will
_ASSUMED_WEIGHT = 10.0
_SEEN_RATE = 0.8 * STRANGER_RATE  # nearly all of it: one couple of look-alikes proves little


class Fitter:
    """Draws galleries from some people once, and fits profiles to them.

    `base` gives the space and the names; its bands, if measured, can be leant on.
    """

    def __init__(self, population: Population, base: Profile, rng: np.random.Generator) -> None:
        self._base, self._rng, self._space = base, rng, base.space
        self._frontal = population.where(~population.side_view)
        self._own = fitting.own_distances(self._frontal, self._space)
        self._trials = [
            draw_trials(population, self._space, rng, people=size, photos=photos, probes=8000)
            for size in gallery_sizes(population.people)
            for photos in photo_counts(population)
        ]
        self._typical = [t for t in self._trials if t[0].people <= _TYPICAL_GALLERY][-1]

    def should_lean(self) -> bool:
        """Whether the base profile's threshold is all that these people can justify."""
        if not isinstance(self._base.bands, MeasuredBands):
            return False
        if self._frontal.people < OWN_TAIL_FROM:
            return True
        own, leaning = (self._threshold(self._tightened(p)) for p in (self._afresh(), self._base))
        return own < leaning

    def fit(self, *, lean: bool) -> Profile:
        profile = self._tightened(self._base if lean else self._afresh())
        if not self._own:
            return profile
        return self._with_odds(self._with_gauge(profile))

    def _threshold(self, profile: Profile) -> float:
        return float(np.mean([matcher_of(profile, t).threshold for t in self._typical]))

    def _afresh(self) -> Profile:
        """A threshold from these people alone, and a first guess at everything else."""
        table, spacing = measure_strangers(self._frontal, self._space, self._rng)
        decade = max(dict(table)[-1.0] - dict(table)[-2.0], 0.01 * spacing)
        slope = -4 / decade  # about what face models show, per tenfold fewer false matches
        constant = -slope * dict(table)[-2.5]
        bands = MeasuredBands(
            false_matches=table,
            spacing=spacing,
            assumed_crowding=0.0,  # these are the user's own people and camera
            assumed_weight=_ASSUMED_WEIGHT,
            caution=((0, 0), (1, 1)),
            measured_people=self._trials[-1][0].people,
            strong=0.3,
            green=0.8,
            reject=1.5,
            odds=Odds(constant=constant, distance=slope, log_people=-0.7, inverse_photos=0),
        )
        return self._base.model_copy(update={"bands": bands})

    def _tightened(self, profile: Profile) -> Profile:
        """Lowers the threshold until these very strangers keep the rate, at every size."""
        for trials in self._trials:
            room = [t.distance[t.stranger] - matcher_of(profile, t).threshold for t in trials]
            excess = -float(np.quantile(np.concatenate(room), _SEEN_RATE, method="lower"))
            if excess >= 0:
                table = _bands(profile).false_matches
                # The rows on either side of this size, and all those for larger galleries.
                reach = max(math.log10(STRANGER_RATE / trials[0].people), table[1][0]) + 0.5
                step = excess + 0.002 * _bands(profile).spacing
                rows = tuple((x, rounded(y - step) if x < reach else y) for x, y in table)
                profile = with_bands(profile, false_matches=rows)
        return profile

    def _with_gauge(self, profile: Profile) -> Profile:
        """Green and the limits may widen for this camera, but never narrow below the base's."""
        base = self._base
        least = base.bands.green if isinstance(base.bands, MeasuredBands) else _LEAST_GREEN
        alone = Matcher(profile=profile).threshold
        limits = fitting.fit_limits(self._own, alone, least_green=least)
        profile = fitting.with_gauge(
            profile, self._own, self._threshold(profile), least_green=least
        )
        return profile.model_copy(update={"limits": self._widened(limits)})

    def _widened(self, limits: EnrolmentLimits) -> EnrolmentLimits:
        """The extremes among a few people are no extremes among many."""
        room = 1 + 2 / math.sqrt(len(self._own))
        tight = rounded(limits.tight / room)
        loose = rounded(max(limits.own, min(limits.loose * room, max(limits.loose, limits.others))))
        if known := self._base.limits:
            tight, loose = min(tight, known.tight), max(limits.loose, known.loose)
        return limits.model_copy(update={"tight": tight, "loose": loose})

    def _with_odds(self, profile: Profile) -> Profile:
        trials = [trial for group in self._trials for trial in group]
        weights = [1 / len(group) for group in self._trials for _ in group]
        evidence = sum(min(len(pairs), 5) for pairs in self._own)
        odds = _adapted_odds(profile, trials, weights, ridge=0.05 / evidence)
        return with_bands(profile, odds=odds)


def _adapted_odds(
    profile: Profile, trials: Sequence[Trial], weights: Sequence[float], *, ridge: float
) -> Odds:
    """Moves the profile's odds toward the trials, at a cost for each squared change of log-odds."""
    start = _bands(profile).odds
    coefficients = np.array([getattr(start, name) for name in Odds.model_fields])
    features, right, weight = fitting.odds_cases(profile, trials, weights)
    # In these directions the cost is a plain ridge, whatever the unit of distance. A term that
    # never varied here, such as the photos enrolled, has none and stays as it was.
    sizes = np.sqrt(weight @ features**2).clip(1e-12)
    variances, axes = np.linalg.eigh((features / sizes).T * weight @ (features / sizes))
    varied = variances > 1e-9
    basis: Floats = axes[:, varied] / np.sqrt(variances[varied]) / sizes[:, None]
    change = fitting.logistic_regression(
        features @ basis, right, weight, ridge=ridge, offset=features @ coefficients
    )
    moved = (rounded(value, 6) for value in coefficients + basis @ change)
    odds = dict(zip(Odds.model_fields, moved, strict=True))
    return Odds(**odds) if odds["distance"] + max(0, odds["pair_distance"]) < 0 else start


def _bands(profile: Profile) -> MeasuredBands:
    assert isinstance(profile.bands, MeasuredBands)
    return profile.bands
