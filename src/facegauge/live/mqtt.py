"""Publishes one camera's settled state and arrivals over MQTT, for Home Assistant or any other."""

import io
import json
from collections.abc import Callable
from datetime import datetime
from time import monotonic
from typing import Self

from PIL import Image

from facegauge.files import StrPath
from facegauge.live.arrivals import Arrivals
from facegauge.live.broker import Broker
from facegauge.live.discovery import OFF, camera_entities
from facegauge.live.link import CLOSING, Link
from facegauge.live.results import Change, Event, Frame
from facegauge.matching.gauge import Band
from facegauge.matching.match import Verdict
from facegauge.vision import Box, Photo
from facegauge.vision.geometry import Square

_FILE_BACKLOG = 6  # states; few enough to be sent while closing
_CONFIDENCE_STEP = 0.1  # a smaller change is not worth a message
_SNAPSHOT_SIDE, _SNAPSHOT_VIEW = 320, 2.0  # pixels, and heights of the face


class Publisher:
    """Mirrors a watcher's settled state on a broker. No call waits for it, except `close`.

    Args:
        url: mqtt[s]://[USER[:PASSWORD]@]HOST[:PORT][/TOPIC]
        ca_file: A certificate to trust, for a broker that signs its own.
        name: The device's name in Home Assistant; by default the topic.
        snapshots: Whether to send a picture of each face that arrives.
        live: False for a file, whose visits pass too fast for the latest state alone to show them.
        report: Is told, from another thread, when the broker goes or comes back.

    Raises:
        UsageError: If the address or the certificate cannot be read.

    Example:
        >>> with Publisher("mqtt://hub.local", report=print) as publisher:
        ...     for frame in watch(gallery, 0):
        ...         publisher.publish(frame)
    """

    def __init__(
        self,
        url: str | Broker,
        *,
        ca_file: StrPath | None = None,
        name: str | None = None,
        snapshots: bool = False,
        live: bool = True,
        report: Callable[[str], None] | None = None,
    ) -> None:
        broker = Broker.parse(url, ca_file) if isinstance(url, str) else url
        self._topic, self._snapshots, self._live = broker.topic, snapshots, live
        self._state, self._availability = f"{broker.topic}/state", f"{broker.topic}/availability"
        self._present: dict[int, Event] = {}
        self._confidence: dict[int, float] = {}  # of each of those, as last published
        self._arrivals = Arrivals()
        self._online: bool | None = None
        backlog, empty = 1 if live else _FILE_BACKLOG, self._payload()
        # A connection has one will. With two, even a kill leaves no name in a retained message.
        self._states = Link(broker, self._state, empty, backlog=backlog, report=report)
        self._status = Link(broker, self._availability, "offline")
        self._states.keep({self._state: empty})
        self._status.keep(camera_entities(broker.topic, name or broker.topic, snapshots=snapshots))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def publish(self, frame: Frame, photo: Photo | None = None) -> None:
        """Takes every frame of one watcher, in order, and returns at once.

        Args:
            frame: What the watcher made of it.
            photo: The frame's picture, which only snapshots need.
        """
        if frame.signal != self._online:
            self._online = frame.signal
            self._status.keep({self._availability: "online" if frame.signal else "offline"})
        changed = bool(frame.events)
        for face in frame.faces:
            moved = abs(face.confidence - self._confidence.get(face.track, 0)) >= _CONFIDENCE_STEP
            if face.settled and (frame.events or (self._live and moved)):
                self._confidence[face.track], changed = round(face.confidence, 2), True
        for event in self._arrivals.add(frame):
            self._announce(event, frame, photo)
        for event in frame.events:
            self._present[event.track] = event
            if event.event is Change.LEFT:
                del self._present[event.track]
                self._confidence.pop(event.track, None)
        if changed:
            self._states.keep({self._state: self._payload()})

    def close(self) -> None:
        """Leaves the broker saying that nobody is there, and that the camera is offline."""
        deadline = monotonic() + CLOSING
        self._states.close(deadline)
        self._status.close(deadline)

    def _announce(self, event: Event, frame: Frame, photo: Photo | None) -> None:
        box = next((face.box for face in frame.faces if face.track == event.track), None)
        if self._snapshots and photo and box:  # first, so that an automation finds it there
            self._states.announce(f"{self._topic}/snapshot", _snapshot(photo, box))
        arrival = {
            "event_type": event.verdict,
            "name": event.name,
            "reason": event.reason,
            "band": event.band,
            "confidence": self._confidence.get(event.track, 0.0),
            "time": datetime.now().astimezone().isoformat(timespec="seconds"),
        }
        self._states.announce(f"{self._topic}/arrival", json.dumps(arrival))

    def _payload(self) -> str:
        """The light follows the best-known face, and the longest there among equals."""
        present = self._present.values()
        best = max(
            present,
            key=lambda e: (list(Band).index(e.band), e.verdict is Verdict.STRANGER),
            default=None,
        )
        return json.dumps(
            {
                "band": best.band if best else OFF,
                "name": best and best.name,
                "verdict": best and best.verdict,
                "reason": best and best.reason,
                "confidence": self._confidence.get(best.track, 0.0) if best else 0.0,
                "names": sorted({each.name for each in present if each.name}),
                "faces": len(present),
                "strangers": sum(each.verdict is Verdict.STRANGER for each in present),
            }
        )


def _snapshot(photo: Photo, box: Box) -> bytes:
    view = Square(box.centre, _SNAPSHOT_VIEW * (box.y1 - box.y0), 0.0)
    file = io.BytesIO()
    Image.fromarray(photo.warp(view.to_patch(_SNAPSHOT_SIDE), _SNAPSHOT_SIDE)).save(file, "JPEG")
    return file.getvalue()
