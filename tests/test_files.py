"""A file is written whole or not at all, however the program ends."""

import os
import signal
import subprocess
import sys

import pytest

from facegauge import FacegaugeError, files

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and signals")

STOPPED_MIDWAY = """
import os, sys
from facegauge import files
path, number, nameless = sys.argv[1:]
if nameless == "False":
    files._open_nameless = lambda *_: None
with files.writing(path, private=True) as file:
    file.write(b"faces")
    file.flush()
    os.kill(os.getpid(), int(number))
"""


@pytest.fixture(params=[True, False], ids=["nameless", "named"])
def nameless(request, monkeypatch, tmp_path):
    if not request.param:
        monkeypatch.setattr(files, "_open_nameless", lambda *_: None)
    elif scratch := files._open_nameless(tmp_path, 0o600):
        scratch.close()
    else:
        pytest.skip("this system has no nameless files")
    return request.param


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT", "SIGKILL"])
def test_a_signal_leaves_nothing_hidden_or_readable(tmp_path, nameless, name):
    (target := tmp_path / "home.zip").write_text("earlier")
    number = int(getattr(signal, name))
    line = [sys.executable, "-c", STOPPED_MIDWAY, target, str(number), str(nameless)]

    def default_signals():  # the test itself may run under nohup, or in the background
        for each in (signal.SIGHUP, signal.SIGINT):
            signal.signal(each, signal.SIG_DFL)

    done = subprocess.run(line, capture_output=True, timeout=60, preexec_fn=default_signals)
    assert (done.returncode, target.read_text()) == (-number, "earlier")
    left = [
        (p.name[:9], p.suffix, p.stat().st_mode & 0o777) for p in set(tmp_path.iterdir()) - {target}
    ]
    in_sight = name == "SIGKILL" and not nameless
    assert left == [("home.zip.", ".partial", 0o600)] * in_sight


def test_an_error_keeps_the_earlier_file(tmp_path, nameless):
    files.write_file(tmp_path / "new" / "a.txt", "first")
    with pytest.raises(FacegaugeError, match=r"a\.txt: cannot write it: No space"):  # noqa: SIM117
        with files.writing(tmp_path / "new" / "a.txt") as file:
            file.write(b"second")
            raise OSError(28, "No space left on device")
    assert [path.read_text() for path in (tmp_path / "new").iterdir()] == ["first"]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@posix
def test_only_a_private_file_is_closed_to_others(tmp_path, nameless):
    before = os.umask(0o022)
    try:
        files.write_file(tmp_path / "open", "")
        files.write_file(tmp_path / "private", "", private=True)
    finally:
        os.umask(before)
    assert [path.stat().st_mode & 0o777 for path in sorted(tmp_path.iterdir())] == [0o644, 0o600]
