"""The real download code, against a loopback server."""

import hashlib
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import platformdirs
import pytest

from facegauge.errors import ModelError
from facegauge.models import download
from facegauge.models.download import MESH, SFACE, YUNET, Weights, locate
from facegauge.vision import FaceFinder

CONTENT = b"weights" * 10_000


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        busy = self.path == "/busy" and self.server.asked.count("/busy") < 3
        body = {"/cut": CONTENT[:999], "/wrong": CONTENT[::-1], "/refused": b""}.get(self.path)
        body = b"" if busy else CONTENT if body is None else body
        self.send_response(200 if body else 503 if busy else 403)
        self.send_header("Content-Length", str(len(CONTENT) if body else 0))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path)
    return tmp_path


@pytest.fixture
def served(hub, cache, monkeypatch):
    monkeypatch.delenv("FACEGAUGE_MODELS")
    monkeypatch.setattr(download, "_PAUSES", (0, 0))

    def weights(*paths):
        addresses = tuple(f"http://127.0.0.1:{hub.server_port}/{path}" for path in paths)
        return Weights("model.onnx", hashlib.sha256(CONTENT).hexdigest(), addresses)

    return weights


def test_it_downloads_once_from_the_first_address_that_works(served, hub, capsys):
    for _ in range(2):
        [path] = locate([served("refused", "cut", "wrong", "good")])
    assert path.read_bytes() == CONTENT
    assert hub.asked == ["/refused", "/cut", "/wrong", "/good"]
    assert "100%" in capsys.readouterr().err


def failure_of(weights):
    with pytest.raises(ModelError) as error:
        locate([weights])
    return str(error.value)


@pytest.mark.parametrize(
    ("path", "cause", "tries"),
    [("refused", "HTTP 403", 1), ("cut", "cut off", 3), ("wrong", "wrong SHA-256", 1)],
)
def test_a_failed_download_keeps_nothing_and_says_why(served, hub, cache, path, cause, tries):
    message = failure_of(weights := served(path))
    assert all(part in message for part in ("model.onnx", *weights.addresses, str(cache), cause))
    assert (list(cache.iterdir()), len(hub.asked)) == ([], tries)


def test_a_busy_server_is_asked_again(served):
    assert locate([served("busy")])[0].read_bytes() == CONTENT


def test_the_network_tls_and_the_proxy_are_told_apart(served, monkeypatch):
    good = served("good")
    tls = replace(good, addresses=(good.addresses[0].replace("http:", "https:"),))
    assert "TLS" in failure_of(tls)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        nowhere = f"http://ada:secret@127.0.0.1:{deaf.getsockname()[1]}"
        unreachable = failure_of(replace(good, addresses=(nowhere,)))
        monkeypatch.setenv("http_proxy", nowhere)
        monkeypatch.setenv("no_proxy", "none")
        proxied = failure_of(good)
    assert "check the network" in unreachable
    assert "the proxy refused" in proxied
    assert "secret" not in unreachable + proxied


def test_a_folder_that_cannot_be_written_is_the_cause(served, tmp_path):
    (tmp_path / "file").touch()
    [cause] = download.download(served("good"), tmp_path / "file" / "folder")
    assert "cannot write to the disk" in cause


def test_a_mirror_takes_the_place_of_the_hub(served, hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}/")
    weights = replace(served(), addresses=YUNET.addresses[:1])
    assert weights.urls[0].startswith("http://127.0.0.1")
    locate([weights])
    assert hub.asked == [f"/opencv/face_detection_yunet/resolve/main/{YUNET.file}"]


def test_weights_that_others_may_replace_are_checked_when_downloaded(served, hub, cache):
    wrong = served("wrong")
    free = replace(wrong, sha256=None, published_sha256=wrong.sha256, stand_ins=("other.pb",))
    assert "wrong SHA-256" in failure_of(free)
    pinned = replace(free, sha256=hashlib.sha256(b"other").hexdigest())
    assert "that the gallery was made with" in failure_of(pinned)
    (cache / "other.pb").write_bytes(b"other")
    assert locate([free]) == locate([pinned]) == [cache / "other.pb"]
    assert len(hub.asked) == 1


def test_a_damaged_download_is_fetched_again(served, cache):
    (cache / "model.onnx").write_bytes(b"damaged")
    assert locate([served("good")])[0].read_bytes() == CONTENT


def test_a_chosen_folder_is_only_read(served, hub, tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"damaged")
    with pytest.raises(ModelError, match="missing or damaged"):
        locate([served("good")], tmp_path)
    assert (hub.asked, (tmp_path / "model.onnx").read_bytes()) == ([], b"damaged")


def test_the_error_lists_every_missing_file(tmp_path, demo):
    with pytest.raises(ModelError) as error:
        FaceFinder(models=tmp_path).find(demo["biden"])
    assert all(each.urls[0] in str(error.value) for each in (YUNET, SFACE, MESH))


def test_damaged_compiled_networks_are_compiled_again(cache, demo):
    [before] = FaceFinder().find(demo["biden"])
    entries = list((cache / "compiled").iterdir())
    assert len(entries) >= 3
    for entry in entries:
        blob = entry.read_bytes()
        entry.write_bytes(blob[: len(blob) // 2] + bytes(4096) + blob[len(blob) // 2 + 4096 :])
    for _ in range(2):  # compiled afresh, then read back
        assert FaceFinder().find(demo["biden"])[0].embedding @ before.embedding > 0.9999
