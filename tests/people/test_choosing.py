"""Who is enrolled, when the files show several people or several kinds of light."""

import pytest
from PIL import Image

from benchmarks import planting
from facegauge import Gallery, export_gallery, import_gallery
from facegauge.errors import UsageError
from facegauge.live import pick
from facegauge.people.doctor import examine
from facegauge.people.identify import probe_of


@pytest.fixture(scope="module")
def together(orl):
    """A group photo from (person, shot, scale) of ORL's people, from left to right."""

    def make(*faces):
        picture = Image.new("L", (200 * len(faces), 240), 90)
        for place, (person, shot, scale) in enumerate(faces):
            face = planting.scaled(Image.open(orl / f"s{person}/{shot}.pgm"), scale)
            picture.paste(face, (200 * place + 10, 10))
        return picture

    return make


def cells(enrolment):
    """For each photo, the place from the left of the face that was kept."""
    return [photo.box and photo.box.x0 // 200 for photo in enrolment.photos]


def names_in(gallery, photos):
    return [face.name for photo in gallery.identify_all(photos) for face in photo.faces[:1]]


def test_the_face_that_recurs_is_enrolled_though_it_is_never_the_largest(gallery, together):
    photos = [together((10 + shot, 1, 1.9), (5, shot, 1.1)) for shot in (1, 2, 3)]
    result = gallery.enroll("Judy", [*photos, together((20, 1, 1.9), (21, 1, 1.1))])
    assert cells(result) == [1, 1, 1, None]
    assert result.photos[-1].code == "other-person"


def test_two_who_recur_equally_are_asked_about_and_one_face_settles_it(gallery, together):
    photos = [together((12, shot, 1.9), (5, shot, 1.1)) for shot in (1, 2, 3)]
    asked = gallery.enroll("Judy", photos)
    assert {(photo.code, bool(photo.error)) for photo in asked.photos} == {("ambiguous", True)}
    assert sorted((c.photo, c.face, c.votes) for c in asked.choices) == [(0, 1, 3), (0, 2, 3)]
    assert gallery.people() == []
    assert cells(gallery.enroll("Judy", photos[0], face=2)) == [1]
    assert cells(gallery.enroll("Judy", photos[1:])) == [1, 1]


def test_one_photo_each_is_a_tie_too(gallery, demo):
    result = gallery.enroll("Ada", [demo["biden"], demo["hopper"]])
    assert (result.kept, [choice.photo for choice in result.choices]) == (0, [0, 1])


def test_a_face_that_is_not_there_is_refused(gallery, two_people):
    assert gallery.enroll("Ada", two_people, face=3).photos[0].code == "no-face"
    with pytest.raises(UsageError, match="counted from 1"):
        gallery.enroll("Ada", two_people, face=0)


def test_the_command_asks_with_lines_that_can_be_run(cli, two_people):
    asked = cli("enroll", "Ada", two_people)
    assert asked.code == 1
    assert f"facegauge enroll Ada {two_people} --face 2  #" in asked.err
    assert cli("enroll", "Ada", two_people, "--face", 2, "--json").lines[0]["kept"]


@pytest.mark.parametrize("clip", ["B/bird.mkv", "D/eat.mkv"])
def test_a_clip_has_one_vote_even_from_the_same_room(gallery, data, clip):
    frames = pick(gallery, data / "clips" / clip)
    result = gallery.enroll("Ada", [*frames, *sorted(data.glob("cases/day_and_night/day/*"))[:3]])
    assert [photo.kept for photo in result.photos] == [False] * len(frames) + [True] * 3


def test_poor_pictures_do_not_outvote_a_good_one(gallery, orl):
    poor = [planting.scaled(Image.open(orl / f"s5/{shot}.pgm"), 0.34) for shot in (1, 2, 3)]
    result = gallery.enroll("Ada", [*poor, orl / "s16/1.pgm"])
    assert (result.kept, len(result.choices)) == (0, 2)


@pytest.mark.parametrize("lights", [("day", "night"), ("night", "day")])
def test_day_and_night_are_one_person_with_a_template_for_each(gallery, data, tmp_path, lights):
    folder = data / "cases/day_and_night"
    own = {light: sorted(folder.glob(f"{light}/[ab]*")) for light in lights}
    probes = sorted(folder.glob("*/[hn]*"))
    for light in lights:
        codes = [p.code for p in gallery.enroll("Ada", own[light]).photos]
        assert set(codes) <= {None, "no-face"}
    assert examine(gallery) == []
    matcher = gallery.matcher()
    faces = [face for _, found in gallery.find_all(probes) for face in found]
    for light in lights:
        photos = [p.sample for p in gallery.photos() if f"/{light}/" in p.sample.file]
        alone = matcher.against("Ada", [probe_of(each) for each in photos])
        for probe in map(probe_of, faces):
            both, one = matcher.match(probe), alone.match(probe)
            assert both or not one
            assert both.distance <= one.distance + 1e-4
    export_gallery(gallery.path, tmp_path / "home.zip")
    import_gallery(tmp_path / "home.zip", tmp_path / "copy.db")
    with Gallery(tmp_path / "copy.db") as copy:
        assert copy.matcher().index.extra_templates == pytest.approx(matcher.index.extra_templates)


def test_extra_templates_follow_their_people_through_changes(gallery, orl):
    def enrol(name, person):
        small = planting.scaled(Image.open(orl / f"s{person}/2.pgm"), 0.34)
        return gallery.enroll(name, [orl / f"s{person}/1.pgm", small], force=True)

    first, _ = enrol("Ada", 5), enrol("Bo", 12)
    assert gallery.matcher().index.extra_rows.tolist() == [0, 0, 1, 1]
    gallery.remove_photo(first.photos[1].id)
    assert gallery.matcher().index.extra_rows.tolist() == [1, 1]
    assert names_in(gallery, [orl / "s5/3.pgm", orl / "s12/3.pgm"]) == ["Ada", "Bo"]


def test_the_doctor_finds_someone_else_from_the_same_webcam(gallery, data):
    intruder = pick(gallery, data / "clips/B/milk.mkv")[0]
    gallery.enroll("Ada", [data / "cases/day_and_night/day", intruder], force=True)
    assert [(f.code, f.photos) for f in examine(gallery)] == [("wrong-person", [intruder.file])]


@pytest.mark.parametrize("at_once", [True, False])
def test_a_smaller_compressed_copy_is_a_duplicate(gallery, demo, at_once):
    for name, path in demo.items():
        copy = planting.jpeg(planting.scaled(Image.open(path), 0.7), 60)
        for photos in [[path, copy]] if at_once else [path, copy]:
            result = gallery.enroll(name, photos)
        assert (result.total, result.photos[-1].code) == (1, "duplicate"), name


def test_shots_of_one_sitting_are_not_duplicates(gallery, orl):
    assert sum(gallery.enroll(f"s{n}", orl / f"s{n}").kept for n in (1, 2, 3, 4, 5)) >= 49
