"""Enrolment from video."""

import re
import shutil

import cv2
import pytest

from benchmarks.compose import film, head_of, save, standing
from facegauge.errors import VideoError
from facegauge.live import pick, picking


def seconds_of(photos):
    return [float(re.search(r"@(\d+\.\d)s$", photo.file)[1]) for photo in photos]


@pytest.fixture(scope="module")
def posing(orl, tmp_path_factory):
    """Dark, then ten poses of 0.4 s, blurred from 1 s to 2 s; then someone else for 0.6 s."""
    poses = standing(*(head_of("s1", path) for path in sorted(orl.glob("s1/*"))), every=0.4)
    other = standing(head_of("s2", orl / "s2/1.pgm"))

    def spoiled(take):
        blurred = cv2.GaussianBlur(take.pixels, (0, 0), 2.5) if 1 <= take.time < 2 else take.pixels
        return take._replace(pixels=blurred * (take.time >= 0.4))

    takes = film(lambda time: (poses if time < 4.4 else other)(time), 5, rate=10)
    return save(map(spoiled, takes), tmp_path_factory.mktemp("videos") / "s1.mp4", rate=10)


def test_sharp_varied_frames_of_one_person(gallery, posing):
    photos = pick(gallery, posing)
    times = seconds_of(photos)
    assert 5 <= len(photos) == gallery.enroll("s1", photos).kept <= 7
    assert all(0.4 <= time < 1 or 2 <= time < 4.4 for time in times)
    assert len({int(time / 0.4 + 0.01) for time in times}) >= 5


def test_two_people_are_refused(gallery, heads, tmp_path):
    takes = film(standing(heads["Obama"], heads["Biden"], every=1), 2, rate=10)
    with pytest.raises(VideoError, match="several people"):
        pick(gallery, save(takes, tmp_path / "two.mp4", rate=10))


def test_the_command_takes_videos_beside_photos(cli, posing, orl, tmp_path):
    empty = save(film(lambda _: [], 0.2), tmp_path / "wall.mp4")
    run = cli("enroll", "s1", orl / "s1/3.pgm", empty, "gone.mp4", posing, "--json")
    assert run.code == 1
    assert [line["code"] for line in run.lines[:3]] == [None, "no-face", "unreadable"]
    assert sum(line["kept"] for line in run.lines[3:]) >= 5


def test_a_folder_per_person_may_hold_videos(cli, gallery, posing, demo, tmp_path):
    for name, file in (("Biden", demo["biden"]), ("One", posing)):
        (tmp_path / "people" / name).mkdir(parents=True)
        shutil.copy(file, tmp_path / "people" / name)
    assert cli("enroll", "--from", tmp_path / "people").code == 0
    assert [(p.name, p.photos >= 5) for p in gallery.people()] == [("Biden", False), ("One", True)]


def test_a_stream_enrols_and_its_password_is_not_kept(cli, gallery, camera, monkeypatch):
    monkeypatch.setattr(picking, "POSING", 1.0)
    run = cli("enroll", "Obama", camera.url)
    assert (run.code, gallery.people()[0].name) == (0, "Obama")
    assert "hunter2" not in run.out + run.err
    assert b"hunter2" not in gallery.path.read_bytes()


def test_a_sample_starts_after_the_dark(visit):
    times = seconds_of(picking.sample(visit, seconds=1, count=5))
    assert times == pytest.approx([0.5, 0.7, 0.9, 1.1, 1.3], abs=0.06)


def test_a_night_video_enrols(cli, gallery, data, tmp_path):
    stills = sorted(data.glob("cases/day_and_night/night/[ab]*"))
    writer = cv2.VideoWriter(
        path := str(tmp_path / "night.avi"), 0x47504A4D, 5, (1280, 720)
    )  # MJPG
    for still in stills:
        writer.write(cv2.imread(str(still)))
    writer.release()
    assert cli("enroll", "Ada", path).code == 0
    assert gallery.person("Ada").photos >= 3


def test_photos_say_who_is_meant_in_a_video_of_two(cli, gallery, heads, demo, tmp_path):
    takes = film(standing(heads["Biden"], heads["Obama"], every=1), 2, rate=10)
    video = save(takes, tmp_path / "two.mp4", rate=10)
    lines = cli("enroll", "Obama", demo["obama_3"], video, "--json").lines
    assert all(line["kept"] for line in lines[:2])
    assert all(float(line["file"].rpartition("@")[2][:-1]) >= 1 for line in lines[1:])

    moments = (f"{video}@{time}" for time in ("0:00.5", "9", "soon"))
    run = cli("enroll", "Biden", *moments, "--json")
    assert [line["code"] for line in run.lines] == [None, "unreadable", "unreadable"]
    assert run.lines[0]["file"] == f"{video}@0.5s"
    assert gallery.identify(demo["biden"])[0].name == "Biden"
