"""`facegauge watch`."""

import json
import signal
import subprocess

import numpy as np
import pytest

from facegauge.errors import FacegaugeError
from facegauge.live import Frame, Video, Watcher
from facegauge.reports.recording import recording


def photos_in(path):
    with Video(path) as video:
        return [shot.photo.pixels for shot in video]


def test_a_line_per_frame(cli, home, visit):
    run = cli("watch", visit, "--json")
    assert (run.code, run.err) == (0, "")
    assert [line["frame"] for line in run.lines] == list(range(60))
    (face,) = run.lines[30]["faces"]
    assert {"track", "box", "nearest", "distance", "confidence", "probability"} <= set(face)
    assert face["settled"] == {
        "name": "Obama",
        "band": face["band"],
        "verdict": "known",
        "reason": None,
    }


@pytest.mark.parametrize("options", [["--events"], ["--events", "--json"]])
def test_events_alone(cli, home, visit, options):
    lines = cli("watch", visit, *options).lines
    assert [(e["event"], e["name"]) for e in lines] == [("arrived", "Obama"), ("left", "Obama")]
    assert [event["time"] for event in lines] == pytest.approx([1.1, 2.8], abs=0.1)


def test_names_stay_text(cli, home, visit):
    home.rename("Obama", "[red]x[/]")
    assert "#1 [red]x[/] arrived, green" in cli("watch", visit).out


@pytest.mark.parametrize("name", ["out.mp4", "out.AVI"])
def test_an_annotated_video(cli, home, visit, tmp_path, name):
    assert cli("watch", visit, "--draw", tmp_path / name).code == 0
    green = [
        (np.abs(p - np.array([61, 214, 140])).max(2) < 40).sum() for p in photos_in(tmp_path / name)
    ]
    assert len(green) == 60
    assert green[5] == green[59] == 0 < 100 < green[30]


@pytest.mark.parametrize("rate", [30, 1000])
def test_a_drawn_video_keeps_the_pace_whatever_rate_is_stated(cli, home, restated, tmp_path, rate):
    source = restated(b"\x23\xe3\x83\x84", ">I", 10**9 // rate)  # nanoseconds a frame
    assert cli("watch", source, "--draw", tmp_path / "out.mp4").code == 0
    with Video(tmp_path / "out.mp4") as video:
        assert video.frames / video.rate == pytest.approx(3, abs=0.1)
        assert video.rate <= 30


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.avi"])
@pytest.mark.parametrize("room", [2000, 40_000])
def test_a_full_disk_leaves_no_half_of_a_video(visit, tmp_path, name, room, capsys):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        with (
            pytest.raises(FacegaugeError, match="File too large"),
            Video(visit) as video,
            recording(tmp_path / name, video) as film,
        ):
            for photo, time in video:
                film.add(photo, Frame(0, time, [], []))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not list(tmp_path.iterdir())
    assert "Traceback" not in capsys.readouterr().err


def test_drawing_overwrites_no_input(cli, visit, tmp_path):
    before = visit.read_bytes()
    assert cli("watch", visit, "--draw", visit).code == 2
    assert cli("watch", visit, "--draw", tmp_path / "gallery.db").code == 2
    assert visit.read_bytes() == before


def test_drawing_replaces_only_its_own_video(cli, home, visit, tmp_path):
    other = tmp_path / "holiday.mkv"
    other.write_bytes(visit.read_bytes())
    assert cli("watch", visit, "--draw", other).code == 2
    assert other.read_bytes() == visit.read_bytes()
    assert cli("watch", visit, "--draw", other, "--overwrite").code == 0
    assert cli("watch", visit, "--draw", other).code == 0


@pytest.mark.parametrize(
    ("option", "value", "events"),
    [
        ("--zone", "0.4,0.4,0.6,0.6", 2),
        ("--zone", "0.6,0,1,1", 0),
        ("--min-face", 80, 2),
        ("--min-face", 130, 0),
    ],
)
def test_a_zone_and_a_least_size(cli, home, visit, option, value, events):
    run = cli("watch", visit, "--events", option, value)
    assert (run.code, len(run.lines)) == (0, events)


def test_a_cut_off_file_gives_what_it_has_and_says_so(cli, home, visit, tmp_path):
    whole = visit.read_bytes()
    (tmp_path / "cut.mkv").write_bytes(whole[: len(whole) // 2])
    run = cli("watch", tmp_path / "cut.mkv", "--json", "--draw", tmp_path / "out.mp4")
    assert run.code == 1
    assert "cut off" in run.err
    assert 10 < len(run.lines) == len(photos_in(tmp_path / "out.mp4")) < 60


def test_a_missing_camera(cli, home):
    run = cli("watch", 63)
    assert (run.code, run.out) == (1, "")
    assert "camera 63: no picture" in run.err


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_dead_stream_is_one_line_without_its_password(command, home, free_port, scheme):
    url = f"{scheme}://ada:hunter2@127.0.0.1:{free_port()}/1"
    done = subprocess.run(
        [*command, "watch", url, "--gallery", home.path], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "no picture from this stream" in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_stopping_finishes_the_events_and_the_video(command, home, camera, tmp_path, stop):
    line = [*command, "watch", camera.url, "--gallery", home.path, "--events"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*line, "--draw", tmp_path / "out.mp4"], **pipes) as process:
        first = process.stdout.readline()
        process.send_signal(stop)
        last, errors = process.communicate(timeout=30)
    assert (process.returncode, errors) == (0, "")
    assert [json.loads(each)["event"] for each in (first, last)] == ["arrived", "left"]
    assert len(photos_in(tmp_path / "out.mp4")) >= 5


@pytest.mark.parametrize("during", ["arrived", "left"])
def test_stopping_in_mid_frame_loses_no_event(cli, home, visit, monkeypatch, during):
    see = Watcher.see

    def interrupted(*arguments, **options):
        frame = see(*arguments, **options)
        if any(event.event == during for event in frame.events):
            signal.raise_signal(signal.SIGINT)
        return frame

    monkeypatch.setattr(Watcher, "see", interrupted)
    arrived, left = cli("watch", visit, "--events").lines
    assert (arrived["event"], left["event"]) == ("arrived", "left")
    assert (left["frame"] == arrived["frame"]) == (during == "arrived")
