"""Moves between a photo and square patches of it. A place is the complex number x + yj."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Similarity:
    """Turns, scales and shifts a place."""

    turn: complex
    shift: complex

    def __call__(self, place: complex) -> complex:
        return self.turn * place + self.shift

    def inverse(self) -> "Similarity":
        return Similarity(1 / self.turn, -self.shift / self.turn)

    def then(self, other: "Similarity") -> "Similarity":
        return Similarity(other.turn * self.turn, other(self.shift))

    @classmethod
    def fit(cls, places: Sequence[complex], targets: Sequence[complex]) -> "Similarity":
        """The least-squares move of `places` onto `targets`."""
        centre, target_centre = sum(places) / len(places), sum(targets) / len(targets)
        offsets = [place - centre for place in places]
        agreement = sum(o.conjugate() * t for o, t in zip(offsets, targets, strict=True))
        turn = agreement / sum(abs(offset) ** 2 for offset in offsets)
        return cls(turn, target_centre - turn * centre)


class Square(NamedTuple):
    """A turned square in a photo."""

    centre: complex
    side: float
    roll: float  # radians, clockwise on screen

    def to_patch(self, side: int) -> Similarity:
        """From the photo to an upright patch of this square."""
        turn = cmath.rect(side / self.side, -self.roll)
        return Similarity(turn, complex(side, side) / 2 - turn * self.centre)
