"""A resemblance, or why there is none, in the shape that programs receive."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

from facegauge.animals.frontality import TurnedFaceError
from facegauge.animals.resemblance import CAVEAT, AnimalMatch, Resemblance
from facegauge.errors import PhotoError


@dataclass(frozen=True, slots=True, kw_only=True)
class AnimalRecord:
    """Plain values only; every key is always there."""

    file: str | None
    error: str | None = None
    frontality: float | None = None
    turn: Literal["left", "right"] | None = None  # the way for a refused face to turn
    proportions: Mapping[str, float] | None = None
    percentiles: Mapping[str, float] | None = None
    matches: tuple[AnimalMatch, ...] = ()
    survival: float | None = None
    pooled: int = 0  # photos
    method: str | None = None
    caveat: str = CAVEAT

    @classmethod
    def of(cls, result: Resemblance | PhotoError, *, file: str | None = None) -> Self:
        if isinstance(result, TurnedFaceError):
            score, turn = round(result.frontality.score, 4), result.frontality.turn
            return cls(file=file, error=str(result), frontality=score, turn=turn)
        if isinstance(result, PhotoError):
            return cls(file=file, error=str(result))
        return cls(
            file=file,
            frontality=round(result.frontality.score, 4),
            proportions=result.proportions,
            percentiles=result.percentiles,
            matches=result.matches,
            survival=result.survival,
            pooled=len(result.used),
            method=str(result.method),
        )
