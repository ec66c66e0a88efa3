"""Fits a profile: the shipped one to many kinds of home, or a user's to their own faces."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facegauge.arrays import Floats
from facegauge.evaluation import tail
from facegauge.evaluation.normalising import fit_normalisation, pair_features
from facegauge.evaluation.odds import fit_odds
from facegauge.evaluation.population import Cohort, Population
from facegauge.evaluation.tail import rounded
from facegauge.evaluation.trials import Trial, draw_trials, gallery_sizes, photo_counts
from facegauge.matching.matcher import STRANGER_RATE, Matcher
from facegauge.matching.profile import EnrolmentLimits, MeasuredBands, Odds, Profile
from facegauge.matching.schema import follow

OWN_TAIL_FROM = 30  # people; fewer may tighten a measured profile's threshold, but not loosen it
_TYPICAL_GALLERY = 50  # people at most, for setting the gauge
# Green as a share of the threshold. Photos of one sitting lie closer than later ones will, and a
# near miss should always show yellow.
_LEAST_GREEN, _MOST_GREEN = 0.6, 0.9
_SPACING_WEIGHT = 6.0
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
        self._own = _own_distances(self._main, base)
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
            base = _with_bands(base, false_matches=tuple(curve))
        if not isinstance(base.bands, MeasuredBands):
            lean = False
        elif base.bands.relatives or (lean is None and self._main.people < OWN_TAIL_FROM):
            lean = True  # one home, however large, says nothing of children or relatives
        start = base if lean else self._afresh()
        trials = self._draw(start)
        profile = self._tightened(start, trials)
        if lean is None:  # keep the base's threshold unless these people justify a looser one
            leaning = self._tightened(base, trials)
            own, theirs = (_bands(each).false_matches for each in (profile, leaning))
            largest = math.log10(STRANGER_RATE / self._largest)
            if lean := follow(own, largest) <= follow(theirs, largest):
                profile = leaning
        if self._own:
            profile = self._with_gauge(self._with_odds(profile, trials), trials[0])
        return self._with_stranger_distance(profile), bool(lean)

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
        decade = max(dict(curve)[-1.0] - dict(curve)[-2.0], 0.01 * spacing)
        slope = -4 / decade  # about what face models show, per tenfold fewer false matches
        odds = Odds(
            constant=-slope * dict(curve)[-2.0], distance=slope, log_people=-0.7, inverse_photos=0
        )
        guesses = {"strong": 0.3, "green": 0.8, "reject": 1.5, "stranger_distance": 0.01 * spacing}
        if len(self._cohorts) > 1:  # the normalisation already allows for homes as crowded as these
            spacing = rounded(float(np.mean([_spacing(c, self._base) for c in self._cohorts])))
        measured = {"false_matches": curve, "spacing": spacing, "measured_people": self._largest}
        fields = guesses | measured | {"spacing_weight": _SPACING_WEIGHT, "odds": odds}
        bands = MeasuredBands.model_validate(fields | self._measured)
        return self._base.model_copy(update={"bands": bands})

    def _tightened(self, profile: Profile, trials: list[list[list[Trial]]]) -> Profile:
        """Lowers the threshold until these very strangers keep the rate, at every size."""
        bands = _bands(profile)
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
        return _with_bands(profile, false_matches=curve)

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
        """Nine in ten pairs of one person read green, and a typical stranger reads 0.

        Green and the limits may widen for this camera, but never narrow below the base's.
        """
        base, own = self._base.bands, np.concatenate(self._own)
        least = base.green if isinstance(base, MeasuredBands) else _LEAST_GREEN

        def green_at(threshold: float) -> float:
            return min(max(float(np.quantile(own, 0.9)) / threshold, least), _MOST_GREEN)

        typical = [group for group in groups if group[0].matcher.people <= _TYPICAL_GALLERY][-1]
        threshold = float(np.mean([t.matcher.threshold for t in _judged_by(profile, typical)]))
        green = green_at(threshold)
        strong = min(float(np.quantile(own, 0.1)) / threshold, 0.8 * green)
        reject = max(_bands(profile).spacing / threshold, 1.1)
        shares = {"strong": strong, "green": green, "reject": reject}
        profile = _with_bands(profile, **{name: round(x, 3) for name, x in shares.items()})
        alone = Matcher(profile=profile).threshold
        return profile.model_copy(update={"limits": self._limits(green_at(alone) * alone, alone)})

    def _limits(self, green: float, threshold: float) -> EnrolmentLimits:
        """Healthy is green for one's own template and unnamed for anyone else's."""
        within = [p.mean() for p in self._own if len(p) >= 3] or [p.mean() for p in self._own]
        tight, loose = np.quantile(within, (0.01, 0.99)).clip(0.001 * threshold).tolist()
        room = 1 + 2 / math.sqrt(len(self._own))  # the extremes of a few are none among many
        if known := self._base.limits:
            tight, loose = min(tight / room, known.tight), max(loose, known.loose)
        else:
            tight, loose = tight / room, max(green, min(loose * room, max(loose, threshold)))
        values = {"own": green, "others": threshold, "gap": threshold - green}
        values |= {"tight": tight, "loose": loose}
        return EnrolmentLimits(**{name: rounded(value, 3) for name, value in values.items()})

    def _with_stranger_distance(self, profile: Profile) -> Profile:
        """It may move out for these faces, but never in: later photos will differ more."""
        bands = _bands(profile)
        least = bands.stranger_distance
        if not profile.normalisation:
            threshold = Matcher(profile=profile).threshold
            least = max(least, threshold + (bands.spacing - threshold) / 5)
        if self._own and len(self._cohorts) == 1:
            furthest = float(np.quantile(np.concatenate(self._own), 0.995))
            room = 0 if profile.normalisation else 1 / math.sqrt(len(self._own))
            least = max(least, furthest * (1 + room))
        return _with_bands(profile, stranger_distance=rounded(least))


def _own_distances(population: Population, profile: Profile, most: int = 20) -> list[Floats]:
    """Per person with several photos, the distance within every pair of them."""
    space = profile.space
    points = population.points(space)
    several = (points[rows[:most]] for rows in population.rows if len(rows) > 1)
    return [space.distances(own, own)[np.triu_indices(len(own), 1)] for own in several]


def _people_at(place: float) -> float:
    """The size of gallery that reads this place on a curve, at the default stranger rate."""
    return STRANGER_RATE / math.pow(10, place)


def _spacing(cohort: Cohort, profile: Profile) -> float:
    space = profile.space
    spacings = [space.spacing(home.templates(space, home.rows)) or 0 for home in cohort.homes]
    return float(np.mean(spacings))


def _judged_by(profile: Profile, trials: list[Trial]) -> list[Trial]:
    return [replace(each, matcher=replace(each.matcher, profile=profile)) for each in trials]


def _bands(profile: Profile) -> MeasuredBands:
    assert isinstance(profile.bands, MeasuredBands)
    return profile.bands


def _with_bands(profile: Profile, **changes: object) -> Profile:
    return profile.model_copy(update={"bands": profile.bands.model_copy(update=changes)})
