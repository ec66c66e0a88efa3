"""Score normalisation: what two faces say about how near strangers come to them.

Strangers come nearer to a toddler or to a grainy picture than to an adult in a good one, and one
person's pictures also lie further apart. A few numbers, a face's traits, predict both. They are
read from the embedding and the picture's quality. None of them is a label of age or group.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from facegauge.arrays import Floats
from facegauge.matching.schema import Positive, ProfilePart, Vector

# Each is 0 for an ordinary adult in one good photo, and never negative.
TRAITS = (
    "crowding",  # strangers' embeddings lie near this one
    "variability",  # from one picture to the next, the same person's embedding moves far
    "drift",  # it also moves far from one year to the next
    "poorness",  # the picture is small, dark or blurred: see `Probe`
    "weakness",  # the network's output was short, as it is for a face that is hard to see
    "averaging",  # it is the mean of photos that differ: 1 minus its length, up to 0.1
)
DRIFT, POORNESS, WEAKNESS, AVERAGING = range(2, len(TRAITS))
FROM_PICTURE = slice(2)  # the traits that tell of faults which differ from frame to frame
MOST_AVERAGING = 0.1  # a shorter mean shows a changeable face rather than more photos

Weights = Annotated[Vector, Field(min_length=len(TRAITS), max_length=len(TRAITS))]


class QuadraticForm(ProfilePart):
    """`constant + linear·x + Σ squares[i] × (directions[i]·x)²`, or 0 if that is negative."""

    constant: float
    linear: Vector
    directions: tuple[Vector, ...] = Field(max_length=64)
    squares: Vector

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if [len(row) for row in self.directions] != [len(self.linear)] * len(self.squares):
            raise ValueError("each of squares needs a row of directions, as long as linear")
        return self

    def arrays(self) -> tuple[Floats, Floats]:
        """The columns to project on, with `linear` first, and the weights of their squares."""
        return np.array([self.linear, *self.directions]).T, np.array(self.squares)


class PairWeights(ProfilePart):
    """For each trait, a weight on the lesser of two faces' values and one on the greater."""

    constant: float = 0.0
    lesser: Weights
    greater: Weights

    def __call__(self, first: Floats, second: Floats) -> Floats:
        """The weighted sum, for traits of shapes (..., 6) that broadcast."""
        greater = np.array(self.greater, np.float32)
        total: Floats = np.asarray(first @ greater + self.constant + second @ greater)
        # Most faces lack most traits, and a large gallery is searched faster without those.
        present = first.any(axis=tuple(range(first.ndim - 1)))
        for trait in np.flatnonzero(present).tolist():
            if weight := self.lesser[trait] - self.greater[trait]:
                total += weight * np.minimum(first[..., trait], second[..., trait])
        return total


NO_WEIGHTS = PairWeights.model_construct(lesser=(0.0,) * len(TRAITS), greater=(0.0,) * len(TRAITS))


class Normalisation(ProfilePart):
    """The fitted model. See docs/reference/profiles.md."""

    crowding: QuadraticForm
    variability: QuadraticForm
    drift: QuadraticForm
    full_magnitude: Positive  # a shorter output of the network is weak
    scale: PairWeights  # 1 plus this: how near strangers come, against an ordinary pair
    spread: PairWeights  # how much further apart than usual one person's faces may lie
    shift: PairWeights  # is added to the log-odds
    softening: Annotated[float, Field(ge=0)]  # the log-odds are divided by 1 + this × the spread

    @property
    def forms(self) -> tuple[QuadraticForm, ...]:
        """Those that give the first traits, in order."""
        return self.crowding, self.variability, self.drift
