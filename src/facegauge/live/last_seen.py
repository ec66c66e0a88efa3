"""Keeps a last-seen sensor in Home Assistant for each person, and for nobody else."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from time import monotonic

from facegauge.errors import FacegaugeError
from facegauge.live import discovery
from facegauge.live.broker import Broker
from facegauge.live.link import CLOSING, Link
from facegauge.live.results import Change, Frame
from facegauge.people.gallery import Gallery

_TICK = 0.5  # seconds between two looks at the gallery
_REFRESH = 60.0  # seconds between updates for someone who stays
_ALL_UP_TO = 100  # people; in a larger gallery, each gets a sensor when first seen


class LastSeen:
    """The broker keeps the sensors between runs, so each run clears those of people who are gone.

    It also keeps the service's own status, `online` or `offline`, at `TOPIC/status`.

    Args:
        enabled: If False, it only clears the sensors that earlier runs left.
        report: Is told when the broker goes or comes back.
    """

    def __init__(
        self, broker: Broker, gallery: Gallery, *, enabled: bool, report: Callable[[str], None]
    ) -> None:
        self._topic, self._gallery, self._enabled = broker.topic, gallery, enabled
        self._lock = threading.Lock()
        self._on_broker: set[str] = set()  # the keys of all sensors that it may hold
        self._seen: dict[str, str] = {}  # times that are not sent yet, by name
        self._noted: dict[str, float] = {}  # when each was last put there
        self._names: list[str] = []
        self._keys: dict[str, str] = {}  # of those names
        self._closed = threading.Event()
        status = f"{broker.topic}/status"
        self._link = Link(
            broker,
            status,
            "offline",
            report=report,
            subscriptions=discovery.person_topics(broker.topic, "+"),
            on_retained=self._found,
        )
        self._link.keep({status: "online"})
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def note(self, frame: Frame) -> None:
        """Takes any camera's frames, and returns at once."""
        for event in frame.events:
            if event.name and event.event is Change.LEFT:
                self._saw(event.name)
        for face in frame.faces:
            name = face.settled and face.settled.name
            if name and monotonic() - self._noted.get(name, -_REFRESH) >= _REFRESH:
                self._saw(name)

    def close(self) -> None:
        self._closed.set()
        self._thread.join(CLOSING)
        self._link.close(monotonic() + CLOSING)

    def _saw(self, name: str) -> None:
        with self._lock:
            self._seen[name] = datetime.now().astimezone().isoformat(timespec="seconds")
            self._noted[name] = monotonic()

    def _found(self, topic: str) -> None:
        with self._lock:
            self._on_broker.add(topic.removesuffix("/config").rpartition("/")[2])

    def _run(self) -> None:
        closed = False
        while not closed:
            closed = self._closed.wait(_TICK)
            with suppress(FacegaugeError):  # the cameras report a gallery that cannot be read
                self._update()

    def _update(self) -> None:
        names = self._gallery.matcher().index.names if self._enabled else []
        changed, messages = names != self._names, {}
        if changed:
            self._names, self._keys = names, {name: discovery.person_key(name) for name in names}
        with self._lock:
            seen, self._seen = self._seen, {}
            due = names if changed and len(names) <= _ALL_UP_TO else []
            for name in self._keys.keys() & {*due, *seen}:
                config, state = discovery.person_topics(self._topic, self._keys[name])
                messages[config] = discovery.person_entity(self._topic, name)
                messages |= {state: seen[name]} if name in seen else {}
                self._on_broker.add(self._keys[name])
            for key in self._on_broker.difference(self._keys.values()):
                messages |= dict.fromkeys(discovery.person_topics(self._topic, key), "")
                self._on_broker.remove(key)
        if messages:
            self._link.keep(messages)
