"""Picks from a watcher's events the few that should ring a bell."""

from facegauge.live.results import Change, Event, Frame
from facegauge.matching.match import Verdict

_UNCLEAR_AFTER = 3.0  # seconds; every face starts as unclear, and most are soon decided
_SAME_STAY = 3.0  # seconds; someone who is back within this time only looked away


class Arrivals:
    """A face rings when it is named or found to be a stranger, or when it stays or leaves unclear.

    It rings again only if `unclear` gets an answer, or if a stranger gets a name.
    """

    def __init__(self) -> None:
        self._rung: dict[int, Verdict] = {}  # by track
        self._unclear: dict[int, Event] = {}  # that have not rung yet
        self._left: dict[tuple[Verdict, str | None], float] = {}  # when each answer last left

    def add(self, frame: Frame) -> list[Event]:
        """Takes every frame in order, and returns the events to announce now."""
        due = []
        for event in frame.events:
            rung, answer = self._rung.get(event.track), (event.verdict, event.name)
            if event.event is Change.LEFT:
                due += [self._unclear.pop(event.track)] if event.track in self._unclear else []
                self._rung.pop(event.track, None)
                self._left[answer] = event.time
            elif event.verdict is Verdict.UNCLEAR:
                if rung is None and not self._has_just_left(event):
                    self._unclear.setdefault(event.track, event)
            elif rung not in (Verdict.KNOWN, event.verdict):
                self._unclear.pop(event.track, None)
                self._rung[event.track] = event.verdict
                due += [] if self._has_just_left(event) else [event]
        for track, event in list(self._unclear.items()):
            if frame.time - event.time >= _UNCLEAR_AFTER:
                self._rung[track] = Verdict.UNCLEAR
                due.append(self._unclear.pop(track))
        return due

    def _has_just_left(self, event: Event) -> bool:
        left = self._left.get((event.verdict, event.name))
        return left is not None and 0 <= event.time - left <= _SAME_STAY
