"""What goes into the matcher, and what comes out."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from facegauge.arrays import Floats
from facegauge.matching.gauge import Band


class Verdict(StrEnum):
    """Whether a program may act on an answer."""

    KNOWN = "known"
    """The face has a name."""
    UNCLEAR = "unclear"
    """It is neither near enough for a name nor far enough to rule everyone out."""
    STRANGER = "stranger"
    """It lies so far from everyone that at most 1% of enrolled people's faces would."""


class Reason(StrEnum):
    """Why a verdict is `unclear`."""

    SMALL = "small"
    DARK = "dark"
    BLURRED = "blurred"
    TURNED = "turned"
    COVERED = "covered"
    """Something hides part of the face."""
    BORDERLINE = "borderline"
    """The picture is good, but the distance lies between the two other verdicts."""
    NEW = "new"
    """In video: the face has not yet been seen for long enough."""


@dataclass(frozen=True, slots=True, eq=False)
class Probe:
    """A face to identify: its embedding, and what is known of its quality."""

    embedding: Floats = field(repr=False)
    poorness: float = 0.0  # 0 for a good picture, 1 for one that is clearly small, dark or blurred
    magnitude: float = math.inf  # the length of the network's output, before it was scaled to 1
    flaw: Reason | None = None  # the picture's worst fault
    conclusive: bool = True  # false if the face is seen too badly to rule anyone out


@dataclass(frozen=True, slots=True)
class Reading:
    """What one distance means. True in a condition only if it is a match.

    Attributes:
        match: Whether the distance is small enough for a name.
        confidence: The gauge, from 0 to 1.
        band: The gauge's colour.
        probability: How often the nearest person is right; None under fixed bands.
        verdict: `known` for a match, else `stranger` or `unclear`.
        reason: Why the verdict is `unclear`; None otherwise.
    """

    match: bool
    confidence: float
    band: Band
    probability: float | None
    verdict: Verdict
    reason: Reason | None

    def __bool__(self) -> bool:
        return self.match

    def __str__(self) -> str:
        answer = "match" if self.match else f"no match, {describe(self.verdict, self.reason)}"
        return f"{answer} ({self.band}, {self.confidence:.2f})"


@dataclass(frozen=True, slots=True)
class Match:
    """Who a face is, and how sure that is. True in a condition only if it has a name.

    Attributes:
        name: The person; None unless the match is close enough to keep the stranger rate.
        nearest: The closest person, named or not; None in an empty gallery.
        distance: From the face to `nearest`; None in an empty gallery.
        confidence: The gauge, from 0 to 1.
        band: The gauge's colour.
        probability: How often `nearest` is right; None under fixed bands.
        verdict: `known` with a name, else `stranger` or `unclear`.
        reason: Why the verdict is `unclear`; None otherwise.
    """

    name: str | None
    nearest: str | None
    distance: float | None
    confidence: float
    band: Band
    probability: float | None
    verdict: Verdict
    reason: Reason | None

    def __bool__(self) -> bool:
        return self.name is not None

    def __str__(self) -> str:
        return f"{label(self.name, self.verdict, self.reason)} ({self.band}, {self.confidence:.2f})"


def describe(verdict: Verdict, reason: Reason | None) -> str:
    """In words, such as "stranger" or "unclear: dark"."""
    return f"{verdict}: {reason}" if reason else str(verdict)


def label(name: str | None, verdict: Verdict, reason: Reason | None) -> str:
    """The name, or else words such as "unknown, stranger"."""
    return name or f"unknown, {describe(verdict, reason)}"
