"""`watch` in a terminal: a semaphore and a gauge for each face, under a log of events."""

from typing import Self

import rich
from rich.console import Group
from rich.live import Live
from rich.text import Text

from facegauge.cli.output import encodable, meter, show, styled
from facegauge.live import Change, Event, Frame, TrackedFace, Video
from facegauge.matching.gauge import Band
from facegauge.matching.match import describe, label

_NEAREST_SHOWN = 5


class Screen:
    """Where the output is no terminal, only the log is written."""

    def __init__(self, video: Video) -> None:
        self._video = video
        self._frame: Frame | None = None
        self._anyone = False
        console = rich.get_console()
        self._lamps = ("O", ".") if console.options.ascii_only else ("●", "○")
        self._live = Live(
            console=console, get_renderable=self._view, refresh_per_second=10, transient=True
        )

    def __enter__(self) -> Self:
        if self._live.console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()
        if self._frame and not self._anyone:
            show(f"Nobody stayed in view in {_clock(self._frame.time)} of {self._video.label}.")

    def show(self, frame: Frame) -> None:
        """Returns at once; the view is redrawn on a thread of its own."""
        self._frame = frame

    def announce(self, event: Event) -> None:
        self._anyone = True
        left = event.event is Change.LEFT
        verb = "is now" if event.event is Change.CHANGED else f"{event.event}{'' if left else ','}"
        state = str(event.band)
        if event.name is None:  # always red, so the verdict is what changes
            verdict = describe(event.verdict, event.reason)
            state = f"{state} ({verdict})" if event.event is Change.ARRIVED else verdict
            state = "a stranger" if state == "stranger" else state
        show(
            styled(f"{_clock(event.time):>9}  #{event.track} ", "dim"),
            styled(event.name or "unknown", "bold"),
            f" {verb}",
            styled("" if left else f" {state}", event.band),
        )

    def _view(self) -> Group:
        frame, video = self._frame, self._video
        if frame is None:
            return Group(styled(f"{video.label}: starting", "dim"))
        done = video.frames and not video.live and f" of {_clock(video.frames / video.rate)}"
        status = f"  {_clock(frame.time)}{done or ''}  Ctrl-C stops"
        lines = [Text(), Text.assemble(styled(video.label, "underline"), styled(status, "dim"))]
        for face in sorted(frame.faces, key=lambda face: face.track):
            lines += self._lines_of(face)
        if not frame.faces:
            nothing = "nobody in view" if frame.signal else "no picture; reconnecting"
            lines.append(Text.assemble(self._semaphore(None), styled(nothing, "dim")))
        for line in lines:
            line.no_wrap, line.overflow = True, "ellipsis"
            line.plain = encodable(line.plain)
        return Group(*lines)

    def _lines_of(self, face: TrackedFace) -> list[Text]:
        details = "" if face.distance is None else f"  distance {face.distance:.2f}"
        line = Text.assemble(
            self._semaphore(face.band),
            meter(face.confidence, face.band),
            styled(f" #{face.track} ", "dim"),
            styled(label(face.name, face.verdict, face.reason), "bold"),
            styled(details + "  (held)" * face.held, "dim"),
        )
        if not face.distances:
            return [line]
        nearest = sorted(face.distances.items(), key=lambda each: each[1])[:_NEAREST_SHOWN]
        return [line, styled(" " * 9 + "  ".join(f"{n} {d:.2f}" for n, d in nearest), "dim")]

    def _semaphore(self, lit: Band | None) -> Text:
        on, off = self._lamps
        lamps = (styled(f"{on} ", b) if b is lit else styled(f"{off} ", "dim") for b in Band)
        return Text.assemble("  ", *lamps, " ")


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
