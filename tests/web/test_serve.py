import re
import signal
import socket
import subprocess
import sys
import threading
import webbrowser

import httpx
import pytest

from facegauge.errors import FacegaugeError
from facegauge.web import keys, server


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


def test_the_opened_link_carries_the_key_in_its_fragment(cli, monkeypatch):
    links, opened = [], threading.Event()
    monkeypatch.setenv("FACEGAUGE_KEY", "a key+#")
    monkeypatch.setattr(webbrowser, "open", lambda link: (links.append(link), opened.set()))
    monkeypatch.setattr(server, "warm_up", lambda gallery: None)
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: opened.wait(60))
    assert cli("serve", "--port", 0).code == 0
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/#key=a%20key%2B%23", links[0])
    assert not keys.key_file().exists()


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
