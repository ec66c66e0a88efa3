"""What identifying and verifying return. `dataclasses.asdict` gives their JSON."""

from dataclasses import dataclass
from typing import Self

from facegauge.matching.gauge import Band
from facegauge.matching.match import Match
from facegauge.vision import Box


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
    boxes: tuple[Box | None, Box | None]  # the faces that were compared; None for an embedding

    def __bool__(self) -> bool:
        return self.same

    def __str__(self) -> str:
        verdict = "the same person" if self.same else "different people"
        return f"{verdict} ({self.band}, {self.confidence:.2f})"
