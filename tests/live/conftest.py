"""Heads to film, and a camera and a broker on loopback."""

import getpass
import json
import os
import shutil
import socket
import struct
import subprocess
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest

from benchmarks.compose import film, head_of, save, standing
from benchmarks.rtsp import RtspServer


@pytest.fixture(scope="session")
def heads(demo, own_environment):
    return {
        "Obama": head_of("Obama", demo["obama_1"]),
        "Biden": head_of("Biden", demo["biden"]),
        "Collins": head_of("Collins", demo["collins"]),
    }


@pytest.fixture
def home(gallery, demo):
    """Obama is enrolled, from other photos than the filmed one."""
    gallery.enroll("Obama", [demo["obama_2"], demo["obama_3"]])
    return gallery


@pytest.fixture(scope="session")
def visit(heads, tmp_path_factory):
    """60 frames at 20 a second: dark for 0.5 s, then Obama until 2 s, then an empty room."""
    here = standing(heads["Obama"])
    takes = film(lambda time: here(time) if time < 2 else [], 3, rate=20)
    lit = (take._replace(pixels=take.pixels * (take.time >= 0.5)) for take in takes)
    return save(lit, tmp_path_factory.mktemp("videos") / "visit.mkv", rate=20)


@pytest.fixture
def restated(visit, tmp_path):
    """Copies `visit` with one number in its Matroska header changed."""

    def copy(element, layout, value):
        content = bytearray(visit.read_bytes())
        struct.pack_into(layout, content, content.index(element) + len(element), value)
        (tmp_path / "restated.mkv").write_bytes(content)
        return tmp_path / "restated.mkv"

    return copy


@pytest.fixture(scope="session")
def until():
    def wait(condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.02)

    return wait


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            return probe.getsockname()[1]

    return find


class Camera(ThreadingHTTPServer):
    """Streams MJPEG. A frame's number is the brightness of its corner."""

    def __init__(self, takes):
        super().__init__(("127.0.0.1", 0), Stream)
        self.frames = [cv2.cvtColor(take.pixels, cv2.COLOR_RGB2BGR) for take in takes]
        self.on, self.sent = True, 0
        self.url = f"http://ada:hunter2@127.0.0.1:{self.server_port}/video?pwd=hunter2"


class Stream(BaseHTTPRequestHandler):
    def do_GET(self):
        camera = self.server
        self.send_response(200 if camera.on else 503)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(OSError):
            while camera.on:
                pixels = camera.frames[camera.sent % len(camera.frames)]
                pixels[:16, :16] = camera.sent % 256
                jpeg = cv2.imencode(".jpg", pixels)[1].tobytes()
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                self.wfile.write(head % len(jpeg) + jpeg + b"\r\n")
                camera.sent += 1
                time.sleep(0.04)

    def log_message(self, *_):
        pass


@pytest.fixture
def camera(heads):
    server = Camera(film(standing(heads["Obama"], place=160 + 120j), 3, rate=20, size=(320, 240)))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.on = False
    server.shutdown()
    server.server_close()


@pytest.fixture
def ffmpeg():
    """Starts the ffmpeg command, and stops it after the test."""
    if not shutil.which("ffmpeg"):
        pytest.skip("needs the ffmpeg command; install it with your package manager")
    started = []

    def start(*arguments):
        line = ["ffmpeg", "-nostdin", "-v", "error", *map(str, arguments)]
        started.append(subprocess.Popen(line))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


class Files(SimpleHTTPRequestHandler):
    def send_header(self, keyword, value):
        if self.server.states_length or keyword != "Content-Length":
            super().send_header(keyword, value)

    def log_message(self, *_):
        pass


@pytest.fixture
def website(tmp_path):
    """Serves the files in its `folder` under its `url`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=tmp_path)) as server:
        server.folder, server.states_length = tmp_path, True
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def rtsp(tmp_path):
    if not (RtspServer.program() and shutil.which("ffmpeg")):
        pytest.skip("needs ffmpeg, and the RTSP server MediaMTX (`mediamtx` on conda-forge)")
    with RtspServer(tmp_path) as server:
        yield server


class Mosquitto:
    def __init__(self, program, folder, port, until):
        self.program, self.config, self.port, self.until = program, folder / "conf", port, until
        self.url, self.process, self.clients = f"mqtt://127.0.0.1:{port}", None, []

    def start(self, *settings, anonymous=True):
        allowed = json.dumps(anonymous)
        lines = [f"listener {self.port} 127.0.0.1", f"allow_anonymous {allowed}", *settings]
        self.config.write_text("\n".join([f"user {getpass.getuser()}", *lines, ""]))
        self.process = subprocess.Popen(
            [self.program, "-c", self.config], stderr=subprocess.DEVNULL
        )
        self.until(self.listens)

    def listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        for client in self.clients:
            client.disconnect()
        if self.process:
            self.process.kill()
            self.process.wait()

    def subscribe(self):
        """A growing list of (topic, payload), which starts with all that is retained."""
        from paho.mqtt.client import CallbackAPIVersion, Client

        client, messages = Client(CallbackAPIVersion.VERSION2), []
        client.on_message = lambda _, __, got: messages.append(
            (got.topic, got.payload.decode(errors="replace"))
        )
        client.connect("127.0.0.1", self.port)
        client.subscribe("#")
        client.publish("marker", mark := os.urandom(4).hex())
        client.loop_start()
        self.clients.append(client)
        self.until(lambda: ("marker", mark) in messages)
        return messages


@pytest.fixture
def broker(tmp_path, free_port, until):
    """A real Mosquitto, which the test starts."""
    program = shutil.which("mosquitto", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    if not program:
        pytest.skip("needs the mosquitto broker; install it with your package manager")
    mosquitto = Mosquitto(program, tmp_path, free_port(), until)
    yield mosquitto
    mosquitto.stop()
