"""Files, cameras and streams."""

import os
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.compose import film, save, standing
from facegauge import watch
from facegauge.errors import VideoError
from facegauge.live import Video
from facegauge.live.address import is_video, label_of
from facegauge.live.container import is_cut_off


def test_videos_are_told_from_photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("7", "old.mov"):
        (tmp_path / folder).mkdir()
    assert all(map(is_video, [0, "1", "a.MOV", tmp_path / "a.mkv", "rtsp://cam/1", "/dev/video2"]))
    assert not any(map(is_video, ["a.jpg", "a.gif", "7", "old.mov", b"\xff\xd8"]))


@given(
    st.text("@:/?#=& %é", max_size=4),
    st.sampled_from(
        [
            "rtsp://ada:{}@cam:554/1",
            "http://cam/video?user=ada&pwd={}",
            "rtsp://cam:554/user=ada_password={}_channel=1",
            "ada:{}@cam/1",
            "rtsp:/ada:{}@cam/1",
        ]
    ),
)
def test_no_label_holds_a_password(middle, address):
    label = label_of(address.format(f"hunter{middle}secret"))
    assert "hunter" not in label
    assert "secret" not in label


def test_a_label_says_which_camera():
    assert label_of("rtsp://ada:hunter2@door.local:554/1") == "rtsp://door.local:554"
    assert [label_of(0), label_of("clips/a@b.mkv")] == ["camera 0", "clips/a@b.mkv"]


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [("a.mp4", "mp4v", 29.97), ("a.avi", "MJPG", 2), ("a.mkv", "mp4v", 60), ("a.ts", "mpg2", 25)],
)
def test_a_file_gives_every_frame_at_its_own_time(tmp_path, name, codec, rate):
    takes = film(lambda _: [], 20 / rate, rate=rate, size=(64, 48))
    with Video(save(takes, tmp_path / name, rate=rate, codec=codec)) as video:
        times = [shot.time for shot in video]
    assert times == pytest.approx([n / rate for n in range(20)], abs=0.002)


def test_uneven_timestamps_are_kept(data):
    with Video(data / "clips/A/brother.mkv") as video:
        assert [shot.time for shot in video][:3] == [0, 0.067, 0.1]


@pytest.mark.skipif(sys.platform != "linux", reason="needs free-form file names")
@pytest.mark.parametrize("name", ["12:30 %d.mkv", "Zoë.mkv", os.fsdecode(b"caf\xe9.mkv")])
def test_any_file_name(visit, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(visit.read_bytes())
    with Video(name) as video:
        assert len(list(video)) == 60


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"", "empty"), (b"hello" * 99, "another kind")]
)
def test_what_is_no_video(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(VideoError, match=cause), Video(tmp_path / "a.mp4") as video:
        list(video)


def test_sound_may_outlast_the_picture(restated):
    with Video(restated(b"\x44\x89\x88", ">d", 9000)) as video:  # the duration, in milliseconds
        assert (video.frames, len(list(video))) == (180, 60)


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv", "a.avi"])
def test_a_file_is_cut_off_wherever_it_ends_early(tmp_path, name):
    path = save(film(lambda _: [], 1, size=(64, 48)), tmp_path / name)
    whole = path.read_bytes()
    for content, cut in [
        (whole, False),
        (whole + b"\xff\xfe a phone's own notes", False),
        (whole[:-1], True),
        (whole[: len(whole) // 2], True),
        (whole[: len(whole) // 2] + bytes(5000), True),
    ]:
        path.write_bytes(content)
        assert is_cut_off(path) == cut, len(content)


def test_damage_in_the_middle_is_not_taken_for_the_end(heads, tmp_path):
    path = save(film(standing(heads["Obama"]), 1), tmp_path / "a.mp4")
    content = bytearray(path.read_bytes())
    third = len(content) // 3
    content[third : 2 * third] = bytes(third)
    path.write_bytes(content)
    with pytest.raises(VideoError, match="damaged"), Video(path) as video:
        list(video)


def test_a_slow_reader_gets_the_newest_frame(camera, until):
    with Video(camera.url) as video:
        shots = iter(video)
        next(shots)
        before = camera.sent
        until(lambda: camera.sent > before + 30)
        assert next(shots).photo.pixels[8, 8, 0] > before + 20


def test_a_dropped_stream_ends_the_visit_and_comes_back(home, camera):
    story, deadline = [], time.monotonic() + 30
    for frame in watch(home, camera.url):
        for event in frame.events:
            story.append((event.event, event.name, frame.signal))
            camera.on = event.event == "left"
        if len(story) == 3 or time.monotonic() > deadline:
            break
    arrived = ("arrived", "Obama", True)
    assert story == [arrived, ("left", "Obama", False), arrived]
