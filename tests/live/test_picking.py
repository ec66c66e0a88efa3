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
