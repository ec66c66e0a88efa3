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
from facegauge.matching.matcher import Matcher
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
        return replace(self.matcher, strangers=stricter).threshold


@dataclass(frozen=True, eq=False)
class Observation:
    """One run of the recogniser on one face."""

    time: float
    embedding: Floats
    weak: bool  # a side view, or partly hidden
    point: Floats  # in the matcher's space
    distances: Floats  # to everyone enrolled
    face: Face | None = None  # where it was in its frame

    @classmethod
    def of(cls, matcher: Matcher, embedding: Floats, time: float, *, weak: bool) -> "Observation":
        point = matcher.space.points(matcher.space.prepare(embedding))
        return cls(time, embedding, weak, point, matcher.index.distances(embedding))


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
    point: Floats = field(init=False)  # averaged likewise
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
        """Whether a few more observations like the last would give it a name."""
        last = self.observations[-1].distances
        if self.row is not None or not last.size:
            return False
        return bool(last.min() <= self.thresholds.naming(self.attempts))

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
            Observation.of(matcher, o.embedding, o.time, weak=o.weak) for o in self.observations
        ]
        self.observations = deque(again, _MAX_OBSERVATIONS)
        self._decide()

    def _age(self, observation: Observation) -> float:
        return self.observations[-1].time - observation.time

    def _weight(self, observation: Observation) -> float:
        return self.settings.weak_weight if observation.weak else 1.0

    def _decide(self) -> None:
        self._pool()
        if not self.distances.size:
            return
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
        settings, kept = self.settings, list(self.observations)
        start = max(i for i, each in enumerate(kept) if self._age(each) >= settings.confirm_time)
        latest = kept[start:]
        worst = np.max([each.distances for each in latest], axis=0)
        row = int(worst.argmin())
        if max(worst[row], self.distances[row]) <= self.thresholds.naming(self.attempts):
            self.row = row
        elif worst[row] <= self.thresholds.naming(settings.max_attempts):
            # They pass the strictest threshold, so the earlier ones were just poor views.
            self.row, self.observations = row, deque(latest, _MAX_OBSERVATIONS)
            self._pool()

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
        points = np.stack([each.point for each in kept])
        self.point = self.thresholds.matcher.space.prepare(weights @ points)
