"""Pools the observations of one face, and decides whose it is.

Neighbouring frames share their errors, so their distances are averaged over time. They are never
treated as independent evidence: a mean is below the threshold no more often than one photo is.
A long visit does give a stranger more attempts at a name, so each attempt is made harder.
"""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from facegauge.arrays import Floats
from facegauge.live.settings import TrackerSettings
from facegauge.matching.match import Match, Probe, Reason
from facegauge.matching.matcher import Comparisons, Matcher
from facegauge.vision import Face

_MAX_OBSERVATIONS = 64  # bounds a track's memory at any frame rate


@dataclass(frozen=True)
class TrackThresholds:
    """The distances at which a track is named, continued or ended, for one matcher."""

    matcher: Matcher
    settings: TrackerSettings = field(default_factory=TrackerSettings)

    @cached_property
    def unit(self) -> float:
        """The threshold for a gallery of one, to which the settings' distances are relative."""
        return Matcher(profile=self.matcher.profile).threshold

    @cached_property
    def pooled(self) -> Matcher:
        """The matcher for clear frames, several of which decide together."""
        return replace(self.matcher, picture_noise=self.settings.pooled_noise)

    @property
    def same_face(self) -> float:
        return self.settings.same_face * self.unit

    @property
    def other_face(self) -> float:
        return self.settings.other_face * self.unit

    @property
    def keeping(self) -> float:
        """A name is kept up to the threshold for a single photo."""
        return self.matcher.threshold

    def naming(self, attempts: float = 1) -> float:
        """A name is given up to this distance.

        Attempt n is allowed 1/n² of the first one's stranger rate. Those shares have a finite
        sum, so a stranger gains little by staying.
        """
        strangers, settings = self.matcher.strangers, self.settings
        share = settings.first_attempt_share / min(attempts, settings.max_attempts) ** 2
        stricter = replace(strangers, rate=strangers.rate * share)
        threshold = replace(self.matcher, strangers=stricter).threshold
        return max(threshold, settings.strictest * self.keeping)


@dataclass(frozen=True, eq=False)
class Observation:
    """One run of the recogniser on one face."""

    time: float
    probe: Probe
    weak: bool  # a side view, or partly hidden
    point: Floats  # in the matcher's space
    distances: Floats  # to everyone enrolled
    spreads: Floats  # likewise; see `Comparisons`
    face: Face | None = None  # where it was in its frame

    @classmethod
    def of(
        cls, thresholds: TrackThresholds, probe: Probe, time: float, *, weak: bool
    ) -> "Observation":
        matcher = thresholds.matcher if probe.flaw else thresholds.pooled
        return cls(time, probe, weak, matcher.point(probe), *matcher.search(probe))


