"""What goes into the matcher, and what comes out."""

from dataclasses import dataclass, field

from facegauge.arrays import Floats
from facegauge.matching.gauge import Band


@dataclass(frozen=True, slots=True, eq=False)
class Probe:
    """A face to identify."""

    embedding: Floats = field(repr=False)


@dataclass(frozen=True, slots=True)
class Match:
    """Three answers, kept apart: who, what to show, and how often that is right."""

    name: str | None  # null unless the match is close enough to keep the stranger rate
    nearest: str | None  # the closest person, named or not; null in an empty gallery
    distance: float | None
    confidence: float  # the gauge, 0 to 1
    band: Band
    probability: float | None  # that `nearest` is right; null if the profile has none

    def __str__(self) -> str:
        return f"{self.name or 'unknown'} ({self.band}, {self.confidence:.2f})"
