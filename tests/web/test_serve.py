import re
import signal
import socket
import subprocess
import sys
import threading
import webbrowser

import httpx
import pytest
from fastapi.testclient import TestClient

from facegauge.errors import FacegaugeError
from facegauge.web import keys, server
from facegauge.web.app import create_app


@pytest.fixture(autouse=True)
def own_key(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def test_it_serves_on_loopback_logs_no_key_and_stops_cleanly(command, tmp_path):
    line = [*command, "serve", "--no-open", "--port", "0", "--gallery", tmp_path / "g.db"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(line, **streams) as process:
        try:
            log = process.stdout.readline()
            (url,) = re.findall(r"http://127\.0\.0\.1:\d+/", log)
            headers = {"x-api-key": keys.load_key()}
            answer = httpx.get(f"{url}api/photos?name=Ada", headers=headers, trust_env=False)
            assert "nobody called 'Ada'" in answer.text
            process.send_signal(signal.SIGINT)
            log += process.stdout.read()
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert str(keys.key_file()) in log
    assert not any(secret in log for secret in (keys.load_key(), "Ada", "Traceback"))


def test_the_browser_gets_a_one_time_link_and_not_the_key(cli, monkeypatch):
    links, opened = [], threading.Event()
    monkeypatch.setenv("FACEGAUGE_KEY", "a key+#")
    monkeypatch.setattr(webbrowser, "open", lambda link: (links.append(link), opened.set()))
    monkeypatch.setattr(server, "warm_up", lambda gallery: None)
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: opened.wait(60))
    assert cli("serve", "--port", 0).code == 0
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/#once=[\w-]{32}", links[0])
    assert not keys.key_file().exists()


def test_a_one_time_link_gives_the_key_once_and_only_soon(gallery, monkeypatch):
    app = create_app(gallery, key="secret")
    with TestClient(app, base_url="http://localhost") as browser:

        def unlock(token, **headers):
            return browser.post("/api/unlock", json={"token": token}, headers=headers)

        token = app.state.links.mint()
        for wrong in ("", token[:-1], "ü", "x" * 100_000, None, "secret"):
            assert unlock(wrong).status_code == 401
        assert unlock(token, origin="http://other.test").status_code == 403
        assert unlock(token).json() == {"key": "secret"}
        assert unlock(token).status_code == 401
        monkeypatch.setattr("facegauge.web.links._LIFETIME", -1)
        assert unlock(app.state.links.mint()).status_code == 401


def test_a_busy_port_gets_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("serve", "--no-open", "--port", taken.getsockname()[1])
    assert run.code == 1
    assert re.fullmatch(r"error: port \d+ is in use; .*--port\n", run.err)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and XDG_CONFIG_HOME")
def test_the_key_is_made_once_and_kept_private():
    key = keys.load_key()
    assert len(key) >= 32 and keys.key_file().stat().st_mode & 0o777 == 0o600
    keys.key_file().chmod(0o644)
    assert keys.load_key() == key and keys.key_file().stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("kept", ["", "\n", "schlüssel", "two\nlines"])
def test_an_unusable_key_never_opens_the_server(kept, tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "key_file", lambda: tmp_path / "key")  # Windows ignores XDG folders
    keys.key_file().write_text(kept, "utf-8")
    with pytest.raises(FacegaugeError, match="delete the file"):
        keys.load_key()