@dataclass(eq=False)
class Evidence:
    """The recent observations of one face, and the person they point to."""

    thresholds: TrackThresholds
    attempts: float = 1.0  # one, plus the number of different views that got no name
    row: int | None = None  # of the named person, in the matcher's index
    observations: deque[Observation] = field(
        default_factory=lambda: deque(maxlen=_MAX_OBSERVATIONS)
    )
    distances: Floats = field(init=False)  # to everyone enrolled, averaged over time
    spreads: Floats = field(init=False)  # averaged likewise
    point: Floats = field(init=False)  # of the averaged embedding
    match: Match = field(init=False)  # what one photo would read at those distances
    is_stranger: bool = False
    _provisional: bool = False  # the name must pass the naming threshold again

    @property
    def settings(self) -> TrackerSettings:
        return self.thresholds.settings

    @property
    def is_new(self) -> bool:
        """Whether the face has been observed too briefly to be named."""
        return self._age(self.observations[0]) < self.settings.confirm_time

    @property
    def is_promising(self) -> bool:
        """Whether a few more observations like the last would give it a name, or rule it out."""
        last = self.observations[-1]
        if self.row is not None or not last.distances.size:
            return False
        matches = last.distances.min() <= self.thresholds.naming(self.attempts)
        return bool(matches or (not self.is_stranger and self._rules_out(last)))

    @property
    def doubt(self) -> Reason:
        """Why the verdict is `unclear`, if it is."""
        return self.observations[-1].probe.flaw or (
            Reason.NEW if self.is_new else Reason.BORDERLINE
        )

    def add(self, observation: Observation) -> None:
        """Takes one more observation, and decides the name again."""
        settings, kept = self.settings, self.observations
        if self.row is None and kept:
            # It counts as a whole attempt only if it is both different from the last and later.
            different = min(1.0, self.distance_to_face(observation) / self.thresholds.same_face)
            later = min(1.0, (observation.time - kept[-1].time) / settings.view_time)
            self.attempts += different * later * self._weight(observation)
        kept.append(observation)
        while len(kept) > settings.window and self._age(kept[1]) >= settings.confirm_time:
            kept.popleft()
        self._decide()

    def restart(self, observation: Observation) -> None:
        """Drops the earlier observations. The name stays only if the next ones confirm it."""
        self.observations.clear()
        self._provisional = True
        self.add(observation)

    def distance_to_face(self, observation: Observation) -> float:
        """From an observation to this face as it has lately appeared."""
        space = self.thresholds.matcher.space
        return float(space.distances(observation.point, self.point[None])[0])

    def is_same_face(self, observation: Observation) -> bool:
        """Whether an observation shows this face again.

        Grainy frames of one face lie far apart. A face without a name has none to pass on to a
        newcomer, so it is given more room, and can gather enough frames to earn one.
        """
        thresholds, probe = self.thresholds, observation.probe
        limit = thresholds.same_face
        if self.row is None and thresholds.matcher.space.is_poor(probe.poorness, probe.magnitude):
            limit = self.settings.same_poor_face * thresholds.unit
        return self.distance_to_face(observation) <= limit

    def distance_to_person(self, observation: Observation) -> float:
        """From an observation to the named person; infinite if there is none."""
        return math.inf if self.row is None else float(observation.distances[self.row])

    def reassess(self, thresholds: TrackThresholds) -> None:
        """Judges the same observations again, after people were enrolled, renamed or forgotten."""
        matcher = thresholds.matcher
        if self.row is not None:
            rows = np.flatnonzero(matcher.index.ids == self.thresholds.matcher.index.ids[self.row])
            self.row = int(rows[0]) if rows.size else None
        self.thresholds = thresholds
        again = [
            Observation.of(thresholds, o.probe, o.time, weak=o.weak) for o in self.observations
        ]
        self.observations = deque(again, _MAX_OBSERVATIONS)
        self._decide()

    def _age(self, observation: Observation) -> float:
        return self.observations[-1].time - observation.time

    def _weight(self, observation: Observation) -> float:
        return self.settings.weak_weight if observation.weak else 1.0

    def _decide(self) -> None:
        self._pool()
        if self.distances.size:
            self._decide_name()
        self.is_stranger = self.row is None and not self.is_new and self._is_far_from_everyone()
        pooled, latest = Comparisons(self.distances, self.spreads), self.observations[-1].probe
        self.match = self.thresholds.matcher.decide(pooled, latest, self.row)

    def _decide_name(self) -> None:
        thresholds = self.thresholds
        if self.row is not None:
            own = self.distances[self.row]
            limit = thresholds.naming() if self._provisional else thresholds.keeping
            self._provisional &= self.is_new
            overtaken = own - self.distances.min() > self.settings.takeover_lead * thresholds.unit
            if own > limit or overtaken:
                self.row = None
        if self.row is None and not self.is_new:
            self._try_naming()

    def _try_naming(self) -> None:
        """Names a face whose latest observations all match, if their average matches too."""
        settings, latest = self.settings, self._latest()
        worst = np.max([each.distances for each in latest], axis=0)
        row = int(worst.argmin())
        if max(worst[row], self.distances[row]) <= self.thresholds.naming(self.attempts):
            self.row = row
        elif worst[row] <= self.thresholds.naming(settings.max_attempts):
            # They pass the strictest threshold, so the earlier ones were just poor views.
            self.row, self.observations = row, deque(latest, _MAX_OBSERVATIONS)
            self._pool()

    def _is_far_from_everyone(self) -> bool:
        """Takes clear evidence to become true. Then a turned head or a nearer frame keeps it."""
        matcher, slack = (
            self.thresholds.matcher,
            self.settings.stranger_slack * self.thresholds.unit,
        )
        pooled = Comparisons(self.distances, self.spreads - slack * self.is_stranger)
        if not matcher.rules_out(pooled).all():
            return False
        return self.is_stranger or not matcher.people or all(map(self._rules_out, self._latest()))

    def _rules_out(self, observation: Observation) -> bool:
        """A resident is seen in many frames, so a poor one must lie further off than in a photo."""
        probe, thresholds = observation.probe, self.thresholds
        margin = self.settings.poor_stranger_margin * probe.poorness * thresholds.unit
        comparisons = Comparisons(observation.distances, observation.spreads + margin)
        clear = probe.conclusive and not observation.weak
        return clear and bool(thresholds.matcher.rules_out(comparisons).all())

    def _latest(self) -> list[Observation]:
        """The fewest recent observations that span `confirm_time`."""
        kept, span = list(self.observations), self.settings.confirm_time
        return kept[max(i for i, each in enumerate(kept) if self._age(each) >= span) :]

    def _pool(self) -> None:
        """Averages the observations, each weighted by the time it covers, its age and quality."""
        settings, kept = self.settings, self.observations
        times = np.array([each.time for each in kept])
        gaps = np.diff(times, prepend=times[0] - settings.confirm_time / 2)
        weights = gaps.clip(0.01, settings.view_time)
        weights *= np.exp((times - times[-1]) / settings.memory_time)
        weights *= [self._weight(each) for each in kept]
        weights = (weights / weights.sum()).astype(np.float32)
        self.distances = weights @ np.stack([each.distances for each in kept])
        self.spreads = weights @ np.stack([each.spreads for each in kept])
        embedding = weights @ np.stack([each.probe.embedding for each in kept])
        poorness = float(weights @ [each.probe.poorness for each in kept])
        self.point = self.thresholds.matcher.space.points(embedding, poorness)
