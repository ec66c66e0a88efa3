"""The visit log and its corrections, with stays collected from composed video."""

import time
import zipfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.compose import film, played, standing
from benchmarks.corrections import stays_in
from facegauge import Gallery, export_gallery, switch_model
from facegauge.errors import UnknownVisitError
from facegauge.live import pick
from facegauge.people.visits.log import VisitLog


@pytest.fixture(scope="module")
def stays(heads, demo, tmp_path_factory):
    """What a camera reports of each head, when Obama is the first person enrolled."""
    with Gallery(tmp_path_factory.mktemp("stays") / "gallery.db") as gallery:
        gallery.enroll("Obama", [demo["obama_2"], demo["obama_3"]])
        return {
            name: stays_in(gallery, film(standing(head), 1.5, rate=10))[0]
            for name, head in heads.items()
        }


@pytest.fixture
def log(home):
    opened = VisitLog(home)
    opened.begin(["door"], keep_days=1)
    return opened


@pytest.fixture
def came(log, stays):
    """Records a visit of two seconds that began `ago` seconds ago, and returns its id."""
    now = time.time()

    def record(name, ago, *, max_bytes=10**9, replaces=None, **changes):
        stay = replace(stays[name], start=now - ago, end=now - ago + 2, **changes)
        return log.record(stay, replaces=replaces, gap=5, max_bytes=max_bytes)

    return record


def holds_any_of(gallery, stay):
    """Whether any piece of a stay's pictures is left in the gallery's folder."""
    files = b"".join(path.read_bytes() for path in gallery.path.parent.iterdir())
    crops = [frame.sample.crop for frame in stay.frames]
    return any(
        crop[at : at + 32] in files for crop in crops for at in range(700, len(crop) - 32, 200)
    )


def test_a_visit_has_its_times_reading_and_picture(log, came, stays, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "IST-5:30")
        time.tzset()
        id = came("Obama", 60)
    time.tzset()
    (visit,) = log.visits()
    assert (visit.id, visit.camera, visit.name, visit.verdict) == (id, "door", "Obama", "known")
    assert (visit.time_zone, visit.start.utcoffset()) == ("IST", timedelta(hours=5.5))
    assert (visit.end - visit.start).total_seconds() == pytest.approx(2, abs=0.01)
    assert visit.confidence == stays["Obama"].match.confidence > 0.33
    assert log.picture(id) == stays["Obama"].frames[0].sample.crop


def test_looking_away_is_no_new_visit_but_someone_else_is(log, came):
    first = came("Obama", 100)
    assert came("Obama", 96) == first
    stranger = came("Biden", 93)
    assert came("Biden", 90) == stranger != first
    assert came("Collins", 87) != stranger
    assert came("Obama", 93, camera="yard") != first != came("Obama", 50)
    assert [(v.end - v.start).seconds for v in log.visits(camera="door")] == [2, 2, 5, 6]


def test_walking_up_from_afar_is_one_visit(gallery, data):
    gallery.enroll("B", pick(gallery, data / "clips/B/bird.mkv"))
    log = VisitLog(gallery)
    for stay in stays_in(gallery, played(data / "cases/walk_up_B.mp4")):
        log.record(stay, replaces=None, gap=5, max_bytes=10**9)
    (visit,) = log.visits()
    assert (visit.name, (visit.end - visit.start).seconds) == ("B", 5)


def test_filters_and_repeated_strangers(log, came):
    ids = [
        came(name, 500 - 100 * n) for n, name in enumerate(["Biden", "Obama", "Collins", "Biden"])
    ]

    def found(**filters):
        return [ids.index(visit.id) for visit in log.visits(**filters)]

    assert [visit.repeats for visit in log.visits()] == [2, 1, 0, 2]
    assert (found(review=True), found(review=False)) == ([3, 0], [2, 1])
    assert (found(name="obama"), found(verdict="stranger")) == ([1], [3, 2, 0])
    moment = datetime.now(UTC) - timedelta(seconds=350)
    assert (found(since=moment), found(until=moment)) == ([3, 2], [1, 0])
    assert (found(limit=2, offset=1), found(camera="yard")) == ([2, 1], [])


def test_an_open_visit_shows_once_it_is_finished_or_after_a_restart(log, came):
    id = came("Obama", 100, finished=False)
    assert log.visits() == []
    came("Obama", 100, replaces=id)
    came("Biden", 50, finished=False)
    log.begin(["door"], keep_days=1)
    assert [visit.name for visit in log.visits()] == [None, "Obama"]


def test_old_visits_expire_and_leave_no_bytes(home, log, came, stays):
    for number in range(30):
        came("Biden" if number % 3 else "Obama", 9000 - 100 * number if number % 3 else 30 * number)
    assert holds_any_of(home, stays["Biden"])
    log.begin(["door"], keep_days=1 / 24)
    assert {visit.name for visit in log.visits()} == {"Obama"}
    log.expire()
    assert not holds_any_of(home, stays["Biden"])
    assert len(log.visits()) == 10


