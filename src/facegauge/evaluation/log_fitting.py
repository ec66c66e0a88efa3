"""Fits a profile to logged distances, which show single comparisons but no galleries."""

import math

from facegauge.arrays import Floats
from facegauge.evaluation import band_fitting, tail
from facegauge.evaluation.band_fitting import TYPICAL_GALLERY, bands_of, with_bands
from facegauge.evaluation.distance_log import DistanceLog, own_by_person
from facegauge.evaluation.odds import fit_pair_odds
from facegauge.evaluation.own_distances import summarise_own_distances
from facegauge.evaluation.pairs import Pairs
from facegauge.matching.forecast import measurable_gallery
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import MeasuredBands, Profile
from facegauge.matching.schema import follow


def equivalent_people(log: DistanceLog) -> int:
    """How many people would form as many couples as the log compares."""
    return int((1 + math.sqrt(1 + 8 * log.couples)) / 2)


def fit_log(log: DistanceLog, pairs: Pairs, base: Profile) -> Profile:
    """A measured base's threshold is only ever tightened: a log says nothing of who was in it."""
    others, own = log.distance[~log.same], own_by_person(log)
    curve = tail.as_curve(tail.cautious_tail(others, equivalent_people(log)))
    if isinstance(base.bands, MeasuredBands):
        seen = math.log10(1 / log.couples)  # further out, our curve is only caution
        theirs = base.bands.false_matches
        excess = max([0.0, *(follow(theirs, x) - y for x, y in curve if x >= seen + 1)])
        lowered = tuple((x, tail.rounded(y - excess)) for x, y in theirs)
        profile = with_bands(base, false_matches=lowered) if excess else base
    else:
        reach = measurable_gallery(log.couples)
        bands = band_fitting.first_bands(curve, tail.rounded(float(others.mean())), reach)
        odds = fit_pair_odds(bands.odds, pairs, ridge=0.05 / len(own))
        if log.names is None:
            # It may show only two people. Keeping half of any gap in reserve costs no logged match.
            furthest = float(log.distance[log.same].max())
            curve = tuple((x, tail.rounded(min(y, (y + furthest) / 2))) for x, y in curve)
        profile = base.model_copy(update={"bands": bands})
        profile = with_bands(profile, odds=odds, false_matches=curve)
    return _with_own(profile, base, own)


def _with_own(profile: Profile, base: Profile, own: list[Floats]) -> Profile:
    typical = min(max(bands_of(profile).measured_people, 1), TYPICAL_GALLERY)
    threshold = Matcher(profile=profile, people=typical).threshold
    profile = band_fitting.with_gauge(profile, base, own, threshold)
    profile = band_fitting.with_stranger_distance(profile, own)
    # The log already shows the app's own number of photos, so it stands for any number.
    return profile.model_copy(update={"own_distances": (summarise_own_distances(own, 1),)})
