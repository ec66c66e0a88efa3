"""Fits a profile: the shipped one to many kinds of home, or a user's to their own faces."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from facegauge.evaluation import tail
from facegauge.evaluation.band_fitting import (
    TYPICAL_GALLERY,
    bands_of,
    first_bands,
    with_bands,
    with_gauge,
    with_stranger_distance,
)
from facegauge.evaluation.normalising import fit_normalisation, pair_features
from facegauge.evaluation.odds import fit_odds
from facegauge.evaluation.own_distances import measure_own_distances
from facegauge.evaluation.population import Cohort, Population
from facegauge.evaluation.tail import rounded
from facegauge.evaluation.trials import Trial, draw_trials, gallery_sizes, photo_counts
from facegauge.matching.matcher import STRANGER_RATE, Comparisons, Matcher
from facegauge.matching.profile import MeasuredBands, Profile
from facegauge.matching.schema import follow

OWN_TAIL_FROM = 30  # people; fewer may tighten a measured profile's threshold, but not loosen it
_SEEN_RATE = 0.8 * STRANGER_RATE  # nearly all of it: one couple of look-alikes proves little
_PROBES = 8000  # strangers, for each cohort, size of gallery and number of photos


class Fitter:
    """Fits as much of a profile as the faces support, and takes the rest from `base`.

    The first home of the first cohort gives the shape of strangers' distances, and the gauge.
    Several cohorts also give a normalisation, and `families` the curve for relatives.
    """

    def __init__(
        self,
        cohorts: Sequence[Cohort],
        base: Profile,
        rng: np.random.Generator,
        *,
        families: tuple[Population, Population] | None = None,
    ) -> None:
        self._cohorts, self._rng = cohorts, rng
        self._measured: dict[str, object] = {}  # fields of the bands that no single home can give
        if len(cohorts) > 1:
            model, self._measured["stranger_distance"] = fit_normalisation(cohorts, base.space, rng)
            base = base.model_copy(update={"normalisation": model})
            self._measured["mixed_false_matches"] = tail.mixed_curve(cohorts, base.space, rng)
        if families:
            self._measured["relatives"] = tail.relatives_curve(*families, base.space)
        self._base, main = base, cohorts[0].homes[0]
        self._main = main.where(~main.probe_only)
        own = list(_own_pairs(self._main, base))
        self._own = [each.distances for each in own]
        # The normalisation measures its own stranger distance; one home can only move it out.
        self._unexplained = [each.distances - each.spreads for each in own] * (len(cohorts) == 1)
        self._largest = gallery_sizes(main.people, cohorts[0].most_people)[-1]

    def fit(self, *, lean: bool | None = None) -> tuple[Profile, bool]:
        """The profile, and whether it leans on the base's threshold; None lets the faces decide."""
        base = self._base
        if isinstance(base.bands, MeasuredBands):  # new odds must not lift the limit of the old
            even = base.bands.odds.even
            curve = [
                (x, min(y, even(_people_at(x))) if x <= -2 else y)
                for x, y in base.bands.false_matches
            ]
            base = with_bands(base, false_matches=tuple(curve))
        if not isinstance(base.bands, MeasuredBands):
            lean = False
        elif base.bands.relatives or (lean is None and self._main.people < OWN_TAIL_FROM):
            lean = True  # one home, however large, says nothing of children or relatives
        start = base if lean else self._afresh()
        trials = self._draw(start)
        profile = self._tightened(start, trials)
        if lean is None:  # keep the base's threshold unless these people justify a looser one
            leaning = self._tightened(base, trials)
            own, theirs = (bands_of(each).false_matches for each in (profile, leaning))
            largest = math.log10(STRANGER_RATE / self._largest)
            if lean := follow(own, largest) <= follow(theirs, largest):
                profile = leaning
        if self._own:
            profile = self._with_gauge(self._with_odds(profile, trials), trials[0])
            recorded = measure_own_distances(self._main, Matcher(profile=profile).space)
            profile = profile.model_copy(update={"own_distances": recorded})
        return with_stranger_distance(profile, self._unexplained), bool(lean)

    def _draw(self, profile: Profile) -> list[list[list[Trial]]]:
        """For each cohort, the trials of each size of gallery and number of photos."""
        matcher, drawn = Matcher(profile=profile), []
        for cohort in self._cohorts:
            groups: dict[tuple[int, bool], list[Trial]] = {}
            homes: Counter[tuple[int, bool]] = Counter()
            for home in cohort.homes:
                for people in gallery_sizes(
                    int(np.count_nonzero(home.enrollable)), cohort.most_people
                ):
                    for photos in photo_counts(home):
                        size = {"people": people, "photos": photos}
                        probes = _PROBES // len(cohort.homes)
                        trials = draw_trials(home, matcher, self._rng, **size, probes=probes)
                        groups.setdefault((people, photos > 1), []).extend(trials)
                        homes[people, photos > 1] += 1
            # A size that only a few of the cohort's homes reach would be mostly noise.
            usual = (key for key in sorted(groups) if 4 * homes[key] >= len(cohort.homes))
            drawn.append([groups[key] for key in usual])
        return drawn

    def _afresh(self) -> Profile:
        """A threshold from these people alone, and a first guess at everything else."""
        curve, spacing = tail.measure_strangers(self._main, self._base.space, self._rng)
        bands = first_bands(curve, spacing, self._largest)
        measured = dict(self._measured)
        if len(self._cohorts) > 1:  # the normalisation already allows for homes as crowded as these
            spacings = [_spacing(cohort, self._base) for cohort in self._cohorts]
            measured["spacing"] = rounded(float(np.mean(spacings)))
        return self._base.model_copy(update={"bands": bands.model_copy(update=measured)})

    def _tightened(self, profile: Profile, trials: list[list[list[Trial]]]) -> Profile:
        """Lowers the threshold until these very strangers keep the rate, at every size."""
        bands = bands_of(profile)
        curve = bands.false_matches
        for number, groups in enumerate(trials):
            for group in groups:
                judged = _judged_by(profile, group)
                near = np.concatenate([t.distance[t.stranger] + t.matcher.margin for t in judged])
                limit = float(np.quantile(near, _SEEN_RATE, method="lower")) - 0.002 * bands.spacing
                place = round(math.log10(STRANGER_RATE / group[0].matcher.people), 3)
                if (excess := follow(curve, place) - limit) > 0:
                    # The main cohort speaks for larger galleries too; the others only for theirs.
                    lowered = {
                        x: y if x > place else rounded(min(y, limit) if number else y - excess)
                        for x, y in (*curve, (place, limit + excess))
                    }
                    curve = tuple(sorted(lowered.items()))
        return with_bands(profile, false_matches=curve)

    def _with_odds(self, profile: Profile, trials: list[list[list[Trial]]]) -> Profile:
        """Each cohort counts by its weight, and within it each size of gallery counts equally."""
        weighted = [
            (trial, cohort.weight / len(groups) / len(group))
            for cohort, groups in zip(self._cohorts, trials, strict=True)
            for group in groups
            for trial in _judged_by(profile, group)
        ]
        evidence = sum(min(len(pairs), 5) for pairs in self._own)
        typical = None
        if len(self._cohorts) > 1:
            ordinary = (trial for group in trials[0] for trial in group)
            missed = [pair_features(*t.traits)[t.right & ~t.named] for t in ordinary]
            typical = np.concatenate(missed).mean(axis=0)  # the probability matters most for these
        return fit_odds(profile, weighted, ridge=0.05 / evidence, typical=typical)

    def _with_gauge(self, profile: Profile, groups: list[list[Trial]]) -> Profile:
        typical = [group for group in groups if group[0].matcher.people <= TYPICAL_GALLERY][-1]
        threshold = float(np.mean([t.matcher.threshold for t in _judged_by(profile, typical)]))
        return with_gauge(profile, self._base, self._own, threshold)


def _own_pairs(population: Population, profile: Profile, most: int = 20) -> Iterator[Comparisons]:
    """Per person with several photos, every pair of them as `verify` would compare it."""
    matcher = Matcher(profile=profile)
    points = population.points(matcher.space)
    for own in (points[rows[:most]] for rows in population.rows if len(rows) > 1):
        pairs = np.triu_indices(len(own), 1)
        yield Comparisons(*(each[pairs] for each in matcher.compare(own, own)))


def _people_at(place: float) -> float:
    """The size of gallery that reads this place on a curve, at the default stranger rate."""
    return STRANGER_RATE / math.pow(10, place)


def _spacing(cohort: Cohort, profile: Profile) -> float:
    space = profile.space
    spacings = [space.spacing(home.templates(space, home.rows)) or 0 for home in cohort.homes]
    return float(np.mean(spacings))


def _judged_by(profile: Profile, trials: list[Trial]) -> list[Trial]:
    return [replace(each, matcher=replace(each.matcher, profile=profile)) for each in trials]
