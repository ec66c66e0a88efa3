"""Files, cameras and streams."""

import os
import struct
import sys
import time
import traceback
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.compose import Take, film, save, standing
from facegauge import watch
from facegauge.errors import VideoError
from facegauge.live import Video
from facegauge.live.address import is_video, label_of

H264 = ("-c:v", "libx264", "-preset", "veryfast", "-g", 10)
WHOLE_VISIT = pytest.approx([n / 20 for n in range(60)], abs=0.002)


def times_of(source):
    with Video(source) as video:
        return [shot.time for shot in video]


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


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.flv"])
def test_sound_may_outlast_the_picture(ffmpeg, visit, website, name):
    sound = ("-f", "lavfi", "-i", "sine=duration=9")
    ffmpeg("-i", visit, *sound, *H264, website.folder / name).wait()
    assert len(times_of(website.folder / name)) == len(times_of(website.url + name)) == 60


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv", "a.avi", "a.ts", "a.flv"])
def test_half_a_file_is_cut_off(ffmpeg, visit, website, name):
    path = website.folder / name
    ffmpeg("-i", visit, *H264, "-movflags", "faststart", path).wait()
    whole = path.read_bytes()
    assert times_of(path) == WHOLE_VISIT
    half = len(whole) // 2 | 1
    for content in (whole[:half], whole[:half].ljust(len(whole), b"\0")):
        path.write_bytes(content)
        for source in (path, website.url + name):
            with pytest.raises(VideoError, match="cut off"):
                times_of(source)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_later_start_gives_the_same_frames(ffmpeg, visit, tmp_path, name):
    ffmpeg("-i", visit, *H264, tmp_path / name).wait()
    with Video(tmp_path / name) as whole, Video(tmp_path / name, start=1.82) as late:
        for expected, found in zip(list(whole)[37:], late, strict=True):
            assert found.time == expected.time
            assert np.array_equal(found.photo.pixels, expected.photo.pixels)
    with Video(tmp_path / name, start=1e30) as video:
        assert list(video) == []


def test_a_phones_sideways_video_is_turned_upright(visit, tmp_path):
    with Video(visit) as video:
        upright = list(video)[20].photo.pixels
    path = save([Take(np.rot90(upright).copy(), 0, [])] * 2, tmp_path / "a.mp4")
    level, turned = (
        struct.pack(">5i", a, b, 0, -b, a) for a, b in ((2**16, 0), (0, 2**16))
    )  # the start of the track's matrix
    path.write_bytes(turned.join(path.read_bytes().rsplit(level, 1)))
    with Video(path) as video:
        assert np.abs(next(iter(video)).photo.pixels - upright.astype(int)).mean() < 6


@pytest.mark.parametrize("states_length", [True, False])
def test_a_file_on_a_web_server_is_played_once(ffmpeg, visit, website, states_length):
    ffmpeg("-i", visit, *H264, website.folder / "a.ts").wait()
    website.states_length = states_length
    with Video(website.url + "a.ts") as video:
        assert 10 < len(list(islice(video, 100))) <= 60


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


def first_name(gallery, source):
    frames = islice(watch(gallery, source), 400)
    return next(event.name for frame in frames for event in frame.events if event.name)


def test_live_hls_names_people(home, ffmpeg, visit, website, until):
    playlist = website.folder / "door.m3u8"
    ffmpeg("-re", "-stream_loop", -1, "-i", visit, *H264, "-hls_time", 2, playlist)
    until(playlist.exists)
    assert first_name(home, website.url + playlist.name) == "Obama"


def test_rtsp_names_people_and_a_wrong_password_is_the_cause(home, visit, rtsp):
    url = rtsp.publish(visit)
    assert first_name(home, url) == "Obama"
    with pytest.raises(VideoError, match="password was refused") as caught:
        Video(url.replace("hunter2", "hunter3"))
    assert "hunter" not in "".join(traceback.format_exception(caught.value, limit=0))
