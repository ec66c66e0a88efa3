"""What watching returns. `dataclasses.asdict` gives their JSON."""

from dataclasses import dataclass, field
from enum import StrEnum

from facegauge.matching.gauge import Band
from facegauge.matching.match import Reason, Verdict, label
from facegauge.people.results import IdentifiedFace


@dataclass(frozen=True, slots=True)
class Settled:
    """A reading that has lasted long enough to switch a light.

    Attributes:
        name: Who it is; None unless the verdict is `known`.
        band: The gauge's colour.
        verdict: `known`, `unclear` or `stranger`.
        reason: Why the verdict is `unclear`; None otherwise.
    """

    name: str | None
    band: Band
    verdict: Verdict
    reason: Reason | None = field(compare=False)  # a change of reason alone is no event


@dataclass(frozen=True, slots=True)
class TrackedFace(IdentifiedFace):
    """A face in a frame, judged on the whole of its visit.

    Attributes:
        track: The same for as long as the face stays, and never used again.
        held: Whether it was missed in this frame, and is shown where it last was.
        settled: The reading that has lasted long enough to act on; None until it has arrived.
        distances: To everyone enrolled, by name; None unless asked for.
    """

    track: int
    held: bool
    settled: Settled | None
    distances: dict[str, float] | None


class Change(StrEnum):
    """What happened to a face."""

    ARRIVED = "arrived"
    CHANGED = "changed"  # its name, band or verdict
    LEFT = "left"


@dataclass(frozen=True, slots=True)
class Event:
    """A settled change.

    Attributes:
        event: `arrived`, `changed` or `left`.
        frame: The number of the frame that caused it.
        time: That frame's time, in seconds.
        track: Which face it is about.
        name: Who it is, or for `left`, was; None unless the verdict is `known`.
        band: The gauge's colour.
        verdict: `known`, `unclear` or `stranger`.
        reason: Why the verdict is `unclear`; None otherwise.
    """

    event: Change
    frame: int
    time: float
    track: int
    name: str | None
    band: Band
    verdict: Verdict
    reason: Reason | None

    def __str__(self) -> str:
        who = label(self.name, self.verdict, self.reason)
        return f"{self.time:.1f} s: {who} {self.event} ({self.band})"


@dataclass(frozen=True, slots=True)
class Frame:
    """Who is in view at one moment, and what has changed.

    Attributes:
        frame: Its number, counted from 0.
        time: In seconds.
        faces: The faces in view, largest first.
        events: The changes that settled in this frame.
        signal: False while a camera or stream sends nothing.
    """

    frame: int
    time: float
    faces: list[TrackedFace]
    events: list[Event]
    signal: bool = True

    def __str__(self) -> str:
        return f"{self.time:.2f} s: {', '.join(map(str, self.faces)) or 'nobody'}"
