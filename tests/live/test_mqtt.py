"""Against a real Mosquitto."""

import json
import re
import signal
import socket
import subprocess
import time

import jinja2
import pytest

from facegauge import Band, Verdict
from facegauge.errors import UsageError
from facegauge.live import Change, Event, Frame
from facegauge.live.broker import Broker
from facegauge.live.link import Link
from facegauge.live.mqtt import Publisher

STATE, AVAILABILITY = "facegauge/state", "facegauge/availability"


def arrival(name, track=1, reason=None):
    band = Band.GREEN if name else Band.RED
    verdict = Verdict.KNOWN if name else Verdict.UNCLEAR if reason else Verdict.STRANGER
    return Frame(0, 0.0, [], [Event(Change.ARRIVED, 0, 0.0, track, name, band, verdict, reason)])


def states(messages, topic=STATE):
    return [json.loads(payload) for where, payload in list(messages) if where == topic]


def shows(messages, name):
    return [state["name"] for state in states(messages)][-1:] == [name]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("hub.local", Broker("hub.local", 1883, "facegauge")),
        ("mqtts://[::1]/home/door/", Broker("::1", 8883, "home/door", True)),
        ("mqtt://ada:p%40ss@hub:1884", Broker("hub", 1884, "facegauge", False, "ada", "p@ss")),
        ("mqtt://ada:p@s/s#1@hub", Broker("hub", 1883, "facegauge", False, "ada", "p@s/s#1")),
    ],
)
def test_addresses(url, expected):
    assert Broker.parse(url) == expected
    assert "ada" not in repr(expected) + str(expected)


@pytest.mark.parametrize("url", ["http://a:hunter2@hub", "mqtt://a:hunter2", "a:hunter2@hub/x/#"])
def test_a_bad_address_is_not_repeated(url):
    with pytest.raises(UsageError) as caught:
        Broker.parse(url)
    assert "hunter2" not in str(caught.value)


def test_home_assistant_can_read_the_state(broker, until):
    broker.start()
    messages, name = broker.subscribe(), '{{ 7 * 7 }} "Zoë"/#+'
    with Publisher(f"{broker.url}/front door") as publisher:
        publisher.publish(arrival(name))
        publisher.publish(arrival(None, track=2))
        until(lambda: [s["faces"] for s in states(messages, "front door/state")][-1:] == [2])
        until(lambda: ("front door/availability", "online") in messages)
        retained = dict(broker.subscribe())
    shown = {}
    for topic in filter(lambda topic: topic.startswith("homeassistant"), retained):
        assert re.fullmatch(
            r"homeassistant/(binary_sensor|sensor|event)/[a-zA-Z0-9_-]+/config", topic
        )
        config = json.loads(retained[topic])
        assert retained[config["availability_topic"]] == "online"
        assert config["device"]["identifiers"] and config["unique_id"] in topic
        if "value_template" not in config:
            continue
        state = json.loads(retained[config["state_topic"]])
        shown[config["name"]] = jinja2.Template(config["value_template"]).render(value_json=state)
    assert shown == {
        "Band": "green",
        "Who": name,
        "Confidence": "0",
        "Someone": "ON",
        "Stranger": "ON",
    }


def test_even_a_short_file_is_published_and_leaves_no_name(cli, home, visit, broker):
    broker.start()
    messages = broker.subscribe()
    assert cli("watch", visit, "--mqtt", broker.url).code == 0
    retained = dict(broker.subscribe())
    assert [(s["band"], s["name"]) for s in states(messages)][-2:] == [
        ("green", "Obama"),
        ("off", None),
    ]
    assert retained[AVAILABILITY] == "offline"
    assert "Obama" not in str(retained)


def test_a_files_states_are_sent_in_turn(broker):
    broker.start()
    messages = broker.subscribe()
    with Publisher(broker.url, live=False) as publisher:
        for name in "ABC":
            publisher.publish(arrival(name))
    broker.subscribe()
    assert [state["name"] for state in states(messages)][:4] == [None, "A", "B", "C"]


def test_a_kill_leaves_no_name(command, home, camera, broker, until):
    broker.start()
    messages = broker.subscribe()
    line = [*command, "watch", camera.url, "--gallery", home.path, "--mqtt", broker.url]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as process:
        try:
            until(lambda: shows(messages, "Obama"), 60)
        finally:
            process.kill()
    until(lambda: shows(messages, None) and dict(messages)[AVAILABILITY] == "offline")
    assert "Obama" not in str(broker.subscribe())


