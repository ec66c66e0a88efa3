"""`watch`."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from facegauge.cli import options
from facegauge.cli.identify import advise_on
from facegauge.cli.output import emit, note
from facegauge.errors import UsageError


def watch(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[SOURCE]",
            envvar="FACEGAUGE_SOURCE",
            help="A camera's index (by default 0), a video file or a stream's address.",
        ),
    ] = None,
    events: Annotated[
        bool, typer.Option("--events", help="Write only settled changes, as JSON Lines.")
    ] = False,
    draw: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save an annotated video, such as out.mp4.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let --draw replace a file that it did not make.")
    ] = False,
    zone: Annotated[
        str,
        typer.Option(
            metavar="L,T,R,B", help="Only faces within this part of the picture, each from 0 to 1."
        ),
    ] = "0,0,1,1",
    min_face: Annotated[
        int, typer.Option(min=0, metavar="PIXELS", help="Only faces at least this high.")
    ] = 0,
    mqtt: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="FACEGAUGE_MQTT",
            help="Publish the settled state to mqtt://USER:PASSWORD@HOST:PORT/TOPIC.",
        ),
    ] = None,
    mqtt_ca: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            envvar="FACEGAUGE_MQTT_CA",
            help="Trust this certificate, for an mqtts:// broker that signs its own.",
        ),
    ] = None,
    everyone: Annotated[
        bool, typer.Option("--everyone", help="Give each face's distance to everyone enrolled.")
    ] = False,
    stranger_rate: options.StrangerRate = 0.01,
    stranger_share: options.StrangerShare = 0.5,
    profile: options.ProfileName = None,
    gallery: options.GalleryFile = None,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Follow who is in front of a camera, or in a video. Ctrl-C stops it."""
    from facegauge.cli.semaphore import Screen
    from facegauge.live import TrackerSettings, Video, Watcher
    from facegauge.live.address import is_live
    from facegauge.live.mqtt import Publisher
    from facegauge.reports.recording import check_destination, recording

    live = source is None or is_live(source)
    if draw:
        check_destination(draw, overwrite=overwrite, inputs=[] if live else [source])
    settings = TrackerSettings(zone=_zone_of(zone), min_face=min_face)
    stop = _Stop()
    with stop.expected(), ExitStack() as stack:
        opened = stack.enter_context(
            options.open_gallery(
                gallery,
                models,
                profile=profile,
                stranger_rate=stranger_rate,
                stranger_share=stranger_share,
            )
        )
        publisher = (
            stack.enter_context(Publisher(mqtt, ca_file=mqtt_ca, live=live, report=note))
            if mqtt
            else None
        )
        video = stack.enter_context(Video(0 if source is None else source))
        advise_on(opened.matcher(), opened.path)
        watcher = Watcher(opened, settings=settings)
        film = stack.enter_context(recording(draw, video)) if draw else None
        screen = None if json or events else stack.enter_context(Screen(video))
        announce = screen.announce if screen else emit
        if screen or events:
            stack.callback(lambda: [announce(event) for event in watcher.finish()])
        had_signal = True
        for photo, time in video:
            with stop.afterwards():
                frame = watcher.see(photo, time, everyone=everyone)
                if frame.signal != had_signal:
                    had_signal = frame.signal
                    note(f"{video.label}: {'back' if had_signal else 'no picture; reconnecting'}")
                if publisher:
                    publisher.publish(frame)
                if film and photo:
                    film.add(photo, frame)
                if screen or events:
                    for event in frame.events:
                        announce(event)
                else:
                    emit(frame)
                if screen:
                    screen.show(frame)


def _zone_of(text: str) -> tuple[float, float, float, float]:
    try:
        left, top, right, bottom = map(float, text.split(","))
    except ValueError:
        raise UsageError(f"expected a zone like 0.2,0,1,1; got {text!r}") from None
    return left, top, right, bottom


class _Stop:
    """Ctrl-C, a service manager's SIGTERM and a closed terminal are ordinary ways to finish."""

    def __init__(self) -> None:
        self._busy = self._asked = False

    @contextmanager
    def expected(self) -> Iterator[None]:
        with ExitStack() as stack, suppress(KeyboardInterrupt):
            if threading.current_thread() is threading.main_thread():
                for kind in (signal.SIGINT, signal.SIGTERM):
                    stack.callback(signal.signal, kind, signal.signal(kind, self._ask))
                hangup = getattr(signal, "SIGHUP", None)
                if hangup and signal.getsignal(hangup) != signal.SIG_IGN:  # as under nohup
                    stack.callback(signal.signal, hangup, signal.signal(hangup, self._hang_up))
            yield

    @contextmanager
    def afterwards(self) -> Iterator[None]:
        """Lets a frame finish, so that none of its events is lost. A second signal does not."""
        self._busy = True
        try:
            yield
        finally:
            self._busy = False
        if self._asked:
            raise KeyboardInterrupt

    def _hang_up(self, number: int, _: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # the shell and the terminal each send one
        self._ask()

    def _ask(self, *_: object) -> None:
        if self._asked or not self._busy:
            raise KeyboardInterrupt
        self._asked = True
