"""Gives the whole answer about a face: its name, verdict, gauge and probability."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from facegauge.arrays import Bools, Floats, Ints
from facegauge.errors import UsageError
from facegauge.matching.gauge import GREEN_FROM, YELLOW_FROM, Band, Gauge
from facegauge.matching.index import MeanEmbedding, TemplateIndex, by_quality
from facegauge.matching.lookalikes import LookalikeIndex
from facegauge.matching.match import Match, Probe, Reading, Reason, Verdict
from facegauge.matching.normalisation import FROM_PICTURE, TRAITS
from facegauge.matching.profile import FixedBands, MeasuredBands, Profile
from facegauge.matching.schema import follow
from facegauge.matching.space import EmbeddingSpace

STRANGER_RATE = 0.01
STRANGER_SHARE = 0.5
_LEAST_THRESHOLD = 0.05  # as a share of the spacing; keeps the gauge's knots in order
_MOST_ALLOWANCE = 1.25  # more would let in too many relatives
_NOBODY = Match(None, None, None, 0.0, Band.RED, 0.0, Verdict.STRANGER, None)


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


class Comparisons(NamedTuple):
    """Faces against templates. Both arrays have the same shape."""

    distances: Floats
    spreads: Floats  # how much further apart than usual these two may lie, and be one person


@dataclass(frozen=True, kw_only=True, eq=False)
class Matcher:
    """Applies a profile to a gallery of `people`, who lie `spacing` apart on average.

    `Matcher.of` gives one that names faces. Made directly, it reads distances, by default as a
    gallery of one would. It never changes, so any thread may use it.
    """

    profile: Profile
    people: int = 1
    spacing: float | None = None
    strangers: Strangers = Strangers()
    enrolled: TemplateIndex | None = None
    picture_noise: float = 1.0  # less than 1 when frames are pooled, which steadies the picture
    lookalikes: LookalikeIndex | None = None

    @classmethod
    def of(cls, profile: Profile, index: TemplateIndex, strangers: Strangers) -> "Matcher":
        """For the people in an index."""
        spacing = index.space.spacing(index.templates)
        return cls(
            profile=profile, people=len(index), spacing=spacing, strangers=strangers, enrolled=index
        )

    def resized(self, people: int, spacing: float | None = None) -> "Matcher":
        """The matcher for a gallery of another size, with nobody in its index."""
        empty = TemplateIndex(self.index.space)
        return replace(self, people=people, spacing=spacing, enrolled=empty, lookalikes=None)

    def against(self, name: str, photos: Sequence[Probe]) -> "Matcher":
        """The matcher for a gallery of this one person, as `verify` uses."""
        mean = self.space.prepare(np.array([each.embedding for each in photos])).mean(axis=0)
        poorness = float(np.mean([each.poorness for each in photos]))
        mixed = photos if len(by_quality(self.space, photos)) > 1 else ()
        person = MeanEmbedding(0, name, len(photos), mean.tobytes(), poorness, mixed)
        return Matcher.of(
            self.profile, TemplateIndex(self.index.space).updated([person]), self.strangers
        )

    def match(self, probe: Probe) -> Match:
        """Who this is, if anyone."""
        if not self.index:
            return _NOBODY
        point = self._checked_point(probe)
        return self._decide(self._search(point), probe, point, None)

    def search(self, probe: Probe) -> Comparisons:
        """One face against each person, in the order of the index."""
        if not self.index:
            return Comparisons(np.empty(0, np.float32), np.empty(0, np.float32))
        return self._search(self._checked_point(probe))

    def _checked_point(self, probe: Probe) -> Floats:
        expected = self.space.values(self.index.templates).shape[1:]
        if (given := np.shape(probe.embedding)) != expected:
            raise UsageError(f"expected an embedding of {expected[0]} values, got {given}")
        return self.point(probe)

    def _search(self, point: Floats) -> Comparisons:
        return self._without_lookalikes(point, self.compare_with_everyone(point))

    def _without_lookalikes(self, point: Floats, found: Comparisons) -> Comparisons:
        """Puts a person just out of reach of a face that is nearer to their look-alike."""
        if self.lookalikes:
            others = self.space.distances(point, self.lookalikes.templates)
            rows = self.lookalikes.excluded(others, found.distances)
            found.distances[rows] = np.maximum(found.distances[rows], 1.05 * self.threshold)
        return found

    def compare_with_everyone(self, probes: Floats) -> Comparisons:
        """As `compare`, against each person's nearest template, in the order of the index."""
        index = self.index
        distances, spreads = self.compare(probes, index.templates)
        if len(index.extra_rows):
            # A person is ruled out only if each of their templates is.
            extra, excess = self.compare(probes, index.extra_templates), distances - spreads
            np.minimum.at(excess.T, index.extra_rows, (extra.distances - extra.spreads).T)
            np.minimum.at(distances.T, index.extra_rows, extra.distances.T)
            spreads = distances - excess
        return Comparisons(distances, spreads)

    def point(self, probe: Probe) -> Floats:
        """The face as a point in `space`."""
        prepared = self.space.prepare(probe.embedding)
        return self.space.points(prepared, probe.poorness, probe.magnitude)

    def compare(self, probes: Floats, templates: Floats) -> Comparisons:
        """Between points (p, d) or (d,), and points (t, d); of shape (p, t) or (t,)."""
        space, usual = self.space, self.stranger_distance
        distances = space.distances(probes, templates)
        if not space.normalisation:
            return Comparisons(distances, np.zeros_like(distances))
        traits = space.traits(probes)[..., None, :], space.traits(templates)
        shares = np.ones(len(TRAITS), np.float32)
        shares[FROM_PICTURE] = self.picture_noise
        spreads = space.normalisation.spread(*(each * shares for each in traits))
        limits = (usual + spreads) / space.allowances(*traits)
        return Comparisons(distances, limits - usual)

    def rules_out(self, comparisons: Comparisons) -> Bools:
        """For each comparison, whether the two faces are too far apart to be one person's."""
        distances, spreads = comparisons
        return (distances - spreads >= self.stranger_distance) & (distances > self.threshold)

    def decide(self, comparisons: Comparisons, probe: Probe, row: int | None = None) -> Match:
        """The answer, from a face's comparison with each person; `row` overrides the nearest."""
        return self._decide(comparisons, probe, self.point(probe), row) if self.index else _NOBODY

    def _decide(
        self, comparisons: Comparisons, probe: Probe, point: Floats, row: int | None
    ) -> Match:
        row = int(comparisons.distances.argmin()) if row is None else row
        nearest, distance = self.index.names[row], float(comparisons.distances[row])
        points = point, self.index.templates[row]
        probability = self.probability(distance, photos=self.index.photos[row], points=points)
        ruled_out = probe.conclusive and bool(self.rules_out(comparisons).all())
        reading = self._reading(distance, probability, ruled_out, probe.flaw)
        gauge = reading.confidence, reading.band, reading.probability
        name = nearest if reading else None
        return Match(name, nearest, distance, *gauge, reading.verdict, reading.reason)

    def read(self, distance: float, *, photos: int = 1) -> Reading:
        """The meaning of a distance between good pictures of adults, `photos` of them enrolled."""
        distance = float(distance)
        if not 0 <= distance < math.inf:
            raise UsageError(f"expected a distance of 0 or more, got {distance}")
        ruled_out = bool(self.rules_out(Comparisons(np.array(distance), np.array(0.0))))
        return self._reading(distance, self.probability(distance, photos=photos), ruled_out, None)

    def probability(
        self,
        distances: Floats | float,
        *,
        photos: Ints | int = 1,
        points: tuple[Floats, Floats] | None = None,
    ) -> Floats | None:
        """How often the nearest person is right at these distances; None with fixed bands.

        `points` are the probes and their nearest templates, or just the traits of both.
        """
        bands, model = self.profile.bands, self.space.normalisation
        if isinstance(bands, FixedBands):
            return None
        terms = self.odds_terms(distances, photos).items()
        log_odds = sum(getattr(bands.odds, name) * term for name, term in terms)
        if model and points:
            traits = [self.space.traits(each) for each in points]
            log_odds += model.shift(*traits)
            log_odds /= 1 + model.softening * model.spread(*traits).clip(0)
        # For ordinary faces the threshold keeps the odds even. This does so for the rest.
        log_odds = np.where(distances <= self.threshold, np.maximum(log_odds, 0), log_odds)
        log_odds += math.log((1 - self.strangers.share) / self.strangers.share)
        probability: Floats = np.exp(-np.logaddexp(0, -log_odds, dtype=np.float64))
        return probability

    def odds_terms(
        self, distances: Floats | float, photos: Ints | int
    ) -> dict[str, Floats | float]:
        """What each of the profile's odds multiplies."""
        return {
            "constant": 1.0,
            "distance": distances + self.margin,
            "log_people": math.log(max(1, self.people)),
            "inverse_photos": 1 / photos,
            "inverse_people": 1 / max(1, self.people),
            "distance_over_photos": (distances + self.margin) / photos,
        }

    def _reading(
        self, distance: float, stated: Floats | None, ruled_out: bool, flaw: Reason | None
    ) -> Reading:
        confidence, match = self.gauge.confidence(distance), bool(distance <= self.threshold)
        verdict = Verdict.KNOWN if match else Verdict.STRANGER if ruled_out else Verdict.UNCLEAR
        reason = (flaw or Reason.BORDERLINE) if verdict is Verdict.UNCLEAR else None
        probability = None if stated is None else float(stated)
        return Reading(match, confidence, Band.of(confidence), probability, verdict, reason)

    @cached_property
    def index(self) -> TemplateIndex:
        """The people who are enrolled."""
        return TemplateIndex(self.profile.space) if self.enrolled is None else self.enrolled

    @cached_property
    def space(self) -> EmbeddingSpace:
        """The profile's space, with this gallery's allowance for poor pictures."""
        bands = self.profile.bands
        if isinstance(bands, FixedBands) or not bands.mixed_false_matches:
            return self.index.space
        # Only one of a person's templates is unlike a picture enough to get the whole allowance.
        log_rate = math.log10(self.strangers.rate / max(1, self.people))
        room = follow(bands.mixed_false_matches, log_rate) / (self.threshold + self.margin)
        return replace(self.index.space, allowance=min(max(room, 1), _MOST_ALLOWANCE))

    @cached_property
    def threshold(self) -> float:
        """A face is named at or below this distance."""
        bands = self.profile.bands
        if isinstance(bands, FixedBands):
            return bands.threshold
        limits = [follow(bands.false_matches, self._log_rate), bands.odds.even(max(1, self.people))]
        if bands.relatives:  # a stranger has about one close relative, however large the gallery
            limits.append(follow(bands.relatives, math.log10(self.strangers.rate)))
        return float(max(min(limits) - self.margin, _LEAST_THRESHOLD * bands.spacing))

    @property
    def stranger_distance(self) -> float:
        """From this distance on, an adult in a good picture is a stranger."""
        bands = self.profile.bands
        return bands.reject if isinstance(bands, FixedBands) else bands.stranger_distance

    @cached_property
    def gauge(self) -> Gauge:
        bands = self.profile.bands
        if isinstance(bands, FixedBands):
            return Gauge(bands.threshold, (bands.strong, bands.reject), (1.0, 0.0))
        knots = (self.threshold * share for share in (bands.strong, bands.green, 1, bands.reject))
        return Gauge(self.threshold, tuple(knots), (1.0, GREEN_FROM, YELLOW_FROM, 0.0))

    @cached_property
    def margin(self) -> float:
        """How much nearer to each other this gallery's people lie than the profile allows for.

        It shows a camera that no fit has seen, or people who look alike. Strangers who come by
        share both. Two or three people are little evidence, so they count for less.
        """
        bands = self.profile.bands
        if isinstance(bands, FixedBands) or self.spacing is None:
            return 0.0
        trust = (self.people - 1) / (self.people - 1 + bands.spacing_weight)
        return trust * max(0.0, bands.spacing - self.spacing)

    @property
    def is_extrapolated(self) -> bool:
        """Whether the gallery is larger than any on which the stranger rate was measured."""
        bands = self.profile.bands
        return isinstance(bands, MeasuredBands) and self.people > bands.measured_people

    @property
    def _log_rate(self) -> float:
        # A stranger gets one chance per template, so each may have only its share.
        return math.log10(self.strangers.rate / max(1, self.people + len(self.index.extra_rows)))