def test_the_log_is_bounded_and_keeps_the_newest(home, log, came):
    before = home.path.stat().st_size
    ids = [came("Obama", 9000 - 100 * number, max_bytes=150_000) for number in range(60)]
    kept = [visit.id for visit in log.visits()]
    assert kept == ids[::-1][: len(kept)] and len(kept) >= 3
    assert home.path.stat().st_size < before + 250_000


def test_forgetting_erases_visits_even_from_before_enrolment(home, log, came, stays, demo):
    came("Biden", 300), came("Collins", 200), came("Obama", 100)
    home.enroll("Biden", demo["biden"])
    home.forget("Biden")
    assert not holds_any_of(home, stays["Biden"])
    home.rename("Obama", "Barack")
    assert [visit.name for visit in log.visits()] == ["Barack", None]
    home.forget("Barack")
    assert came("Obama", 10) is None  # he was still in view
    assert not holds_any_of(home, stays["Obama"])
    assert [(visit.name, visit.nearest) for visit in log.visits()] == [(None, None)]


def test_merged_people_keep_their_visits(home, log, came, demo):
    came("Obama", 100)
    home.enroll("Barack", demo["obama_1"])
    home.rename("Obama", "Barack", merge=True)
    assert [(v.name, v.first_name, v.nearest) for v in log.visits()] == [("Barack",) * 3]


def test_an_export_holds_no_visit(home, log, came, tmp_path):
    log.label(came("Obama", 100), None)
    export_gallery(home.path, tmp_path / "export.zip")
    assert (
        sum(name.endswith(".jpg") for name in zipfile.ZipFile(tmp_path / "export.zip").namelist())
        == 2
    )


def test_a_new_name_is_learnt_and_can_be_undone(home, log, came, demo):
    id = came("Biden", 100)
    assert home.identify(demo["biden"])[0].name is None  # a visit alone teaches nothing
    log.label(id, "Jo")
    visit = log.label(id, " Joe ")
    assert (visit.name, visit.verdict, visit.corrected) == ("Joe", "known", True)
    assert [(p.name, p.photos) for p in home.people()] == [("Joe", visit.learnt), ("Obama", 2)]
    assert home.identify(demo["biden"])[0].name == "Joe"
    visit = log.undo(id)
    assert (visit.name, visit.verdict, visit.corrected, visit.learnt) == (
        None,
        "stranger",
        False,
        0,
    )
    assert [person.name for person in home.people()] == ["Obama"]
    with pytest.raises(UnknownVisitError):
        log.label(10**30, "Joe")


def test_a_rejected_face_is_not_named_again_until_that_is_undone(home, log, came, demo):
    def names():
        return [home.identify(demo[photo])[0].name for photo in ("obama_1", "obama_2")]

    id = came("Obama", 9000)  # his third photo plays the look-alike
    visit = log.label(id, None)
    assert (visit.name, visit.verdict, visit.first_name) == (None, "stranger", "Obama")
    assert names() == [None, "Obama"]
    log.begin(["door"], keep_days=1 / 24)
    log.expire()
    assert (log.visits(), [each.name for each in log.lookalikes()]) == ([], ["Obama"])
    assert names() == [None, "Obama"]
    assert log.undo(id) is None
    assert names() == ["Obama", "Obama"]


def test_visits_and_look_alikes_outlast_a_switch_of_model(home, log, came, demo):
    log.label(came("Obama", 300), None)
    later = came("Biden", 200)
    switch_model(home.path, "facenet", profile="djl")
    with Gallery(home.path) as switched:
        VisitLog(switched).label(later, "Joe")
        names = [switched.identify(demo[each])[0].name for each in ("obama_1", "obama_2", "biden")]
    assert names == [None, "Obama", "Joe"]


def test_the_command_lists_filters_and_corrects(cli, log, came):
    assert "keep_days" in cli("visits").err
    stranger, _ = came("Biden", 4000), came("Obama", 100)
    lines = cli("visits", "--json").lines
    assert [line["name"] for line in lines] == ["Obama", None]
    assert datetime.fromisoformat(lines[0]["start"]) == log.visits()[0].start
    assert cli("visits", "--since", "1h").out.count("\n") == 1
    assert "door  stranger" in cli("visits", "--verdict", "stranger").out
    assert "door  [b]Joe  corrected" in cli("visits", "--label", stranger, "[b]Joe").out
    assert cli("visits", "--undo", stranger, "--json").lines[0]["name"] is None
    assert [cli("visits", *o).code for o in (["--since", "1/2/27"], ["--undo", 99])] == [2, 1]
