"""Watches one camera on a thread of its own, for as long as the service runs."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

from facegauge.errors import FacegaugeError
from facegauge.live.address import label_of
from facegauge.live.config import CameraConfig
from facegauge.live.mqtt import Publisher
from facegauge.live.results import Frame, TrackedFace
from facegauge.live.settings import Zone
from facegauge.live.stays import StayCollector
from facegauge.live.video import Video
from facegauge.live.watcher import Watcher
from facegauge.people.gallery import Gallery
from facegauge.people.visits.results import Stay
from facegauge.vision import Photo

_log = logging.getLogger("facegauge")
_FIRST_RETRY, _LONGEST_RETRY = 0.5, 3.0  # seconds


@dataclass(frozen=True, slots=True)
class CameraStatus:
    """How a camera is doing. It says nothing of the camera's address.

    Attributes:
        online: Whether pictures are arriving.
        problem: Why not; None while it is online.
        zone: Left, top, right and bottom of where faces count, each from 0 to 1.
        faces: Who is in view, largest first.
    """

    name: str
    online: bool
    problem: str | None
    zone: Zone
    faces: list[TrackedFace]


class Camera:
    """Whatever goes wrong with it is logged and tried again, and touches no other camera.

    Args:
        save: Takes its stays; without it, none is collected.
        on_frame: Is given every frame, on the camera's thread.
    """

    def __init__(
        self,
        name: str,
        config: CameraConfig,
        gallery: Gallery,
        *,
        save: Callable[[object, Stay], None] | None = None,
        publisher: Publisher | None = None,
        on_frame: Callable[[Frame], None] | None = None,
    ) -> None:
        self.name, self._config = name, config
        self._watcher = Watcher(gallery, settings=config.settings)
        self._stays = save and StayCollector(name, self._watcher, save)
        self._publisher, self._on_frame = publisher, on_frame
        self.latest: tuple[Photo, Frame] | None = None  # while it is online
        self._problem: str | None = "connecting"
        self._time = 0.0
        self._stopped = threading.Event()
        self.thread = threading.Thread(target=self._run, name=f"facegauge-{name}", daemon=True)
        self.thread.start()

    @property
    def status(self) -> CameraStatus:
        latest, problem = self.latest, self._problem
        faces = latest[1].faces if latest else []
        return CameraStatus(self.name, problem is None, problem, self._config.zone, faces)

    def stop(self) -> None:
        """Returns at once. The thread ends its visits, and then itself."""
        self._stopped.set()

    def _run(self) -> None:
        wait = _FIRST_RETRY
        while not self._stopped.is_set():
            try:
                self._watch()
                self._go_offline("stopped" if self._stopped.is_set() else "the recording has ended")
                self._stopped.wait()
            except FacegaugeError as error:
                self._go_offline(str(error).removeprefix(f"{label_of(self._config.source)}: "))
            except Exception as error:  # its text might hold the address
                self._go_offline(f"a fault in facegauge ({type(error).__name__}); please report it")
            self._stopped.wait(wait)
            wait = min(2 * wait, _LONGEST_RETRY)

    def _watch(self) -> None:
        with Video(self._config.source, real_time=True, stop=self._stopped) as video:
            for photo, time in video:
                self._time = time
                self._hand_on(photo, self._watcher.see(photo, time))
                self._set_problem(None if photo else "no picture; reconnecting")

    def _go_offline(self, problem: str) -> None:
        self._hand_on(None, Frame(0, self._time, [], self._watcher.finish(), signal=False))
        self._set_problem(problem)

    def _hand_on(self, photo: Photo | None, frame: Frame) -> None:
        self.latest = (photo, frame) if photo else None
        if self._stays:
            self._stays.add(photo, frame)
        if self._publisher:
            self._publisher.publish(frame, photo)
        if self._on_frame:
            self._on_frame(frame)

    def _set_problem(self, problem: str | None) -> None:
        if problem != self._problem and not self._stopped.is_set():
            level = logging.WARNING if problem else logging.INFO
            _log.log(
                level, "camera %s: %s", self.name, f"offline: {problem}" if problem else "online"
            )
        self._problem = problem
