"""The answer: which animals a face resembles, why, and how firmly."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from facegauge.animals.cast import Cast
from facegauge.animals.frontality import Frontality
from facegauge.animals.ranking import Method
from facegauge.errors import PhotoError
from facegauge.vision import Face

CAVEAT = "Resemblance for fun: not a probability, and there is no right answer."


@dataclass(frozen=True, slots=True)
class TraitReason:
    """A trait that speaks for an animal.

    Attributes:
        trait: The proportion's name.
        percentile: Where the face lies among people on it, from 0 to 1.
        text: The same in words: "eyes wider apart than 87% of people".
    """

    trait: str
    percentile: float
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class AnimalMatch:
    """One of the animals shown.

    Attributes:
        animal: Its name.
        percent: The resemblance, from 0 to 100. It is not a probability.
        reasons: The traits that speak for it, strongest first.
    """

    animal: str
    percent: float
    reasons: tuple[TraitReason, ...]

    def __str__(self) -> str:
        return f"{self.animal} {self.percent:.0f}%"


@dataclass(frozen=True, slots=True, kw_only=True)
class Resemblance:
    """The animals that one person resembles, from one photo or from several together.

    Attributes:
        matches: The winner, and then the runners-up.
        survival: How often another photo of the person would give the same winner, from 0 to 1.
        proportions: The face's six proportions, by name.
        percentiles: Where each lies among people, from 0 to 1.
        method: The method that ranked the animals.
        used: The positions of the photos that were used, the most frontal first.
        skipped: The positions of the other photos, each with the cause.
        mixed: Whether the photos seem to show more than one person.
        frontality: How squarely the most frontal photo faces the camera.
    """

    matches: tuple[AnimalMatch, ...]
    survival: float
    proportions: Mapping[str, float]
    percentiles: Mapping[str, float]
    method: Method
    used: tuple[int, ...]
    skipped: Mapping[int, PhotoError]
    mixed: bool
    frontality: Frontality
    face: Face = field(repr=False)  # in that photo
    cast: Cast = field(repr=False, compare=False)

    @property
    def winner(self) -> AnimalMatch:
        """The best match."""
        return self.matches[0]

    @property
    def steadiness(self) -> str:
        """`survival` in words."""
        tenths = min(9, round(10 * self.survival))
        often = f"about {tenths} time{'s' * (tenths > 1)} in 10" if tenths else "only rarely"
        return f"Another photo would give the same animal {often}."

    def __str__(self) -> str:
        why = "; ".join(map(str, self.winner.reasons))
        rest = ", ".join(map(str, self.matches[1:]))
        return f"{self.winner}: {why}\nThen {rest}.\n{self.steadiness}\n{CAVEAT}"
