"""Several cameras as one service."""

import json
import re
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from facegauge.live.config import HomeConfig
from facegauge.live.home import Home
from facegauge.people.visits.log import VisitLog


def running(gallery, cameras, **rest):
    sources = {name: {"source": str(source)} for name, source in cameras.items()}
    return Home(gallery, HomeConfig.model_validate({"cameras": sources, **rest}))


def names_at(camera):
    return [face.settled.name for face in camera.status.faces if face.settled]


def test_a_camera_that_is_down_is_retried_and_nothing_is_kept_unasked(home, camera, until):
    camera.on, before = False, home.path.read_bytes()
    with running(home, {"door": camera.url}) as service:
        door = service.cameras["door"]
        until(lambda: "no picture" in door.status.problem)
        for _ in range(2):
            camera.on = True
            until(lambda: names_at(door) == ["Obama"] and door.status.online)
            camera.on = False
            until(lambda: not door.status.online)
        assert service.is_healthy
    assert home.path.read_bytes() == before


def test_a_locked_gallery_delays_a_visit_but_not_the_camera(home, camera, until):
    camera.on = False
    with running(home, {"door": camera.url}, visits={"keep_days": 1}) as service:
        other = sqlite3.connect(home.path)
        with closing(other):
            other.execute("BEGIN EXCLUSIVE")
            camera.on = True
            until(lambda: names_at(service.cameras["door"]) == ["Obama"])
    assert [visit.name for visit in VisitLog(home).visits()] == ["Obama"]


def test_someone_forgotten_in_view_leaves_no_visit(home, camera, until):
    with running(home, {"door": camera.url}, visits={"keep_days": 1}) as service:
        until(lambda: names_at(service.cameras["door"]) == ["Obama"])
        home.forget("Obama")
        until(lambda: names_at(service.cameras["door"]) == [None])
    assert VisitLog(home).visits() == []


def test_home_assistant_gets_devices_arrivals_and_last_seen(home, camera, broker, until, demo):
    def configs():
        retained = dict(broker.subscribe())
        return [json.loads(text) for topic, text in retained.items() if "/config" in topic and text]

    def people():
        return [each["name"] for each in configs() if each.get("device_class") == "timestamp"]

    broker.start()
    home.enroll("Biden", demo["biden"])
    messages, cameras = broker.subscribe(), {"door": camera.url, "back yard": "missing.mp4"}
    with running(home, cameras, mqtt={"url": broker.url}):
        until(lambda: any("/last_seen/" in topic for topic, _ in messages))
        until(lambda: "facegauge/door/arrival" in dict(messages))
        arrival = json.loads(dict(messages)["facegauge/door/arrival"])
        assert (arrival["event_type"], arrival["name"]) == ("known", "Obama")
        until(lambda: dict(messages).get("facegauge/back yard/availability") == "offline")
        assert {each["device"]["name"] for each in configs()} == {*cameras, "facegauge"}
        assert sorted(people()) == ["Biden last seen", "Obama last seen"]
        home.rename("Obama", "Barack")
        until(lambda: sorted(people()) == ["Barack last seen", "Biden last seen"])
    assert not any("snapshot" in topic and payload for topic, payload in messages)
    home.forget("Barack")  # while the service is down
    with running(home, {}, mqtt={"url": broker.url}):
        until(lambda: people() == ["Biden last seen"])
        until(lambda: not any("/last_seen/" in topic for topic, _ in broker.subscribe()))


def test_snapshots_on_request_and_never_retained(home, camera, broker, until):
    broker.start()
    messages = broker.subscribe()
    with running(home, {"door": camera.url}, mqtt={"url": broker.url, "snapshots": True}):
        until(lambda: "JFIF" in dict(messages).get("facegauge/door/snapshot", ""))
    assert "facegauge/door/snapshot" not in dict(broker.subscribe())


@pytest.fixture
def serving(command, home, tmp_path, free_port, until, monkeypatch):
    """Runs `facegauge serve --config`, and gives its process and a client."""
    monkeypatch.setenv("FACEGAUGE_KEY", key := "a-key-for-the-tests")

    @contextmanager
    def start(config):
        (tmp_path / "home.toml").write_text(config)
        port = free_port()
        line = [*command, "serve", "--config", tmp_path / "home.toml", "--no-open"]
        line += ["--gallery", home.path, "--port", str(port)]
        with (
            subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process,
            httpx.Client(
                base_url=f"http://127.0.0.1:{port}", headers={"x-api-key": key}, timeout=30
            ) as client,
        ):
            try:
                next(text for text in process.stderr if "facegauge is at" in text)
                yield process, client
            finally:
                process.kill()

    return start


def test_the_service_from_start_to_kill_and_back(serving, visit, camera, free_port, until):
    dead = f"rtsp://ada:hunter2@127.0.0.1:{free_port()}/1"
    config = f"cameras.dead.source = '{dead}'\ncameras.hall.source = '{camera.url}'\n"
    config += "visits.keep_days = 1\n"
    with serving(config + f"cameras.door.source = '{visit}'") as (process, client):
        assert httpx.get(client.base_url.join("/health")).json() == {"status": "ok"}
        for path in ("/api/cameras", "/api/visits", "/api/cameras/hall/frame"):
            assert httpx.get(client.base_url.join(path)).status_code == 401
        until(lambda: client.get("/api/visits").json())
        (seen,) = client.get("/api/visits").json()
        assert (seen["camera"], seen["name"], seen["verdict"]) == ("door", "Obama", "known")
        assert datetime.now(UTC) - datetime.fromisoformat(seen["start"]) < timedelta(minutes=1)
        until(lambda: any(f["name"] for f in client.get("/api/cameras").json()[1]["faces"]))
        cameras = client.get("/api/cameras")
        assert [each["online"] for each in cameras.json()[:2]] == [False, True]
        assert "hunter2" not in cameras.text
        assert client.get("/api/cameras/hall/frame").json()["picture"].startswith("data:image/")
        label = f"/api/visits/{seen['id']}/label"
        assert client.post(label, json={}).status_code == 400
        assert client.post("/api/visits/999/label", json={"name": None}).status_code == 404
        assert client.post(label, json={"name": "Obama"}).json()["learnt"] > 0
    with serving(config) as (process, client):
        visits = {each["camera"]: each for each in client.get("/api/visits").json()}
        assert (set(visits), visits["door"]["corrected"]) == ({"door", "hall"}, True)
        assert client.delete(label).json()["corrected"] is False
        until(lambda: client.get("/api/cameras").json()[1]["online"])
        process.send_signal(signal.SIGTERM)
        log = process.communicate(timeout=30)[1]
        assert process.returncode == 0
        assert re.search(r"^\d{4}-\S+ camera hall: online$", log, re.M)
        assert "hunter2" not in log
