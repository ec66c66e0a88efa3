"""The messages by which Home Assistant finds our devices and their entities."""

import hashlib
import json
import re
from typing import Any

from facegauge import __version__
from facegauge.live.link import LIFETIME
from facegauge.matching.gauge import Band
from facegauge.matching.match import Verdict

OFF = "off"  # the band while nobody is there

# Names travel only as JSON values: never in a topic, and never as part of a template.
_UNNAMED = "'stranger' if value_json.strangers else 'unclear' if value_json.faces else 'nobody'"
_WHO = f"(value_json.names | join(', ') or ({_UNNAMED}))[:255]"
_CONFIDENCE = "(100 * value_json.confidence) | round | int"
_FROM_STATE = (
    ("sensor", "band", "value_json.band", {"device_class": "enum", "options": [*Band, OFF]}),
    ("sensor", "who", _WHO, {"icon": "mdi:face-recognition"}),
    ("sensor", "confidence", _CONFIDENCE, {"unit_of_measurement": "%", "icon": "mdi:gauge"}),
    ("binary_sensor", "someone", "value_json.faces", {"device_class": "occupancy"}),
    ("binary_sensor", "stranger", "value_json.strangers", {"icon": "mdi:account-question"}),
)


def camera_entities(topic: str, name: str, *, snapshots: bool) -> dict[str, str]:
    """By topic, what describes the camera under `topic`. An empty message removes an entity."""
    entities: list[tuple[str, str, dict[str, Any]]] = []
    for component, key, value, details in _FROM_STATE:
        shown = f"'ON' if {value} else 'OFF'" if component == "binary_sensor" else value
        source = {"state_topic": f"{topic}/state", "value_template": f"{{{{ {shown} }}}}"}
        # Home Assistant is not told when the broker expires a message, so it needs its own limit.
        entities.append((component, key, source | details | {"expire_after": 2 * LIFETIME}))
    arrival = {"state_topic": f"{topic}/arrival", "event_types": [*Verdict], "icon": "mdi:door"}
    picture = {"image_topic": f"{topic}/snapshot", "content_type": "image/jpeg"}
    entities += [("event", "arrival", arrival), ("image", "snapshot", picture)]
    messages, node = {}, _node(topic)
    for component, key, own in entities:
        own |= {"name": key.capitalize(), "availability_topic": f"{topic}/availability"}
        config = _config(node, name, key, own) if snapshots or key != "snapshot" else ""
        messages[f"homeassistant/{component}/{node}_{key}/config"] = config
    return messages


def person_topics(topic: str, key: str) -> tuple[str, str]:
    """Where one person's last-seen sensor is described, and where its value is."""
    return f"homeassistant/sensor/{_node(topic)}_people/{key}/config", f"{topic}/last_seen/{key}"


def person_key(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]


def person_entity(topic: str, name: str) -> str:
    """What describes one person's last-seen sensor."""
    key = person_key(name)
    own = {
        "name": f"{name} last seen",
        "device_class": "timestamp",
        "state_topic": person_topics(topic, key)[1],
    }
    return _config(f"{_node(topic)}_people", topic, key, own)


def _node(topic: str) -> str:
    plain = re.sub(r"[^a-zA-Z0-9]+", "_", topic)[:40]
    return f"{plain}_{hashlib.sha256(topic.encode()).hexdigest()[:6]}"


def _config(node: str, device: str, key: str, own: dict[str, Any]) -> str:
    common = {
        "unique_id": f"{node}_{key}",
        "device": {"identifiers": [node], "name": device, "model": "facegauge"},
        "origin": {"name": "facegauge", "sw_version": __version__},
    }
    return json.dumps(own | common)