def test_a_late_or_restarted_broker_gets_the_latest_state(broker, until):
    notes = []
    with Publisher(broker.url, report=notes.append) as publisher:
        for name in ("Ada", "Grace"):
            publisher.publish(arrival("Out of date"))
            until(lambda: notes and "back" not in notes[-1])
            publisher.publish(arrival(name))
            broker.start()
            messages = broker.subscribe()
            until(lambda m=messages, n=name: shows(m, n) and (AVAILABILITY, "online") in m)
            assert len({topic for topic, text in messages if "/config" in topic and text}) == 6
            broker.stop()
    assert "cannot be reached" in notes[0]


def test_a_frozen_broker_stalls_nothing_and_gets_no_backlog(broker, until):
    broker.start()
    messages = broker.subscribe()
    with Publisher(broker.url) as publisher:
        until(lambda: states(messages))
        broker.process.send_signal(signal.SIGSTOP)
        for number in range(1000):
            publisher.publish(arrival(f"{number:0200}"))
            time.sleep(0.0005)
        broker.process.send_signal(signal.SIGCONT)
        until(lambda: shows(messages, f"{999:0200}"))
        assert len(states(messages)) <= 3


def test_a_broker_that_never_answers_is_given_up_on():
    notes = []
    with socket.create_server(("127.0.0.1", 0)) as mute:
        with Publisher(f"127.0.0.1:{mute.getsockname()[1]}", report=notes.append) as publisher:
            publisher.publish(arrival("Ada"))
        assert "did not answer" in notes[0]


def test_a_refused_login_is_reported_without_the_password(broker, until):
    broker.start(anonymous=False)
    notes = []
    with Publisher(broker.url.replace("//", "//ada:hunter2@"), report=notes.append):
        until(lambda: notes)
    assert notes == [
        f"MQTT: the broker at 127.0.0.1:{broker.port} refused the connection (Not authorized)"
    ]


def test_a_broker_that_restarts_from_saved_state_shows_nobody(broker, until, tmp_path, monkeypatch):
    monkeypatch.setattr("facegauge.live.link.LIFETIME", 2)
    monkeypatch.setattr("facegauge.live.link._RENEWAL", 0.3)
    saving = ("persistence true", f"persistence_location {tmp_path}/")
    broker.start(*saving)
    messages = broker.subscribe()
    with Publisher(broker.url) as publisher:
        publisher.publish(arrival("Ada"))
        until(lambda: sum(state["name"] == "Ada" for state in states(messages)) > 1)  # renewed
        broker.process.send_signal(signal.SIGUSR1)
        until((tmp_path / "mosquitto.db").exists)
        broker.stop()
    assert b"Ada" in (tmp_path / "mosquitto.db").read_bytes()
    broker.start(*saving)
    until(lambda: not re.search("Ada|online", str(broker.subscribe())))


def test_a_self_signed_broker_is_named_as_the_cause_and_can_be_trusted(broker, until, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    line = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub"
    line += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*line.split(), "-keyout", key, "-out", certificate], check=True)
    broker.start(f"certfile {certificate}", f"keyfile {key}")
    url, notes = broker.url.replace("mqtt:", "mqtts:"), []
    with Publisher(url, report=notes.append):
        until(lambda: notes)
    assert re.search(r"not trusted \(self.signed certificate\).*--mqtt-ca", notes.pop())
    with Publisher(url, ca_file=certificate, report=notes.append) as publisher:
        publisher.publish(arrival("Ada"))
    assert notes == []
    with pytest.raises(UsageError, match="not a PEM certificate"):
        Publisher(url, ca_file=key)


def test_a_broker_without_mqtt_5_is_not_asked_to_retain_a_name():
    with socket.create_server(("127.0.0.1", 0)) as old:
        old.settimeout(20)
        link = Link(Broker.parse(f"127.0.0.1:{old.getsockname()[1]}"), "state", "off")
        link.keep({"state": "Ada"})
        with old.accept()[0] as first:
            assert b"MQTT\x05" in first.recv(999)
            first.sendall(b"\x20\x02\x00\x01")  # CONNACK: unacceptable protocol version
        with old.accept()[0] as second:
            assert b"MQTT\x04" in second.recv(999)
            second.sendall(b"\x20\x02\x00\x00")
            published = second.recv(999)
            link.close(0)
    assert (published[0], published[-3:]) == (0x32, b"Ada")  # PUBLISH at QoS 1, not retained
