"""What identifying and verifying return. `dataclasses.asdict` gives their JSON."""

from dataclasses import dataclass, fields
from typing import Self

from facegauge.matching.gauge import Band
from facegauge.matching.match import Match, Reason, Verdict, describe
from facegauge.vision import Box


@dataclass(frozen=True, slots=True)
class IdentifiedFace(Match):
    """A match, and where in the photo the face is."""

    box: Box

    @classmethod
    def of(cls, match: Match, box: Box) -> Self:
        return cls(**{field.name: getattr(match, field.name) for field in fields(Match)}, box=box)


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
    verdict: Verdict  # `known` for one person, `stranger` for two, else `unclear`
    reason: Reason | None  # why it is unclear
    boxes: tuple[Box | None, Box | None]  # the faces that were compared; None for an embedding

    def __bool__(self) -> bool:
        return self.same

    def __str__(self) -> str:
        answers = {Verdict.KNOWN: "the same person", Verdict.STRANGER: "different people"}
        answer = answers.get(self.verdict) or describe(self.verdict, self.reason)
        return f"{answer} ({self.band}, {self.confidence:.2f})"
