"""Keeps a face's reading from flickering, and says when it has settled."""

import math
from dataclasses import dataclass, field, replace

from facegauge.live.evidence import Evidence
from facegauge.live.results import Change, Settled
from facegauge.live.settings import TrackerSettings
from facegauge.matching.gauge import GREEN_FROM, YELLOW_FROM, Band
from facegauge.matching.match import Match, Verdict

_CONFIDENCE_RANGES = {
    Band.RED: (0.0, math.nextafter(YELLOW_FROM, 0)),
    Band.YELLOW: (YELLOW_FROM, math.nextafter(GREEN_FROM, 0)),
    Band.GREEN: (GREEN_FROM, 1.0),
}


@dataclass(slots=True)
class Semaphore:
    """The light of one face: what it shows now, and what has lasted long enough to act on."""

    settings: TrackerSettings = field(default_factory=TrackerSettings)
    settled: Settled | None = None
    _showing: Settled | None = None
    _since: float = 0.0

    def read(self, evidence: Evidence, time: float) -> Match:
        """What to show now: red without a name, and never red with one."""
        match = evidence.match
        if evidence.row is not None:
            band = self._band_of_named(match.confidence, time)
            now = Settled(match.nearest, band, Verdict.KNOWN, None)
        elif evidence.is_stranger:
            now = Settled(None, Band.RED, Verdict.STRANGER, None)
        else:
            now = Settled(None, Band.RED, Verdict.UNCLEAR, evidence.doubt)
        if now != self._showing:
            self._since = time
        self._showing = now
        low, high = _CONFIDENCE_RANGES[now.band]
        confidence = min(max(match.confidence, low), high)
        return replace(
            match,
            name=now.name,
            confidence=confidence,
            band=now.band,
            verdict=now.verdict,
            reason=now.reason,
        )

    def settle(self, time: float, *, seen: bool) -> Change | None:
        """Settles what is showing, if it has lasted. A withdrawn name takes effect at once."""
        before, now = self.settled, self._showing
        if now is None or now == before:
            self.settled = now  # only its reason may differ
            return None
        withdrawn = before is not None and before.name not in (None, now.name)
        if not (withdrawn or (seen and time - self._since >= self.settings.settle_time)):
            return None
        self.settled = now
        return Change.CHANGED if before else Change.ARRIVED

    def _band_of_named(self, confidence: float, time: float) -> Band:
        """Yellow or green, with hysteresis at the edge between them."""
        shown = self._showing.band if self._showing else Band.RED
        past_edge = abs(confidence - GREEN_FROM) >= self.settings.band_margin
        if shown is Band.RED or (past_edge and time - self._since >= self.settings.band_time):
            return Band.GREEN if confidence >= GREEN_FROM else Band.YELLOW
        return shown
