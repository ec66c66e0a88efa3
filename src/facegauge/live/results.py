"""What watching returns. `dataclasses.asdict` gives their JSON."""

from dataclasses import dataclass, field
from enum import StrEnum

from facegauge.matching.gauge import Band
from facegauge.matching.match import Reason, Verdict, label
from facegauge.people.results import IdentifiedFace


@dataclass(frozen=True, slots=True)
class Settled:
    """A reading that has lasted long enough to switch a light."""

    name: str | None
    band: Band
    verdict: Verdict
    reason: Reason | None = field(compare=False)  # a change of reason alone is no event


@dataclass(frozen=True, slots=True)
class TrackedFace(IdentifiedFace):
    """A face in a frame, judged on the whole of its visit."""

    track: int  # the same for as long as the face stays, and never used again
    held: bool  # missed in this frame, and shown where it last was
    settled: Settled | None  # null until it has arrived
    distances: dict[str, float] | None  # to everyone enrolled, if asked for


class Change(StrEnum):
    """What happened to a face."""

    ARRIVED = "arrived"
    CHANGED = "changed"  # its name, band or verdict
    LEFT = "left"


@dataclass(frozen=True, slots=True)
class Event:
    """A settled change."""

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
    """Who is in view at one moment, largest face first."""

    frame: int  # counted from 0
    time: float  # in seconds
    faces: list[TrackedFace]
    events: list[Event]
    signal: bool = True  # false while a camera or stream sends nothing

    def __str__(self) -> str:
        return f"{self.time:.2f} s: {', '.join(map(str, self.faces)) or 'nobody'}"
