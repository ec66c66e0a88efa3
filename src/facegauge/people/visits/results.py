"""What goes into the visit log, and what comes out."""

from dataclasses import dataclass, field
from datetime import datetime

from facegauge.matching.gauge import Band
from facegauge.matching.match import Match, Reason, Verdict
from facegauge.people.records import Sample


@dataclass(frozen=True, slots=True)
class Visit:
    """One person's stay in front of one camera.

    Attributes:
        id: Never used again.
        camera: The name that the configuration gives it.
        start: When the face was first seen, in the time zone that the service was in.
        end: When it was last seen.
        time_zone: That zone's name at the time, such as "CET".
        name: Who it was. After a correction, this and `verdict` are what the user said.
        verdict: `known`, `unclear` or `stranger`.
        reason: Why the verdict is `unclear`; None otherwise.
        nearest: The closest enrolled person, to whom the numbers refer.
        distance: To that person, at the visit's best moment.
        confidence: The gauge at that moment, from 0 to 1.
        band: The gauge's colour.
        probability: How often `nearest` is right at such a reading.
        corrected: Whether the user has said who it was.
        first_name: The name that the camera gave, before any correction.
        learnt: How many of its frames a correction has enrolled.
        repeats: How many visits in the log seem to show this same unnamed person; else 0.
    """

    id: int
    camera: str
    start: datetime
    end: datetime
    time_zone: str
    name: str | None
    verdict: Verdict
    reason: Reason | None
    nearest: str | None
    distance: float | None
    confidence: float
    band: Band
    probability: float | None
    corrected: bool
    first_name: str | None
    learnt: int
    repeats: int


@dataclass(frozen=True, slots=True)
class Lookalike:
    """A visitor whom the user has said to be none of the enrolled people.

    Attributes:
        visit: The id of the visit that was corrected. It may have expired.
        name: The name that this face is no longer given.
    """

    visit: int
    name: str


@dataclass(frozen=True, slots=True)
class VisitFrame:
    """One of a visit's best views."""

    sample: Sample
    score: float  # higher is better
    usable: bool  # good enough to enrol


@dataclass(frozen=True, slots=True)
class Stay:
    """A visit as a camera reports it, while it goes on or once it has ended."""

    camera: str
    start: float  # Unix time
    end: float
    match: Match
    nearest: int | None  # the id of that person, which outlasts a rename
    frames: tuple[VisitFrame, ...] = field(repr=False)  # best first; at least one
    finished: bool = True
    resumes: bool = False  # it began just when and where another face was lost
