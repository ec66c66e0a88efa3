"""Runs a home's cameras, visit log and MQTT devices in one process."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from time import monotonic
from typing import Self

from facegauge.live.camera import Camera
from facegauge.live.config import HomeConfig, MqttConfig
from facegauge.live.last_seen import LastSeen
from facegauge.live.mqtt import Publisher
from facegauge.live.recorder import VisitRecorder
from facegauge.people.gallery import Gallery

_log = logging.getLogger("facegauge")
_STOPPING = 3.0  # seconds for the cameras to stop; one that is still connecting is left behind


class Home:
    """What `serve --config` runs beside the page. It runs for the length of a `with` block.

    At the end it saves the visits under way, and tells the broker that nobody is there.

    Args:
        gallery: The people to name, and where visits are kept.
        config: By default there are no cameras, and only old visits are expired.

    Attributes:
        cameras: Each `Camera` by its name.

    Example:
        >>> with Home(gallery, HomeConfig.load("home.toml")) as home:
        ...     print([camera.status.online for camera in home.cameras.values()])
    """

    def __init__(self, gallery: Gallery, config: HomeConfig | None = None) -> None:
        self.gallery, self.config = gallery, config or HomeConfig()
        self.cameras: dict[str, Camera] = {}

    def __enter__(self) -> Self:
        gallery, config = self.gallery, self.config
        with ExitStack() as stack:
            self.recorder = VisitRecorder(gallery, config.visits, list(config.cameras))
            stack.callback(self.recorder.close)
            closers: list[Callable[[], None]] = []
            stack.callback(_all_at_once, closers)
            stack.callback(self._stop_cameras)
            last_seen = None
            if config.mqtt:
                # This one connection reports on the broker for all of them.
                last_seen = LastSeen(
                    config.mqtt.broker, gallery, enabled=config.mqtt.last_seen, report=_log.warning
                )
                closers.append(last_seen.close)
            for name, camera in config.cameras.items():
                publisher = _publisher_for(name, config.mqtt) if config.mqtt else None
                if publisher:
                    closers.append(publisher.close)
                self.cameras[name] = Camera(
                    name,
                    camera,
                    gallery,
                    save=self.recorder.save if config.visits.keep_days else None,
                    publisher=publisher,
                    on_frame=last_seen.note if last_seen else None,
                )
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def is_healthy(self) -> bool:
        """Whether all its threads run. A camera that is offline does not count against it."""
        threads = (self.recorder.thread, *(each.thread for each in self.cameras.values()))
        return all(thread.is_alive() for thread in threads)

    def _stop_cameras(self) -> None:
        deadline = monotonic() + _STOPPING
        for camera in self.cameras.values():
            camera.stop()
        for camera in self.cameras.values():
            camera.thread.join(max(0.0, deadline - monotonic()))


def _publisher_for(camera: str, config: MqttConfig) -> Publisher:
    broker = replace(config.broker, topic=f"{config.broker.topic}/{camera}")
    return Publisher(broker, name=camera, snapshots=config.snapshots)


def _all_at_once(jobs: list[Callable[[], None]]) -> None:
    """So that a slow broker delays the end once, and not once for each camera."""
    with ThreadPoolExecutor(len(jobs) or 1) as pool:
        list(pool.map(lambda job: job(), jobs))
