"""Pools the looks at one face into a name.

Neighbouring frames share their errors, so distances are averaged over time and never multiplied
as if they were independent: a mean is no more often below the threshold than one photo is. What
a long visit adds is more tries, and each of those is made harder.
"""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from facegauge.arrays import Floats
from facegauge.matching.matcher import Matcher

PROOF = 0.19  # seconds over which a match must hold: two frames, even at five a second
_MEMORY = 1.0  # seconds in which a look's weight falls to 1/e
_ONE_VIEW = 0.3  # seconds; looks closer together than this share one view's weight
_KEPT, _MOST_KEPT = 12, 64  # looks; more than the first only where those span less than PROOF
_WEAK = 0.25  # the weight of a face in profile or partly hidden
_FIRST_TRY = 0.1  # of the stranger rate: a camera's strangers share its room and its light
_MOST_TRIES = 10  # the threshold falls no further, so that a good match is always named

# Distances between looks, as shares of the threshold for a gallery of one.
_SAME_FACE, _OTHER_FACE = 0.72, 1.1
_CLEAR_LEAD = 0.1  # by this much another person must be nearer to take over a name


@dataclass(frozen=True)
class TrackThresholds:
    """A matcher, and the distances at which a track's evidence turns."""

    matcher: Matcher

    @cached_property
    def unit(self) -> float:
        return Matcher(profile=self.matcher.profile).threshold

    @property
    def same_face(self) -> float:
        return _SAME_FACE * self.unit

    @property
    def other_face(self) -> float:
        return _OTHER_FACE * self.unit

    @property
    def keeping(self) -> float:
        """A name stays up to the threshold for a photo."""
        return self.matcher.threshold

    def naming(self, tries: float = 1) -> float:
        """The nth try may spend 1/n² of the first one's share, so that the sum stays bounded."""
        strangers = self.matcher.strangers
        rate = strangers.rate * _FIRST_TRY / min(tries, _MOST_TRIES) ** 2
        return replace(self.matcher, strangers=replace(strangers, rate=rate)).threshold


@dataclass(frozen=True, eq=False)
class Observation:
    """One run of the recogniser."""

    time: float
    embedding: Floats
    weak: bool
    point: Floats
    distances: Floats  # to everyone in the matcher

    @classmethod
    def of(cls, matcher: Matcher, embedding: Floats, time: float, *, weak: bool) -> "Observation":
        point = matcher.space.points(matcher.space.prepare(embedding))
        return cls(time, embedding, weak, point, matcher.index.distances(embedding))


@dataclass(eq=False)
class Evidence:
    """The recent looks at one face, and whose it is taken to be."""

    limits: TrackThresholds
    tries: float = 1.0  # how many different views have failed to earn a name, plus one
    row: int | None = None  # of the named person, in the matcher
    looks: deque[Observation] = field(default_factory=lambda: deque(maxlen=_MOST_KEPT))
    distances: Floats = field(init=False)  # pooled, to everyone
    point: Floats = field(init=False)  # pooled
    _on_trial: bool = False

    def add(self, look: Observation) -> None:
        if self.row is None and self.looks:
            last = self.looks[-1]
            novelty = min(1.0, self.apart(look) / self.limits.same_face)
            self.tries += novelty * min(1.0, (look.time - last.time) / _ONE_VIEW) * _weight(look)
        self.looks.append(look)
        while len(self.looks) > _KEPT and self._age(self.looks[1]) >= PROOF:
            self.looks.popleft()
        self._decide()

    def restart(self, look: Observation) -> None:
        """Starts again from this look, with a name that the next ones must bear out."""
        self.looks.clear()
        self._on_trial = True
        self.add(look)

    def apart(self, look: Observation) -> float:
        """From a look to this face as it has lately been."""
        return float(self.limits.matcher.space.distances(look.point, self.point[None])[0])

    def from_name(self, look: Observation) -> float:
        """From a look to the person whom this face is taken for."""
        return math.inf if self.row is None else float(look.distances[self.row])

    @property
    def is_young(self) -> bool:
        return self._age(self.looks[0]) < PROOF

    @property
    def is_promising(self) -> bool:
        """Whether a few more looks like the last might earn a name."""
        last = self.looks[-1].distances
        return self.row is None and last.size > 0 and last.min() <= self.limits.naming(self.tries)

    def rebase(self, limits: TrackThresholds) -> None:
        """Judges the same looks again, after people were enrolled, renamed or forgotten."""
        matcher = limits.matcher
        if self.row is not None:
            rows = np.flatnonzero(matcher.index.ids == self.limits.matcher.index.ids[self.row])
            self.row = int(rows[0]) if rows.size else None
        self.limits = limits
        for _ in range(len(self.looks)):
            old = self.looks.popleft()
            self.looks.append(Observation.of(matcher, old.embedding, old.time, weak=old.weak))
        self._decide()

    def _age(self, look: Observation) -> float:
        return self.looks[-1].time - look.time

    def _decide(self) -> None:
        self._pool()
        if not self.distances.size:
            return
        limits = self.limits
        if self.row is not None:
            own = self.distances[self.row]
            limit = limits.naming() if self._on_trial else limits.keeping
            self._on_trial &= self.is_young
            overtaken = own - self.distances.min() > _CLEAR_LEAD * limits.unit
            if own > limit or overtaken:
                self.row = None
        if self.row is None and not self.is_young:
            self._try_naming()

    def _try_naming(self) -> None:
        """Names a face whose latest looks all match, unless its earlier ones speak against it."""
        start = max(index for index, look in enumerate(self.looks) if self._age(look) >= PROOF)
        latest = list(self.looks)[start:]
        worst = np.max([look.distances for look in latest], axis=0)
        row = int(worst.argmin())
        if max(worst[row], self.distances[row]) <= self.limits.naming(self.tries):
            self.row = row
        elif worst[row] <= self.limits.naming(_MOST_TRIES):  # too good for earlier looks to matter
            self.row, self.looks = row, deque(latest, self.looks.maxlen)
            self._pool()

    def _pool(self) -> None:
        times = np.array([look.time for look in self.looks])
        gaps = np.diff(times, prepend=times[0] - PROOF / 2).clip(0.01, _ONE_VIEW)
        weights = gaps * np.exp((times - times[-1]) / _MEMORY) * list(map(_weight, self.looks))
        weights = (weights / weights.sum()).astype(np.float32)
        self.distances = weights @ np.stack([look.distances for look in self.looks])
        points = np.stack([look.point for look in self.looks])
        self.point = self.limits.matcher.space.prepare(weights @ points)


def _weight(look: Observation) -> float:
    return _WEAK if look.weak else 1.0
