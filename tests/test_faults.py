"""When the machine misbehaves: one clear line, and nothing lost. Each run is capped."""

import os
import subprocess
import sys

import pytest
from PIL import Image

from facegauge import Gallery
from facegauge.models import download
from facegauge.vision import decode
from scripts.datasets import MODELS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's resource limits")

CAPPED = """
import ctypes, os, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
ctypes.CDLL(None).prctl(24, 1)  # drops root's right to ignore file permissions, if we have it
os.execv(sys.argv[3], sys.argv[3:])
"""


@pytest.fixture
def home(gallery, demo):
    gallery.enroll("Obama", [demo["obama_1"], demo["obama_2"]])
    return gallery.path


@pytest.fixture
def start(command, home):
    def start(*arguments, memory=2**31, file_size=2**31, stdout=subprocess.PIPE):
        line = [sys.executable, "-c", CAPPED, memory, file_size, *command, *arguments]
        environment = os.environ | {"FACEGAUGE_GALLERY": str(home), "PYTHONUNBUFFERED": ""}
        return subprocess.Popen(
            list(map(str, line)), env=environment, stdout=stdout, stderr=subprocess.PIPE, text=True
        )

    return start


def assert_one_line(process, cause):
    _, error = process.communicate(timeout=60)
    assert (process.returncode, len(error.splitlines())) == (1, 1), error
    assert cause in error


def assert_whole(path):
    with Gallery(path) as gallery:
        assert [(person.name, person.photos) for person in gallery.people()] == [("Obama", 2)]


def test_a_full_disk_while_enrolling(start, home, demo):
    process = start("enroll", "Biden", demo["biden"], file_size=home.stat().st_size)
    assert_one_line(process, "disk is full")
    assert_whole(home)


def test_a_full_disk_while_drawing_leaves_no_half_picture(start, demo, tmp_path):
    process = start("identify", demo["biden"], "--draw", tmp_path / "drawn", file_size=5000)
    assert_one_line(process, "cannot write it")
    assert list((tmp_path / "drawn").iterdir()) == []


def test_a_full_disk_under_the_output(start, demo):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert_one_line(start("identify", demo["biden"], "--json", stdout=full), "No space")


def test_a_read_only_gallery_identifies_but_does_not_change(start, home, demo):
    home.chmod(0o400)
    assert "Obama" in start("identify", demo["obama_3"]).communicate(timeout=60)[0]
    assert_one_line(start("enroll", "Biden", demo["biden"]), "read-only")
    assert_one_line(start("forget", "Obama", "--yes"), "read-only")
    assert_whole(home)


@pytest.mark.parametrize("keep", [50, 4096, 20_000])
def test_a_cut_off_gallery(start, home, demo, keep):
    damaged = home.read_bytes()[:keep]
    home.write_bytes(damaged)
    assert_one_line(start("enroll", "Biden", demo["biden"]), str(home))
    assert home.read_bytes() == damaged


@pytest.mark.parametrize("column", ["people SET mean", "photos SET embedding"])
def test_a_damaged_embedding(start, gallery, demo, column):
    with gallery._store.transaction(write=True) as sql:
        sql.execute(f"UPDATE {column} = x'0102030405' WHERE id = 1")
    assert_one_line(start("enroll", "Obama", demo["obama_3"]), "damaged")


def test_a_damaged_model(start, demo, tmp_path):
    for model in (download.YUNET, download.MESH):
        (tmp_path / model.file).symlink_to(MODELS / model.file)
    (tmp_path / download.SFACE.file).write_bytes(b"cut off")
    process = start("identify", demo["biden"], "--models", tmp_path)
    cause, file = process.communicate(timeout=60)[1].splitlines()
    assert "missing or damaged" in cause
    assert download.SFACE.addresses[0] in file


@pytest.mark.parametrize("options", [["--json"], []])
def test_a_closed_pipe_ends_quietly(start, orl, options):
    with start("identify", orl, *options) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == ""


def test_a_photo_too_large_for_memory_fails_alone(start, demo, tmp_path):
    Image.new("RGBA", (15_000, 15_000)).save(tmp_path / "huge.png", compress_level=1)
    process = start("identify", tmp_path / "huge.png", demo["obama_3"], memory=900 * 2**20)
    output, error = process.communicate(timeout=60)
    assert (process.returncode, error) == (1, "")
    assert "not enough memory" in output
    assert "Obama" in output


def test_a_file_past_the_limit_is_refused_unread(start, tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(decode.MAX_BYTES * 10)
    os.mkfifo(tmp_path / "pipe.jpg")
    output, _ = start("identify", tmp_path / "huge.jpg", tmp_path / "pipe.jpg").communicate(
        timeout=60
    )
    assert "400 MB" in output
    assert "not a regular file" in output
