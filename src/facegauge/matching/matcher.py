"""Gives the whole answer about a face: its name, gauge and probability."""

import math
from bisect import bisect
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facegauge.arrays import Floats, Ints
from facegauge.errors import UsageError
from facegauge.files import StrPath
from facegauge.matching.gauge import GREEN_FROM, YELLOW_FROM, Band, Gauge, Reading
from facegauge.matching.index import TemplateIndex
from facegauge.matching.match import Match, Probe
from facegauge.matching.profile import FixedBands, MeasuredBands, Profile, Table
from facegauge.matching.space import EmbeddingSpace

STRANGER_RATE = 0.01
STRANGER_SHARE = 0.5
_LEAST_THRESHOLD = 0.05  # as a share of the spacing; keeps the gauge's knots in order


@dataclass(frozen=True, slots=True, kw_only=True)
class Strangers:
    """What the user asks for and expects of strangers."""

    rate: float = STRANGER_RATE  # at most this share of them get a name
    share: float = STRANGER_SHARE  # this share of all faces are theirs

    def __post_init__(self) -> None:
        if not 0 < self.rate <= 0.5:
            raise UsageError(
                f"expected a stranger rate above 0 and at most 0.5 (0.01 is 1%), got {self.rate}"
            )
        if not 0 < self.share < 1:
            raise UsageError(f"expected a stranger share between 0 and 1, got {self.share}")


@dataclass(frozen=True, kw_only=True, eq=False)
class Matcher:
    """Applies a profile to a gallery of `people`, who lie `spacing` apart on average.

    With an `index` it names faces. Without one it reads distances, by default as a gallery of one.
    """

    profile: Profile
    people: int = 1
    spacing: float | None = None
    strangers: Strangers = Strangers()
    enrolled: TemplateIndex | None = None

    @classmethod
    def of(cls, profile: Profile, index: TemplateIndex, strangers: Strangers) -> "Matcher":
        """For the people in an index."""
        spacing = index.space.spacing(index.templates)
        return cls(
            profile=profile, people=len(index), spacing=spacing, strangers=strangers, enrolled=index
        )

    @cached_property
    def index(self) -> TemplateIndex:
        return self.enrolled or TemplateIndex(self.profile.space)

    @property
    def space(self) -> EmbeddingSpace:
        return self.index.space

    @property
    def threshold(self) -> float:
        """A face is named at or below this distance."""
        return self.gauge.threshold

    def against(self, name: str, embeddings: Floats) -> "Matcher":
        """The matcher for a gallery of this one person, as `verify` uses."""
        index = TemplateIndex.of(self.space, [(name, np.atleast_2d(embeddings))])
        return Matcher.of(self.profile, index, self.strangers)

    def match(self, probe: Probe) -> Match:
        """Who this is, if anyone."""
        return self.match_distances(self.index.distances(probe.embedding))

    def match_distances(self, distances: Floats) -> Match:
        """The same, from the distance to each person."""
        if not self.index:
            return Match(None, None, None, 0.0, Band.RED, 0.0)
        row = int(distances.argmin())
        nearest, distance = self.index.names[row], float(distances[row])
        reading = self.read(distance, photos=self.index.photos[row])
        name = nearest if reading.match else None
        return Match(name, nearest, distance, reading.confidence, reading.band, reading.probability)

    @cached_property
    def gauge(self) -> Gauge:
        bands = self.profile.bands
        if isinstance(bands, FixedBands):
            return Gauge(bands.threshold, (bands.strong, bands.reject), (1.0, 0.0))
        # A stranger gets one chance per enrolled person, so each may have only its share.
        per_comparison = math.log10(self.strangers.rate / max(1, self.people))
        threshold = follow(bands.false_matches, per_comparison) - self.caution
        threshold = max(threshold, _LEAST_THRESHOLD * bands.spacing)
        knots = tuple(threshold * share for share in (bands.strong, bands.green, 1, bands.reject))
        return Gauge(threshold, knots, (1.0, GREEN_FROM, YELLOW_FROM, 0.0))

    @cached_property
    def crowding(self) -> float:
        """How much more alike this gallery's people are than the profile's.

        People who share a camera, a light and often their looks share them with the strangers
        who come by. A small gallery cannot show it, and is assumed to be such a home.
        """
        bands = self.profile.bands
        if isinstance(bands, FixedBands):
            return 0.0
        if self.spacing is None:
            return bands.assumed_crowding
        trust = (self.people - 1) / (self.people - 1 + bands.assumed_weight)
        seen = bands.spacing - self.spacing
        return max(0.0, trust * seen + (1 - trust) * bands.assumed_crowding)

    @cached_property
    def caution(self) -> float:
        """How much further off every face is taken to be, for this much crowding."""
        bands = self.profile.bands
        return 0.0 if isinstance(bands, FixedBands) else follow(bands.caution, self.crowding)

    @property
    def is_extrapolated(self) -> bool:
        """Whether the gallery is larger than any on which the stranger rate was measured."""
        bands = self.profile.bands
        return isinstance(bands, MeasuredBands) and self.people > bands.measured_people

    def read(self, distance: float, *, photos: int = 1) -> Reading:
        """The meaning of the distance to the nearest person, who has `photos` enrolled."""
        reading = self.gauge.read(distance)
        probability = self.probability(distance, photos=photos)
        return reading if probability is None else replace(reading, probability=float(probability))

    def probability(self, distances: Floats | float, *, photos: Ints | int = 1) -> Floats | None:
        """How often the nearest person is right at these distances; None with fixed bands."""
        bands = self.profile.bands
        if isinstance(bands, FixedBands):
            return None
        log_odds = math.log((1 - self.strangers.share) / self.strangers.share) + sum(
            getattr(bands.odds, name) * term
            for name, term in self.odds_terms(distances, photos).items()
        )
        probability: Floats = np.exp(-np.logaddexp(0, -log_odds))
        return probability

    def odds_terms(
        self, distances: Floats | float, photos: Ints | int
    ) -> dict[str, Floats | float]:
        """What each of the profile's odds multiplies."""
        people = max(1, self.people)
        is_pair = (photos * people == 1) * 1.0
        return {
            "constant": 1.0,
            "distance": distances + self.caution,
            "log_people": math.log(people),
            "inverse_photos": 1 / photos,
            "pair": is_pair,
            "pair_distance": is_pair * (distances + self.caution),
        }


def follow(table: Table, x: float) -> float:
    """Reads a table along straight lines; its first and last run on beyond its ends."""
    row = min(max(bisect(table, x, key=lambda each: each[0]), 1), len(table) - 1)
    (x0, y0), (x1, y1) = table[row - 1], table[row]
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)


def gauge(
    distance: float,
    *,
    profile: StrPath | Profile = "sface",
    stranger_rate: float = STRANGER_RATE,
    stranger_share: float = STRANGER_SHARE,
) -> Reading:
    """What a distance means, as a gallery of one would answer. Needs no model."""
    strangers = Strangers(rate=stranger_rate, share=stranger_share)
    return Matcher(profile=Profile.load(profile), strangers=strangers).read(distance)
