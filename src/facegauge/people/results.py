"""What identifying and verifying return. `dataclasses.asdict` gives their JSON."""

from dataclasses import dataclass
from typing import Self

from facegauge.calibration.gauge import Band
from facegauge.vision import Box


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


@dataclass(frozen=True, slots=True)
class IdentifiedFace(Match):
    """A match, and where in the photo the face is."""

    box: Box

    @classmethod
    def of(cls, match: Match, box: Box) -> Self:
        who = (match.name, match.nearest, match.distance)
        return cls(*who, match.confidence, match.band, match.probability, box)


@dataclass(frozen=True, slots=True)
class IdentifiedPhoto:
    """One photo of a batch: its faces, largest first, or why it could not be read."""

    file: str | None
    error: str | None
    faces: list[IdentifiedFace]


@dataclass(frozen=True, slots=True)
class Verification:
    """Whether two photos show one person. True in a condition when they do."""

    same: bool
    distance: float
    confidence: float
    band: Band
    probability: float | None
    boxes: tuple[Box, Box]  # the faces that were compared

    def __bool__(self) -> bool:
        return self.same

    def __str__(self) -> str:
        verdict = "the same person" if self.same else "different people"
        return f"{verdict} ({self.band}, {self.confidence:.2f})"
