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
    """A trait that speaks for an animal."""

    trait: str
    percentile: float  # the face's, among people, 0 to 1
    text: str  # "eyes wider apart than 87% of people"

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class AnimalMatch:
    """One of the animals shown."""

    animal: str
    percent: float
    reasons: tuple[TraitReason, ...]  # the weightiest first

    def __str__(self) -> str:
        return f"{self.animal} {self.percent:.0f}%"


@dataclass(frozen=True, slots=True, kw_only=True)
class Resemblance:
    """The winner and its runners-up for one person, from one photo or several pooled."""

    matches: tuple[AnimalMatch, ...]
    survival: float  # how often another photo of the person would keep the winner
    proportions: Mapping[str, float]
    percentiles: Mapping[str, float]  # among people, 0 to 1
    method: Method
    used: tuple[int, ...]  # positions of the photos that were pooled, the most frontal first
    skipped: Mapping[int, PhotoError]  # and of those that could not be, with the cause
    mixed: bool  # the photos seem to show more than one person
    frontality: Frontality  # of the most frontal photo
    face: Face = field(repr=False)  # in that photo
    cast: Cast = field(repr=False, compare=False)

    @property
    def winner(self) -> AnimalMatch:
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
