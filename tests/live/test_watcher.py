"""Tracks, on videos composed from real photos."""

import sqlite3
from contextlib import closing
from itertools import groupby, islice

import pytest
from PIL import Image

from benchmarks.compose import Placed, Score, crossing, film, head_of, played, standing, watched
from benchmarks.corrections import at_night
from facegauge import Photo, watch
from facegauge.errors import UsageError
from facegauge.live import Watcher, pick


def story(frames):
    return [(event.event, event.name) for frame in frames for event in frame.events]


def frames_of(gallery, takes):
    return [frame for _, frame in watched(gallery, takes)]


def test_a_visit_is_named_held_and_ended(home, visit):
    frames = list(watch(home, visit))
    assert [(f.frame, f.time) for f in frames] == [(n, pytest.approx(n / 20)) for n in range(60)]
    assert not any(frame.faces for frame in frames[:10] + frames[57:])
    assert [(f.name, f.band) for f in frames[10].faces] == [(None, "red")]
    assert {(f.faces[0].track, f.faces[0].name) for f in frames[16:55]} == {(1, "Obama")}
    assert [frame.faces[0].held for frame in frames[38:42]] == [False, False, True, True]
    assert story(frames) == [("arrived", "Obama"), ("left", "Obama")]


@pytest.mark.parametrize("rate", [2, 5, 12, 30, 60])
def test_a_swap_in_place_takes_the_name_away(home, heads, rate):
    takes = list(film(standing(heads["Obama"], heads["Biden"], every=1.5), 3, rate=rate))
    score = Score().add(home, takes)
    assert score.named == score.due > 0
    assert score.wrong == 0
    assert story(frames_of(home, takes)) == [
        ("arrived", "Obama"),
        ("left", "Obama"),
        ("arrived", None),
    ]


def test_a_stranger_in_profile_inherits_no_name(gallery, data):
    one, *others = sorted((data / "london").glob("0[0-9]1"))[:6]
    gallery.enroll(one.name, one / "smiling_front.jpg")
    first, score = head_of(one.name, one / "neutral_front.jpg"), Score()
    for other in others:
        turned = head_of(other.name, other / "neutral_left_profile.jpg")
        score.add(gallery, film(standing(first, turned, every=1), 2, rate=15))
    assert score.named == score.due
    assert score.longest_wrong <= 0.3


def test_a_dissolve_into_a_stranger_takes_the_name_away(home, heads):
    def script(time):
        share = min(max(time - 1, 0), 1)
        mixed = (1 - share) * heads["Obama"].pixels + share * heads["Biden"].pixels
        return [Placed(heads["Obama"]._replace(pixels=mixed.astype("uint8")), 320 + 240j)]

    frames = frames_of(home, film(script, 3))
    assert frames[25].faces[0].name == "Obama"
    assert not any(face.name for frame in frames[69:] for face in frame.faces)


@pytest.mark.parametrize("place", [320 + 240j, 120 + 240j])
def test_a_newcomer_ends_the_hold(home, heads, place):
    def script(time):
        if time < 1:
            return [Placed(heads["Obama"], 320 + 240j)]
        return [Placed(heads["Biden"], place)] if time > 1.2 else []

    frames = frames_of(home, film(script, 2))
    assert [(face.name, face.held) for face in frames[35].faces] == [("Obama", True)]
    assert {(face.track, face.name) for f in frames[40:] for face in f.faces} == {(2, None)}


@pytest.mark.parametrize("order", [("Obama", "Biden"), ("Biden", "Obama")])
def test_crossing_people_keep_their_own_names(home, heads, order):
    score = Score().add(home, film(crossing(*map(heads.get, order), 3), 3))
    assert (score.wrong, score.flickers) == (0, 0)
    assert score.named == score.due > 30


def test_passing_slowly_behind_someone_is_one_visit(home, heads):
    takes = film(crossing(heads["Obama"], heads["Biden"], 8), 8, rate=10)
    events = sorted(story(frames_of(home, takes)), key=str)  # both arrive in the same moment
    assert events == [("arrived", "Obama"), ("arrived", None)]


def test_blanked_frames_do_not_flicker(home, heads):
    takes = list(film(standing(heads["Obama"]), 4, blanked=0.2))
    score = Score().add(home, takes)
    assert score.named == score.due
    assert story(frames_of(home, takes)) == [("arrived", "Obama")]


@pytest.mark.parametrize("lucky", [0, 1, 15, 16])
def test_one_frame_names_nobody(home, heads, lucky):
    def script(time):
        return [Placed(heads["Obama" if round(time * 30) == lucky else "Biden"], 320 + 240j)]

    frames = frames_of(home, film(script, 1.5))
    assert not any(face.name for frame in frames for face in frame.faces)
    assert story(frames) == [("arrived", None)]


def test_recognition_runs_on_few_frames(home, heads, monkeypatch):
    calls, describe = [], home.finder.describe
    monkeypatch.setattr(home.finder, "describe", lambda *both: calls.append(1) or describe(*both))
    frames = frames_of(home, film(standing(heads["Obama"]), 4))
    assert frames[-1].faces[0].name == "Obama"
    assert 3 <= len(calls) <= len(frames) / 6


