"""Keeps retained topics on an MQTT broker up to date, without ever making the caller wait."""

import os
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Any
from urllib.parse import unquote

from facegauge.errors import FacegaugeError, UsageError

_INTERVAL = 0.2  # seconds between two updates, at least
_KEEPALIVE = 15  # seconds; the broker takes half as long again to notice a dead connection
_URL = re.compile(
    r"(?:(?P<scheme>mqtts?|tcp|ssl)://)?(?:(?P<user>[^:]*)(?::(?!//)(?P<password>.*))?@)?"
    r"(?P<host>\[[0-9a-f:.]+\]|[\w-]{1,63}(?:\.[\w-]{1,63})*)(?::(?P<port>[0-9]{1,5}))?"
    r"(?:/(?P<topic>[^@?]*))?",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Broker:
    """Where to publish. It prints without its login."""

    host: str
    port: int
    topic: str
    tls: bool = False
    user: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, url: str) -> "Broker":
        """Reads mqtt[s]://[USER[:PASSWORD]@]HOST[:PORT][/TOPIC]. No error repeats the address."""
        parts = _URL.fullmatch(url.strip())
        if parts is None or not 0 < int(parts["port"] or 1) < 65536:
            raise UsageError(
                "expected a broker's address like mqtt://USER:PASSWORD@HOST:1883/TOPIC, "
                "or mqtts:// for TLS; only the host is required"
            )
        topic = unquote(parts["topic"] or "").strip("/") or "facegauge"
        if re.search(r"^\$|[+#]", topic) or not topic.isprintable() or len(topic) > 200:
            raise UsageError("a topic takes up to 200 plain characters, with no +, # or leading $")
        tls = (parts["scheme"] or "").lower() in ("mqtts", "ssl")
        port = int(parts["port"] or (8883 if tls else 1883))
        user, password = (part and unquote(part) for part in (parts["user"], parts["password"]))
        return cls(parts["host"].strip("[]"), port, topic, tls, user, password)

    def __str__(self) -> str:
        return f"the broker at {self.host}:{self.port}"


class Link:
    """One connection, kept up on threads of its own. Updates that wait are merged into one.

    Up to `backlog` of them are kept apart. However the connection ends, the broker is left holding
    `farewell` on `topic`.
    """

    def __init__(
        self,
        broker: Broker,
        topic: str,
        farewell: str,
        *,
        backlog: int = 1,
        report: Callable[[str], None] | None = None,
    ) -> None:
        try:
            from paho.mqtt import client, enums
        except ImportError as error:
            raise FacegaugeError(
                "MQTT needs paho-mqtt; install facegauge's `mqtt` extra"
            ) from error
        self._broker, self._farewell, self._report = broker, (topic, farewell), report
        self._change = threading.Condition()
        self._backlog = backlog
        self._waiting: list[dict[str, str]] = []
        self._wanted: dict[str, str] = {}
        self._sent: dict[str, str] = {}
        self._unanswered = 0
        self._connected = self._closed = False
        self._trouble: str | None = None
        # Reconnecting under one id ends the old connection, whose will would otherwise come late.
        identity = f"facegauge{os.urandom(6).hex()}"
        self._client = mqtt = client.Client(enums.CallbackAPIVersion.VERSION2, identity)
        if broker.user is not None:
            mqtt.username_pw_set(broker.user, broker.password)
        if broker.tls:
            mqtt.tls_set()
        mqtt.will_set(topic, farewell, qos=1, retain=True)
        mqtt.reconnect_delay_set(1, 5)
        mqtt.on_connect, mqtt.on_publish = self._on_connect, self._on_publish
        mqtt.on_connect_fail = lambda *_: self._mark("cannot be reached")
        mqtt.on_disconnect = lambda *_: self._mark(self._trouble or "dropped the connection")
        mqtt.connect_async(broker.host, broker.port, _KEEPALIVE)
        mqtt.loop_start()
        self._sender = threading.Thread(target=self._send, daemon=True)
        self._sender.start()

    def keep(self, payloads: Mapping[str, str]) -> None:
        """Sets what these topics should hold."""
        with self._change:
            if len(self._waiting) < self._backlog:
                self._waiting.append({})
            self._waiting[-1].update(payloads)
            self._change.notify_all()

    def close(self, deadline: float) -> None:
        """Sends what is due and then the farewell, giving up at the monotonic `deadline`."""
        with self._change:
            self._change.wait_for(self._is_idle, deadline - monotonic())
            self.keep(dict([self._farewell]))
            self._change.wait_for(self._is_idle, deadline - monotonic())
            if not self._connected and not self._trouble:
                self._mark("did not answer")
            self._closed = True
            self._change.notify_all()
        self._sender.join()
        topic, farewell = self._farewell
        if self._sent.get(topic) != farewell:  # a proper goodbye cancels the will
            self._client.publish(topic, farewell, retain=True)
        self._client.disconnect()
        # It waits for an attempt to connect, which may take seconds.
        threading.Thread(target=self._client.loop_stop, daemon=True).start()

    def _is_idle(self) -> bool:
        return bool(self._trouble) or not (self._is_behind() or self._unanswered)

    def _is_behind(self) -> bool:
        return bool(self._waiting) or self._sent != self._wanted

    def _send(self) -> None:
        def is_due() -> bool:
            return self._connected and not self._unanswered and self._is_behind()

        while True:
            with self._change:
                self._change.wait_for(lambda: self._closed or is_due())
                if self._closed:
                    return
                self._wanted.update(self._waiting.pop(0) if self._waiting else {})
                due = [each for each in self._wanted.items() if each not in self._sent.items()]
                self._sent, self._unanswered = dict(self._wanted), len(due)
            for topic, payload in due:
                self._client.publish(topic, payload, qos=1, retain=True)
            sleep(_INTERVAL if due else 0)

    def _on_connect(self, _: Any, __: Any, ___: Any, reason: Any, ____: Any) -> None:
        self._mark(f"refused the connection ({reason})" if reason.is_failure else None)

    def _on_publish(self, *_: Any) -> None:
        with self._change:
            self._unanswered -= 1
            self._change.notify_all()

    def _mark(self, trouble: str | None) -> None:
        """Records that the connection is up or down, and says so when that is news."""
        with self._change:
            if self._closed:
                return
            news = trouble != self._trouble
            self._connected, self._trouble, self._sent = trouble is None, trouble, {}
            self._change.notify_all()
        if news and self._report:
            self._report(f"MQTT: {self._broker} {trouble or 'is back'}")
