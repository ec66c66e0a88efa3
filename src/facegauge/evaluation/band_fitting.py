"""The steps of a fit that need only distances, whether they come from faces or from a log."""

import math
from collections.abc import Sequence

import numpy as np

from facegauge.arrays import Floats
from facegauge.evaluation.tail import rounded
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import EnrolmentLimits, MeasuredBands, Odds, Profile
from facegauge.matching.schema import Rows

TYPICAL_GALLERY = 50  # people at most, for setting the gauge
# Green as a share of the threshold. Photos of one sitting lie closer than later ones will, and a
# near miss should always show yellow.
_LEAST_GREEN, _MOST_GREEN = 0.6, 0.9
_SPACING_WEIGHT = 6.0


def first_bands(curve: Rows, spacing: float, measured_people: int) -> MeasuredBands:
    """A threshold from the strangers' curve, and a first guess at everything else."""
    decade = max(dict(curve)[-1.0] - dict(curve)[-2.0], 0.01 * spacing)
    slope = -4 / decade  # about what face models show, per tenfold fewer false matches
    constant = -slope * dict(curve)[-2.0]
    return MeasuredBands(
        false_matches=curve,
        stranger_distance=0.01 * spacing,
        spacing=spacing,
        spacing_weight=_SPACING_WEIGHT,
        measured_people=measured_people,
        strong=0.3,
        green=0.8,
        reject=1.5,
        odds=Odds(constant=constant, distance=slope, log_people=-0.7, inverse_photos=0),
    )


def with_gauge(profile: Profile, base: Profile, own: list[Floats], threshold: float) -> Profile:
    """At this threshold, nine in ten of each person's `own` distances read green.

    A typical stranger reads 0. Green and the limits may widen for this camera, but never narrow
    below the base's.
    """
    everyone = np.concatenate(own)
    least = base.bands.green if isinstance(base.bands, MeasuredBands) else _LEAST_GREEN

    def green_at(threshold: float) -> float:
        return min(max(float(np.quantile(everyone, 0.9)) / threshold, least), _MOST_GREEN)

    green = green_at(threshold)
    strong = min(float(np.quantile(everyone, 0.1)) / threshold, 0.8 * green)
    reject = max(bands_of(profile).spacing / threshold, 1.1)
    shares = {"strong": strong, "green": green, "reject": reject}
    profile = with_bands(profile, **{name: round(x, 3) for name, x in shares.items()})
    alone = Matcher(profile=profile).threshold
    limits = _limits(own, base.limits, green_at(alone) * alone, alone)
    return profile.model_copy(update={"limits": limits})


def _limits(
    own: list[Floats], known: EnrolmentLimits | None, green: float, threshold: float
) -> EnrolmentLimits:
    """Healthy is green for one's own template and unnamed for anyone else's."""
    within = [p.mean() for p in own if len(p) >= 3] or [p.mean() for p in own]
    tight, loose = np.quantile(within, (0.01, 0.99)).clip(0.001 * threshold).tolist()
    room = 1 + 2 / math.sqrt(len(own))  # the extremes of a few are none among many
    if known:
        tight, loose = min(tight / room, known.tight), max(loose, known.loose)
    else:
        tight, loose = tight / room, max(green, min(loose * room, max(loose, threshold)))
    values = {"own": green, "others": threshold, "gap": threshold - green}
    values |= {"tight": tight, "loose": loose}
    return EnrolmentLimits(**{name: rounded(value, 3) for name, value in values.items()})


def with_stranger_distance(profile: Profile, own: Sequence[Floats]) -> Profile:
    """It may move out for these faces, but never in: later photos will differ more."""
    bands = bands_of(profile)
    least = bands.stranger_distance
    if not profile.normalisation:
        threshold = Matcher(profile=profile).threshold
        least = max(least, threshold + (bands.spacing - threshold) / 5)
    if own:
        furthest = float(np.quantile(np.concatenate(own), 0.995))
        room = 0 if profile.normalisation else 1 / math.sqrt(len(own))
        least = max(least, furthest * (1 + room))
    return with_bands(profile, stranger_distance=rounded(least))


def bands_of(profile: Profile) -> MeasuredBands:
    assert isinstance(profile.bands, MeasuredBands)
    return profile.bands


def with_bands(profile: Profile, **changes: object) -> Profile:
    return profile.model_copy(update={"bands": profile.bands.model_copy(update=changes)})
