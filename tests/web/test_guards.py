import re
import socket
import tempfile
import threading
from contextlib import closing

import httpx
import pytest

from facegauge.web.guards import Limits
from facegauge.web.hosts import Hosts


def raw(server, *lines, body=b""):
    """Sends a request as written, and leaves the connection open."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    head = [*lines, f"Host: 127.0.0.1:{server.port}", f"x-api-key: {server.key}", "", ""]
    connection.sendall("\r\n".join(head).encode() + body)
    return closing(connection)


def status_of(connection):
    return int(connection.recv(4096).split()[1])


@pytest.mark.parametrize("headers", [{}, {"x-api-key": "wrong"}, {"authorization": "Bearer x"}])
def test_every_route_needs_the_key(server, headers):
    with httpx.Client(base_url=server.url, headers=headers, trust_env=False) as stranger:
        paths = stranger.get("/openapi.json").json()["paths"]
        assert len(paths) > 20
        assert stranger.get("/health").status_code == 200  # the one route that is open to all
        del paths["/health"]
        for path, methods in paths.items():
            for method in methods:
                answer = stranger.request(method, re.sub(r"{.*?}", "1", path))
                assert answer.status_code == 401, path
                assert "key" in answer.text.lower(), path


def test_the_key_may_be_a_bearer_token_but_not_in_the_address(server):
    url = f"{server.url}/api/people"
    bearer = {"authorization": f"bearer {server.key}"}
    assert httpx.get(url, headers=bearer, trust_env=False).json() == []
    assert httpx.get(url, params={"key": server.key}, trust_env=False).status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "localhost.example:8000"},
        {"origin": "https://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_sites_are_refused_even_with_the_key(client, headers):
    for method in ("GET", "OPTIONS"):
        answer = client.request(method, "/api/people", headers=headers)
        assert answer.status_code == 403
        assert "access-control-allow-origin" not in answer.headers


def test_no_websocket_opens(server):
    upgrade = ("Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13")
    with raw(server, "GET /api/people HTTP/1.1", *upgrade, "Origin: http://other.example") as sent:
        assert status_of(sent) == 403


@pytest.mark.parametrize(
    ("host", "alone", "shared"),
    [
        ("localhost:8000", True, True),
        ("127.0.0.1", True, True),
        ("[::1]:8000", True, True),
        ("faces.example:443", True, True),
        ("192.168.1.20:8000", False, True),
        ("[fd00::2]:8000", False, True),
        ("Attic:8000", False, True),
        ("attic.local.", False, True),
        ("host.docker.internal:8000", False, True),
        ("attic.example", False, False),
        ("127.0.0.1.example", False, False),
        ("other.example@localhost", False, False),
        ("", False, False),
    ],
)
def test_which_hosts_are_ours(monkeypatch, host, alone, shared):
    monkeypatch.setattr(socket, "gethostname", lambda: "attic")
    assert (host in Hosts.when_bound_to("127.0.0.1", also=["faces.example"])) == alone
    assert (host in Hosts.when_bound_to("0.0.0.0", also=["faces.example"])) == shared


def test_the_page_is_hardened_and_serves_only_its_own_files(server, client):
    page = httpx.get(server.url, trust_env=False)
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert server.key not in page.text
    assert client.get("/api/people").headers["cache-control"] == "no-store"
    for path in ("/static/%2e%2e/keys.py", "/docs", "/redoc"):
        assert client.get(path).status_code == 404


def test_an_oversized_upload_is_refused_before_it_is_sent(server):
    with raw(server, "POST /api/identify HTTP/1.1", "Content-Length: 50000001") as sent:
        assert status_of(sent) == 413


def test_an_upload_of_unstated_size_is_cut_off_at_the_limit(serve):
    client = serve(limits=Limits(body=10_000, held=30_000)).client
    for _ in range(5):  # more than `held` in all, so refusals must give their room back
        assert client.post("/api/identify", content=iter([b"x" * 6000] * 2)).status_code == 413
    assert client.post("/api/identify", content=b"x" * 9000).status_code == 422


def test_a_stalled_upload_is_given_up(serve):
    server = serve(limits=Limits(patience=0.2))
    with raw(server, "POST /api/identify HTTP/1.1", "Content-Length: 9", body=b"x") as sent:
        assert status_of(sent) == 408


@pytest.mark.parametrize("limits", [Limits(requests=1), Limits(held=1500)])
def test_past_capacity_it_refuses_and_then_recovers(serve, gallery, monkeypatch, limits):
    client, entered, release = serve(limits=limits).client, threading.Event(), threading.Event()
    monkeypatch.setattr(gallery, "people", lambda: (entered.set(), release.wait(60), [])[-1])

    def ask():
        return client.request("GET", "/api/people", content=b"x" * 1000)

    first = threading.Thread(target=ask)
    first.start()
    assert entered.wait(60)
    refused = ask()
    release.set()
    first.join()
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
    assert ask().status_code == 200


def test_a_large_upload_never_reaches_the_disk(client, demo, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: 1 / 0)
    padded = demo["obama_1"].read_bytes() + bytes(3_000_000)
    assert client.post("/api/animal", files={"file": padded}).json()["matches"]


def test_an_unforeseen_fault_shows_no_traceback(client, gallery, monkeypatch, caplog):
    monkeypatch.setattr(gallery, "people", lambda: 1 / 0)
    answer = client.get("/api/people")
    assert (answer.status_code, list(answer.json())) == (500, ["error"])
    assert "ZeroDivisionError" in caplog.text and "Traceback" not in caplog.text


def test_a_telemetry_provider_in_the_process_is_told_nothing(serve, monkeypatch):
    from opentelemetry import trace

    class Provider(trace.TracerProvider):
        def get_tracer(self, *_, **__):
            raise AssertionError("a request was traced")

    monkeypatch.setattr(trace, "get_tracer_provider", Provider)
    assert serve().client.get("/api/people").json() == []
