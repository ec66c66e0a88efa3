"""Keeps a face's reading from flickering, and says when it has settled."""

import math
from dataclasses import dataclass

from facegauge.live.evidence import Evidence
from facegauge.live.results import Change, Settled
from facegauge.matching.gauge import GREEN_FROM, YELLOW_FROM, Band
from facegauge.matching.match import Match

_MARGIN = 0.08  # of confidence, by which the edge between yellow and green must be passed
_DWELL = 1.0  # seconds for which either stays, at least
_SETTLING = 0.39  # seconds; a state commits when it is the same at two ticks 0.4 s apart
_RANGES = {
    Band.RED: (0.0, math.nextafter(YELLOW_FROM, 0)),
    Band.YELLOW: (YELLOW_FROM, math.nextafter(GREEN_FROM, 0)),
    Band.GREEN: (GREEN_FROM, 1.0),
}


@dataclass(slots=True)
class Semaphore:
    """One face's light."""

    settled: Settled | None = None
    _showing: Settled | None = None
    _since: float = 0.0

    def read(self, evidence: Evidence, time: float) -> Match:
        """What to show now: red without a name, and never red with one."""
        matcher, row = evidence.limits.matcher, evidence.row
        if row is None:
            match = matcher.match_distances(evidence.distances)
            name, nearest, distance, band = None, match.nearest, match.distance, Band.RED
            confidence, probability = match.confidence, match.probability
        else:
            name = nearest = matcher.index.names[row]
            distance = float(evidence.distances[row])
            reading = matcher.read(distance, photos=matcher.index.photos[row])
            confidence, probability = reading.confidence, reading.probability
            band = self._band_of_named(confidence, time)
        if Settled(name, band) != self._showing:
            self._showing, self._since = Settled(name, band), time
        low, high = _RANGES[band]
        return Match(name, nearest, distance, min(max(confidence, low), high), band, probability)

    def settle(self, time: float, *, seen: bool) -> Change | None:
        """Commits what is showing if it has lasted. A name that no longer holds goes at once."""
        before, now = self.settled, self._showing
        if now is None or now == before:
            return None
        withdrawn = before is not None and before.name not in (None, now.name)
        if not (withdrawn or (seen and time - self._since >= _SETTLING)):
            return None
        self.settled = now
        return Change.CHANGED if before else Change.ARRIVED

    def _band_of_named(self, confidence: float, time: float) -> Band:
        shown = self._showing.band if self._showing else Band.RED
        clear = abs(confidence - GREEN_FROM) >= _MARGIN and time - self._since >= _DWELL
        if shown is Band.RED or clear:
            return Band.GREEN if confidence >= GREEN_FROM else Band.YELLOW
        return shown
