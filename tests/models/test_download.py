"""The real download code, against a loopback server."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import platformdirs
import pytest

from facegauge.errors import ModelError
from facegauge.models.download import MESH, SFACE, YUNET, Weights, locate
from facegauge.vision import FaceFinder

CONTENT = b"weights" * 10_000


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = {"/good": CONTENT, "/cut": CONTENT[:999], "/wrong": CONTENT[::-1]}.get(self.path)
        self.send_response(200 if body else 403)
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


@pytest.mark.parametrize("path", ["refused", "cut", "wrong"])
def test_a_failed_download_keeps_nothing_and_says_what_to_do(served, cache, path):
    weights = served(path)
    with pytest.raises(ModelError) as error:
        locate([weights])
    assert all(part in str(error.value) for part in ("model.onnx", *weights.addresses, str(cache)))
    assert list(cache.iterdir()) == []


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
    assert all(each.addresses[0] in str(error.value) for each in (YUNET, SFACE, MESH))


def test_damaged_compiled_networks_are_compiled_again(cache, demo):
    [before] = FaceFinder().find(demo["biden"])
    entries = list((cache / "compiled").iterdir())
    assert len(entries) >= 3
    for entry in entries:
        blob = entry.read_bytes()
        entry.write_bytes(blob[: len(blob) // 2] + bytes(4096) + blob[len(blob) // 2 + 4096 :])
    for _ in range(2):  # compiled afresh, then read back
        assert FaceFinder().find(demo["biden"])[0].embedding @ before.embedding > 0.9999