@pytest.mark.parametrize("kind", ["sideways", "upside down", "small in 1080p"])
def test_faces_that_a_glance_misses_are_followed(home, demo, heads, kind):
    if kind == "small in 1080p":
        takes = film(standing(head_of("Obama", demo["obama_1"], 44)), 1, size=(1920, 1080))
    else:
        turn = Image.Transpose.ROTATE_90 if kind == "sideways" else Image.Transpose.ROTATE_180
        takes = (
            take._replace(pixels=Photo(Image.fromarray(take.pixels).transpose(turn)).pixels)
            for take in film(standing(heads["Obama"]), 1)
        )
    frames = frames_of(home, takes)[15:]
    assert [[(f.name, f.held) for f in frame.faces] for frame in frames] == [
        [("Obama", False)]
    ] * 15


def test_changes_to_the_gallery_show_at_once(gallery, demo, heads):
    seen = watched(gallery, film(standing(heads["Obama"]), 10))

    def after(frames):
        taken = [next(seen)[1] for _ in range(frames)]
        return taken[-1].faces[0], story(taken)

    face, events = after(20)
    assert (face.nearest, face.distance, face.confidence) == (None, None, 0)
    gallery.enroll("Obama", [demo["obama_2"], demo["obama_3"]])
    face, events = after(20)
    assert (face.name, events) == ("Obama", [("changed", "Obama")])
    gallery.rename("Obama", "Barack")
    face, events = after(1)
    assert (face.name, events) == ("Barack", [("changed", "Barack")])
    gallery.forget("Barack")
    face, events = after(1)
    assert (face.track, face.name, face.settled.name, events) == (
        1,
        None,
        None,
        [("changed", None)],
    )


def test_everyones_distance_on_request(home, demo):
    home.enroll("Biden", demo["biden"])
    watcher = Watcher(home)
    assert watcher.see(demo["obama_1"], 0).faces[0].distances is None
    (face,) = watcher.see(demo["obama_1"], 0.2, everyone=True).faces
    assert face.distances["Obama"] == face.distance < face.distances["Biden"]
    assert face.distance == pytest.approx(home.identify(demo["obama_1"])[0].distance, abs=0.01)


@pytest.mark.parametrize("later", [0, 600])
def test_no_visit_outlives_a_jump_in_time(home, demo, later):
    watcher = Watcher(home)
    assert [watcher.see(demo["obama_1"], n / 2) for n in range(3)][-1].events
    frame = watcher.see(demo["obama_1"], later)
    assert (story([frame]), frame.faces[0].track) == ([("left", "Obama")], 2)
    with pytest.raises(UsageError):
        watcher.see(demo["obama_1"], float("nan"))


def test_a_look_alike_on_the_same_webcam_stays_unknown(gallery, data):
    gallery.enroll("A", pick(gallery, data / "clips/A/help.mkv"))
    score = Score().add(gallery, played(data / "clips/B/sorry.mkv"))
    score.add(gallery, played(data / "clips/A/student.mkv"))
    assert (score.wrong, score.flickers, score.named) == (0, 0, score.due)
    score.add(gallery, played(data / "clips/A/no.mkv", data / "clips/B/thanks.mkv"))
    assert score.longest_wrong <= 0.3


def test_a_still_scene_is_not_scanned_but_a_small_newcomer_is_found(home, demo, monkeypatch):
    scans, glance = [], home.finder.glance
    monkeypatch.setattr(home.finder, "glance", lambda photo: scans.append(1) or glance(photo))
    late = [Placed(head_of("Obama", demo["obama_1"], 44), 1700 + 900j)]
    seen = watched(home, film(lambda t: late * (t >= 2), 3.5, rate=10, size=(1920, 1080)))
    assert not any(frame.faces for _, frame in islice(seen, 20))
    assert len(scans) == 1
    (face,) = list(seen)[-1][1].faces
    assert face.name == "Obama"
    assert face.box.holds(1700 + 900j)


def test_a_locked_gallery_stalls_no_frame(home, demo):
    watcher = Watcher(home)
    watcher.see(demo["obama_1"], 0)
    with closing(sqlite3.connect(home.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        frames = [watcher.see(demo["obama_1"], step / 5) for step in range(1, 6)]
    assert story(frames) == [("arrived", "Obama")]


def verdicts_on_walking_up(gallery, data, clip):
    gallery.enroll(clip[0], pick(gallery, data / "clips" / clip))
    frames = watch(gallery, data / "cases/walk_up_B.mp4")
    return [(frame.time, face) for frame in frames for face in frame.faces]


def test_a_resident_who_walks_up_is_never_a_stranger(gallery, data):
    seen = verdicts_on_walking_up(gallery, data, "B/milk.mkv")
    assert (seen[0][1].verdict, seen[0][1].reason) == ("unclear", "small")
    assert [verdict for verdict, _ in groupby(f.verdict for _, f in seen)] == ["unclear", "known"]


def test_a_stranger_who_walks_up_is_reported_within_a_second_of_being_clearly_seen(gallery, data):
    seen = verdicts_on_walking_up(gallery, data, "C/book.mkv")
    clear = next(time for time, face in seen if face.box.y1 - face.box.y0 >= 70)
    late = [face.settled.verdict for time, face in seen if time >= clear + 1]
    assert set(late) == {"stranger"}


def test_a_face_in_a_dark_and_grainy_video_is_followed(gallery, data):
    takes = at_night(islice(played(data / "clips/A/yes.mkv"), 0, None, 3), 0.3, 5, 0.62)
    frames = frames_of(gallery, takes)
    assert sum(not face.held for frame in frames for face in frame.faces) >= 0.7 * len(frames)
