"""What to ship for a gallery of a given size: a threshold, a fixed gauge, and its misses."""

import math
from dataclasses import dataclass, fields

import numpy as np

from facegauge.errors import UsageError
from facegauge.files import StrPath
from facegauge.matching.gauge import GREEN_FROM, YELLOW_FROM
from facegauge.matching.match import Reading
from facegauge.matching.matcher import STRANGER_RATE, STRANGER_SHARE, Matcher, Strangers
from facegauge.matching.profile import FixedBands, MeasuredBands, OwnDistances, Profile
from facegauge.models.registry import DEFAULT_MODEL

MANY_MISSED = 0.1
_MOST = 10**9  # people or photos
_Z = 1.96  # for a 95% interval
_FALSE_MATCHES_TO_SEE = 3  # seeing none where three were due is a one in twenty chance


@dataclass(frozen=True, slots=True)
class GaugeConstants:
    """A fixed gauge, for any language.

    A face is named if `distance <= threshold`, and the gauge shows
    `clamp((reject - distance) / (reject - strong), 0, 1)`.

    Attributes:
        strong: The gauge is full at or below this distance.
        reject: It is empty at or above this one.
        threshold: A face is named at or below this one.
    """

    strong: float
    reject: float
    threshold: float

    def __str__(self) -> str:
        return "\n".join(
            f"{each.name.upper()} = {getattr(self, each.name):.4g}" for each in fields(self)
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Forecast:
    """What a profile means for a gallery of one size.

    Attributes:
        people: How many are enrolled.
        photos: How many photos each of them has.
        stranger_rate: The share of strangers who may get a name.
        threshold: A face is named at or below this distance.
        missed: The share of enrolled people's faces that lie beyond the threshold; None if the
            profile does not record it.
        missed_at_most: The upper end of that share's 95% interval.
        constants: The three constants of a fixed gauge with this threshold.
        supported: Whether the profile was measured on enough people for this size and rate.
        warnings: Whole sentences on what the data cannot support.
    """

    people: int
    photos: int
    stranger_rate: float
    threshold: float
    missed: float | None
    missed_at_most: float | None
    constants: GaugeConstants
    supported: bool
    warnings: tuple[str, ...]

    @property
    def misses(self) -> str:
        """The misses in words, never as 0%."""
        if self.missed is None or self.missed_at_most is None:
            return "not measured"
        if self.missed < 0.001:
            return f"under {_percent(self.missed_at_most)}"
        return f"{_percent(self.missed)} (at most {_percent(self.missed_at_most)})"

    def __str__(self) -> str:
        size = "1 person" if self.people == 1 else f"{self.people:,} people"
        each = f"{self.photos:,} photo{'s' * (self.photos > 1)}"
        lines = [
            f"For {size} with {each}{' each' * (self.people > 1)}, and a stranger rate of "
            f"{100 * self.stranger_rate:g}%{'' if self.supported else ' (unproven)'}:",
            *str(self.constants).splitlines(),
            "match = distance <= THRESHOLD",
            "confidence = clamp((REJECT - distance) / (REJECT - STRONG), 0, 1)",
            f"Enrolled people missed: {self.misses}",
        ]
        return "\n  ".join(lines)


@dataclass(frozen=True, slots=True)
class GaugeReading(Reading):
    """What one distance means, with the `threshold` and the `forecast` for the gallery's size.

    Attributes:
        threshold: A face is named at or below this distance.
        forecast: The misses to expect, and the constants of a fixed gauge.
    """

    threshold: float
    forecast: Forecast


def forecast(
    profile: StrPath | Profile | None = None,
    *,
    people: int = 1,
    photos: int = 1,
    stranger_rate: float = STRANGER_RATE,
) -> Forecast:
    """The threshold, the misses to expect and a fixed gauge, for a gallery of a given size.

    Args:
        profile: A shipped profile's name ("sface", "djl", "dlib"), a profile's file, or a Profile;
            by default that of the default model.
        people: How many people will be enrolled.
        photos: How many photos each of them will have. It changes only the misses.
        stranger_rate: At most this share of strangers may get a name.

    Returns:
        A `Forecast`. Check `supported` before you ship its `constants`.

    Raises:
        ProfileError: The profile cannot be read.
        UsageError: A number is out of range.

    Example:
        >>> forecast("djl").constants
        GaugeConstants(strong=0.3, reject=0.65, threshold=0.6)
    """
    check_size(people, photos)
    profile = _chosen(profile)
    matcher = Matcher(profile=profile, people=people, strangers=Strangers(rate=stranger_rate))
    bands, threshold = profile.bands, matcher.threshold
    if isinstance(bands, FixedBands):
        constants = GaugeConstants(bands.strong, bands.reject, threshold)
        doubt: str | None = (
            f"The profile {profile.name} has fixed constants. They are the same for any gallery, "
            "and promise no stranger rate; `facegauge calibrate` on 6 people or more measures one."
        )
    else:
        # The line through the measured gauge's green and yellow points.
        per_confidence = threshold * (1 - bands.green) / (GREEN_FROM - YELLOW_FROM)
        strong = max(0.0, threshold - per_confidence * (1 - YELLOW_FROM))
        constants = gauge_through(strong=strong, threshold=threshold)
        doubt = _beyond_the_data(bands, people, stranger_rate)
    own = _own_distances(profile, photos, threshold)
    missed = None if own is None else _share_beyond(own, threshold)
    warnings = [doubt] if doubt else []
    if missed is not None and missed > MANY_MISSED:
        remedy = "Calibrate on more people, enrol" if doubt else "Enrol"
        warnings.append(
            f"At this size, {_percent(missed)} of enrolled people's faces are missed. {remedy} "
            "more or better photos, or allow a higher stranger rate."
        )
    return Forecast(
        people=people,
        photos=photos,
        stranger_rate=stranger_rate,
        threshold=threshold,
        missed=missed,
        missed_at_most=None if own is None or missed is None else _upper_end(missed, own.people),
        constants=constants,
        supported=doubt is None,
        warnings=tuple(warnings),
    )


def gauge(
    distance: float,
    *,
    profile: StrPath | Profile | None = None,
    people: int = 1,
    photos: int = 1,
    stranger_rate: float = STRANGER_RATE,
    stranger_share: float = STRANGER_SHARE,
) -> GaugeReading:
    """Says what a distance means. Needs no model.

    Args:
        distance: From a face to the nearest enrolled person.
        profile: A shipped profile's name ("sface", "djl", "dlib"), a profile's file, or a Profile;
            by default that of the default model.
        people: How many people are enrolled; 1 for comparing two photos.
        photos: How many photos the nearest person has.
        stranger_rate: At most this share of strangers get a name.
        stranger_share: The share of faces that are strangers'; it moves only `probability`.

    Returns:
        A reading, which is true in a condition if it is a match.

    Raises:
        ProfileError: The profile cannot be read.
        UsageError: A number is out of range.

    Example:
        >>> gauge(0.40, profile="djl").band
        <Band.GREEN: 'green'>
    """
    profile = _chosen(profile)
    expected = forecast(profile, people=people, photos=photos, stranger_rate=stranger_rate)
    strangers = Strangers(rate=stranger_rate, share=stranger_share)
    matcher = Matcher(profile=profile, people=people, strangers=strangers)
    reading = matcher.read(distance, photos=photos)
    values = {each.name: getattr(reading, each.name) for each in fields(reading)}
    return GaugeReading(**values, threshold=expected.threshold, forecast=expected)


def gauge_through(*, strong: float, threshold: float) -> GaugeConstants:
    """The gauge that turns red exactly where faces lose their name."""
    return GaugeConstants(strong, strong + (threshold - strong) / (1 - YELLOW_FROM), threshold)


def measurable_gallery(couples: int) -> int:
    """The largest gallery whose stranger rate this many couples of strangers can show."""
    return int(couples * STRANGER_RATE / _FALSE_MATCHES_TO_SEE)


def check_size(people: int, photos: int) -> None:
    """Raises UsageError unless both are sensible counts."""
    for name, count in (("people", people), ("photos", photos)):
        if not 1 <= count <= _MOST:
            raise UsageError(f"expected 1 to {_MOST:,} {name}, got {count}")


def _chosen(profile: StrPath | Profile | None) -> Profile:
    assert DEFAULT_MODEL.profile
    return Profile.load(profile or DEFAULT_MODEL.profile)


def _beyond_the_data(bands: MeasuredBands, people: int, rate: float) -> str | None:
    """A tenth of the rate asks as much of the data as ten times the people do."""
    reach = int(bands.measured_people * rate / STRANGER_RATE + 1e-9)
    if people <= reach:
        return None
    pairs = _FALSE_MATCHES_TO_SEE * people / rate
    needed = max(math.sqrt(2 * pairs), 1.25 * people * STRANGER_RATE / rate)
    covered = f"galleries of up to {reach:,}" if reach else "no gallery at all"
    return (
        f"The data cannot support a gallery of {people:,}: at this stranger rate they cover "
        f"{covered}. The threshold is a cautious extrapolation, and measuring it would take about "
        f"{float(f'{needed:.2g}'):,.0f} people."
    )


def _own_distances(profile: Profile, photos: int, threshold: float) -> OwnDistances | None:
    """The best measurement with up to this many photos: one more photo never costs matches."""
    usable = [each for each in profile.own_distances if each.photos <= photos]
    return min(usable, key=lambda each: _share_beyond(each, threshold), default=None)


def _share_beyond(own: OwnDistances, threshold: float) -> float:
    shares, distances = np.transpose(own.quantiles)
    return 1 - float(np.interp(threshold, distances, shares))


def _upper_end(share: float, people: int) -> float:
    """Wilson's interval, with each person as one case."""
    pad = _Z**2 / people
    return min(1, (share + pad / 2 + math.sqrt(pad * share * (1 - share) + pad**2 / 4)) / (1 + pad))


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 else f"{100 * share:.2g}%"
