"""Keeps topics on an MQTT broker up to date, without ever making the caller wait."""

import os
import socket
import ssl
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any

from facegauge.errors import FacegaugeError
from facegauge.live.broker import Broker

if TYPE_CHECKING:
    from paho.mqtt.client import Client

LIFETIME = 15  # seconds for which the broker keeps a status that is not renewed
CLOSING = 2.0  # seconds that a slow broker may add to the end of a run
_RENEWAL = 5.0  # seconds between two sendings of the status
_INTERVAL = 0.2  # seconds between two updates, at least
_KEEPALIVE = 15  # seconds; the broker takes half as long again to notice a dead connection
_UNTRUSTED = (18, 19, 20, 21)  # OpenSSL's codes for a self-signed or unknown issuer


class Link:
    """One connection, kept up on threads of its own. Updates that wait are merged into one.

    However the connection ends, the broker is left holding `farewell` on the `status` topic. Any
    other status expires unless it is renewed, so that a broker which restarts from saved state
    cannot bring it back. A broker without MQTT 5 has no expiry, and is not asked to retain it.

    Args:
        backlog: How many waiting updates are kept apart.
        report: Is told when the broker goes or comes back.
        subscriptions: Topic filters whose retained messages `on_retained` is told the topics of.
    """

    def __init__(
        self,
        broker: Broker,
        status: str,
        farewell: str,
        *,
        backlog: int = 1,
        report: Callable[[str], None] | None = None,
        subscriptions: Sequence[str] = (),
        on_retained: Callable[[str], None] | None = None,
    ) -> None:
        self._broker, self._status, self._farewell = broker, status, farewell
        self._backlog, self._report = backlog, report
        self._subscriptions, self._on_retained = subscriptions, on_retained
        self._change = threading.Condition()
        self._waiting: list[dict[str, str]] = []
        self._wanted: dict[str, str] = {}
        self._sent: dict[str, str] = {}
        self._announcements: deque[tuple[float, str, str | bytes]] = deque(maxlen=32)
        self._unanswered = 0
        self._connected = self._closed = False
        self._trouble: str | None = None
        self._connect(version_5=True)
        self._sender = threading.Thread(target=self._send, daemon=True)
        self._sender.start()

    def keep(self, payloads: Mapping[str, str]) -> None:
        """Sets what these retained topics should hold. An empty payload clears a topic."""
        with self._change:
            if len(self._waiting) < self._backlog:
                self._waiting.append({})
            self._waiting[-1].update(payloads)
            self._change.notify_all()

    def announce(self, topic: str, payload: str | bytes) -> None:
        """Sends a message that is not retained, unless the broker is away until it is old news."""
        with self._change:
            self._announcements.append((monotonic(), topic, payload))
            self._change.notify_all()

    def close(self, deadline: float) -> None:
        """Sends what is due and then the farewell, giving up at the monotonic `deadline`."""
        with self._change:
            self._change.wait_for(self._is_idle, deadline - monotonic())
            self.keep({self._status: self._farewell})
            self._change.wait_for(self._is_idle, deadline - monotonic())
            if not self._connected and not self._trouble:
                self._mark("did not answer")
            self._closed = True
            self._change.notify_all()
        self._sender.join()
        if self._sent.get(self._status) != self._farewell:  # a proper goodbye cancels the will
            self._client.publish(self._status, self._farewell, retain=True)
        self._client.disconnect()
        # It waits for an attempt to connect, which may take seconds.
        threading.Thread(target=self._client.loop_stop, daemon=True).start()

    def _connect(self, *, version_5: bool) -> None:
        try:
            from paho.mqtt import client, enums
        except ImportError as error:
            raise FacegaugeError(
                "MQTT needs paho-mqtt; install facegauge's `mqtt` extra"
            ) from error
        broker, self._can_expire = self._broker, version_5
        # Reconnecting under one id ends the old connection, whose will would otherwise come late.
        identity = f"facegauge{os.urandom(6).hex()}"
        protocol = client.MQTTv5 if version_5 else client.MQTTv311
        mqtt = client.Client(enums.CallbackAPIVersion.VERSION2, identity, protocol=protocol)
        self._client: Client = mqtt
        if broker.user is not None:
            mqtt.username_pw_set(broker.user, broker.password)
        if broker.tls:
            mqtt.tls_set_context(broker.tls_context())
        mqtt.will_set(self._status, self._farewell, qos=1, retain=True)
        mqtt.reconnect_delay_set(1, 5)
        mqtt.on_connect, mqtt.on_disconnect = self._on_connect, self._on_disconnect
        mqtt.on_publish, mqtt.on_message = self._on_publish, self._on_message
        # paho passes no error, but calls this while handling it.
        mqtt.on_connect_fail = lambda *_: self._mark(_cause_of(sys.exception()))
        mqtt.connect_async(broker.host, broker.port, _KEEPALIVE)
        mqtt.loop_start()

    def _is_idle(self) -> bool:
        return bool(self._trouble) or not (self._is_behind() or self._unanswered)

    def _is_behind(self) -> bool:
        return bool(self._waiting or self._announcements) or self._sent != self._wanted

    def _send(self) -> None:
        def is_due() -> bool:
            return self._closed or (self._connected and not self._unanswered and self._is_behind())

        renewal = monotonic() + _RENEWAL
        while True:
            with self._change:
                self._change.wait_for(is_due, renewal - monotonic())
                if self._closed:
                    return
                if monotonic() >= renewal:
                    self._sent.pop(self._status, None)
                    renewal = monotonic() + _RENEWAL
                if not is_due():
                    continue
                self._wanted.update(self._waiting.pop(0) if self._waiting else {})
                due = [each for each in self._wanted.items() if each not in self._sent.items()]
                news = [each for each in self._announcements if monotonic() - each[0] < LIFETIME]
                self._announcements.clear()
                self._wanted = {topic: text for topic, text in self._wanted.items() if text}
                self._sent, self._unanswered = dict(self._wanted), len(due) + len(news)
            for topic, text in due:
                self._retain(topic, text)
            for _, topic, payload in news:
                self._client.publish(topic, payload, qos=1)
            sleep(_INTERVAL if due else 0)

    def _retain(self, topic: str, payload: str) -> None:
        from paho.mqtt.packettypes import PacketTypes
        from paho.mqtt.properties import Properties

        lasting = topic != self._status or payload == self._farewell
        if lasting or not self._can_expire:
            self._client.publish(topic, payload, qos=1, retain=lasting)
        else:
            expiry = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
            expiry.MessageExpiryInterval = LIFETIME
            self._client.publish(topic, payload, qos=1, retain=True, properties=expiry)

    def _on_connect(self, client: "Client", _: Any, __: Any, reason: Any, ___: Any) -> None:
        if reason == "Unsupported protocol version" and self._can_expire:
            client.on_disconnect = None
            client.loop_stop()
            self._connect(version_5=False)
            return
        for topic in self._subscriptions:
            client.subscribe(topic)
        self._mark(f"refused the connection ({reason})" if reason.is_failure else None)

    def _on_disconnect(self, *_: Any) -> None:
        self._mark(self._trouble or "dropped the connection")

    def _on_publish(self, *_: Any) -> None:
        with self._change:
            self._unanswered -= 1
            self._change.notify_all()

    def _on_message(self, _: Any, __: Any, message: Any) -> None:
        if message.retain and self._on_retained:
            self._on_retained(message.topic)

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


def _cause_of(error: BaseException | None) -> str:
    """Why a connection failed, as the end of a sentence about the broker."""
    if isinstance(error, ssl.SSLCertVerificationError):
        advice = "use the name that it was made for, or renew it"
        if error.verify_code in _UNTRUSTED:
            advice = "to trust it, give its CA certificate as --mqtt-ca or as ca_file under [mqtt]"
        cause = error.verify_message.rstrip(".")
        return f"has a TLS certificate that is not trusted ({cause}); {advice}"
    if isinstance(error, ssl.SSLError | ConnectionResetError):
        return "failed the TLS handshake; check the port, or use mqtt:// if it has no TLS"
    if isinstance(error, socket.gaierror):
        return "cannot be reached: no machine has that name"
    return f"cannot be reached ({getattr(error, 'strerror', None) or 'no answer'})"
