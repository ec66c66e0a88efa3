"""What identifying and verifying return. `dataclasses.asdict` gives their JSON."""

from dataclasses import dataclass, fields
from typing import Self

from facegauge.matching.gauge import Band
from facegauge.matching.match import Match, Reason, Verdict, describe
from facegauge.vision import Box


@dataclass(frozen=True, slots=True)
class IdentifiedFace(Match):
    """One face in a photo. It has every field of a Match, and its place.

    Attributes:
        box: Where in the photo the face is.
    """

    box: Box

    @classmethod
    def of(cls, match: Match, box: Box) -> Self:
        return cls(**{field.name: getattr(match, field.name) for field in fields(Match)}, box=box)


@dataclass(frozen=True, slots=True)
class IdentifiedPhoto:
    """One photo of a batch.

    Attributes:
        file: The path as it was given; None if the photo had none.
        error: Why the photo could not be read; None if it could.
        faces: Its faces, largest first.
    """

    file: str | None
    error: str | None
    faces: list[IdentifiedFace]


@dataclass(frozen=True, slots=True)
class Verification:
    """Whether two photos show one person. True in a condition when they do.

    Attributes:
        same: Whether they are taken for one person.
        distance: The distance between the two faces.
        confidence: The gauge, from 0 to 1. It is not a probability.
        band: The gauge's colour.
        probability: How often such a pair is one person; None if the profile gives no probability.
        verdict: `known` for one person, `stranger` for two, and otherwise `unclear`.
        reason: Why it is unclear; otherwise None.
        boxes: Where the two faces are. None stands for an embedding that was given without a photo.
    """

    same: bool
    distance: float
    confidence: float
    band: Band
    probability: float | None
    verdict: Verdict
    reason: Reason | None
    boxes: tuple[Box | None, Box | None]

    def __bool__(self) -> bool:
        return self.same

    def __str__(self) -> str:
        answers = {Verdict.KNOWN: "the same person", Verdict.STRANGER: "different people"}
        answer = answers.get(self.verdict) or describe(self.verdict, self.reason)
        return f"{answer} ({self.band}, {self.confidence:.2f})"
