"""Publishes the settled state over MQTT, in a form that Home Assistant discovers."""

import hashlib
import json
import re
from collections.abc import Callable, Collection
from time import monotonic
from typing import Self

from facegauge import __version__
from facegauge.files import StrPath
from facegauge.live.broker import Broker
from facegauge.live.link import Link
from facegauge.live.results import Change, Event, Frame
from facegauge.matching.gauge import Band
from facegauge.matching.match import Verdict

_OFF = "off"  # the band while nobody is there
_FILE_BACKLOG = 6  # states; few enough to be sent while closing
_CLOSING = 2.0  # seconds that a slow broker may add to the end of a run

# Names travel only as JSON values: never in a topic, and never as part of a template.
_WHO = (
    "value_json.names | join(', ') or "
    "('stranger' if value_json.strangers else 'unclear' if value_json.faces else 'nobody')"
)
_ENTITIES = (
    ("sensor", "band", "value_json.band", {"device_class": "enum", "options": [*Band, _OFF]}),
    ("sensor", "who", f"({_WHO})[:255]", {"icon": "mdi:face-recognition"}),
    ("binary_sensor", "someone", "value_json.faces", {"device_class": "occupancy"}),
    ("binary_sensor", "stranger", "value_json.strangers", {"icon": "mdi:account-question"}),
)


class Publisher:
    """Mirrors a watcher's settled state on a broker. No call waits for it, except `close`.

    Args:
        url: mqtt[s]://[USER[:PASSWORD]@]HOST[:PORT][/TOPIC]
        live: False for a file, whose visits pass too fast for the latest state alone to show them.
        report: Is told, from another thread, when the broker goes or comes back.
    """

    def __init__(
        self,
        url: str,
        *,
        ca_file: StrPath | None = None,
        live: bool = True,
        report: Callable[[str], None] | None = None,
    ) -> None:
        broker = Broker.parse(url, ca_file)
        self._state, self._availability = f"{broker.topic}/state", f"{broker.topic}/availability"
        self._present: dict[int, Event] = {}
        self._online: bool | None = None
        backlog = 1 if live else _FILE_BACKLOG
        # A connection has one will. With two, even a kill leaves no name in a retained message.
        self._states = Link(broker, self._state, _state_of([]), backlog=backlog, report=report)
        self._status = Link(broker, self._availability, "offline")
        self._states.keep({self._state: _state_of([])})
        self._status.keep(self._discovery(broker.topic))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def publish(self, frame: Frame) -> None:
        """Takes every frame of one watcher, in order."""
        if frame.signal != self._online:
            self._online = frame.signal
            self._status.keep({self._availability: "online" if frame.signal else "offline"})
        for event in frame.events:
            self._present[event.track] = event
            if event.event is Change.LEFT:
                del self._present[event.track]
        if frame.events:
            self._states.keep({self._state: _state_of(self._present.values())})

    def close(self) -> None:
        """Leaves the broker saying that nobody is there, and that the camera is offline."""
        deadline = monotonic() + _CLOSING
        self._states.close(deadline)
        self._status.close(deadline)

    def _discovery(self, topic: str) -> dict[str, str]:
        plain = re.sub(r"[^a-zA-Z0-9]+", "_", topic)[:40]
        node = f"{plain}_{hashlib.sha256(topic.encode()).hexdigest()[:6]}"
        device = {"identifiers": [node], "name": topic, "model": "facegauge"}
        messages = {}
        for component, key, value, details in _ENTITIES:
            shown = f"'ON' if {value} else 'OFF'" if component == "binary_sensor" else value
            config = {
                "name": key.capitalize(),
                "unique_id": f"{node}_{key}",
                "state_topic": self._state,
                "value_template": f"{{{{ {shown} }}}}",
                "availability_topic": self._availability,
                "device": device,
                "origin": {"name": "facegauge", "sw_version": __version__},
            }
            messages[f"homeassistant/{component}/{node}_{key}/config"] = json.dumps(
                config | details
            )
        return messages


def _state_of(present: Collection[Event]) -> str:
    """The light follows the best-known face, and the longest there among equals."""
    best = max(
        present,
        key=lambda e: (list(Band).index(e.band), e.verdict is Verdict.STRANGER),
        default=None,
    )
    return json.dumps(
        {
            "band": best.band if best else _OFF,
            "name": best and best.name,
            "verdict": best and best.verdict,
            "reason": best and best.reason,
            "names": sorted({each.name for each in present if each.name}),
            "faces": len(present),
            "strangers": sum(each.verdict is Verdict.STRANGER for each in present),
        }
    )
