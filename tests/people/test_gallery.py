"""Enrolling, identifying and managing people."""

import io
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import facegauge
from facegauge import Gallery
from facegauge.arrays import unit
from facegauge.errors import GalleryError, PhotoError, UnknownPersonError, UsageError
from facegauge.people import names


@pytest.fixture
def home(gallery, demo):
    gallery.enroll("Obama", [demo["obama_1"], demo["obama_2"]])
    gallery.enroll("Hopper", demo["hopper"])
    return gallery


def codes(enrolment):
    return [photo.code for photo in enrolment.photos]


def test_an_enrolled_person_is_named_and_green(home, demo):
    [face] = home.identify(demo["obama_3"])
    assert (face.name, face.nearest, face.band) == ("Obama", "Obama", "green")
    assert face.probability > 0.99


@pytest.mark.parametrize("stranger", ["biden", "collins"])
def test_a_stranger_is_unnamed_and_red(home, demo, stranger):
    [face] = home.identify(demo[stranger])
    assert (face.name, face.band) == (None, "red")
    assert face.nearest in ("Obama", "Hopper")
    assert face.probability < 0.05


def test_an_empty_gallery_knows_nobody(gallery, demo):
    [face] = gallery.identify(demo["biden"])
    assert (face.name, face.nearest, face.distance) == (None, None, None)
    assert (face.confidence, face.band, face.probability) == (0, "red", 0)


def test_each_face_of_a_group_gets_its_own_answer(home, two_people):
    left, right = sorted(home.identify(two_people), key=lambda face: face.box.x0)
    assert (left.name, right.name) == ("Obama", None)


def test_verify_answers_as_a_gallery_of_one(gallery, demo):
    gallery.enroll("Obama", demo["obama_1"])
    for probe, same in (("obama_3", True), ("biden", False)):
        [face] = gallery.identify(demo[probe])
        pair = facegauge.verify(demo["obama_1"], demo[probe])
        reading = facegauge.gauge(pair.distance)
        assert bool(pair) is reading.match is same
        for result in (pair, reading):
            expected = pytest.approx((face.confidence, face.probability), abs=1e-4)
            assert (result.confidence, result.probability) == expected


def test_a_template_is_the_normalised_mean(home, finder, demo):
    space = home.profile.space
    first, second, probe = (finder.find(demo[f"obama_{n}"])[0].embedding for n in (1, 2, 3))
    template = space.points((first + second) / 2)
    assert np.linalg.norm(space.values(template)) == pytest.approx(1)
    expected = space.distances(space.points(probe), template[None]).item()
    assert home.identify(demo["obama_3"])[0].distance == pytest.approx(expected, abs=1e-4)


def test_each_skipped_photo_has_its_reason(gallery, demo, two_people):
    resaved = io.BytesIO()
    Image.open(demo["obama_1"]).save(resaved, "PNG")
    photos = [demo["biden"], demo["obama_1"], demo["obama_2"], resaved.getvalue(), two_people]
    result = gallery.enroll("Obama", [*photos, Image.new("RGB", (99, 99)), b"text"])
    expected = ["other-person", None, None, "duplicate", "duplicate", "no-face", "unreadable"]
    assert codes(result) == expected
    assert [photo.error is not None for photo in result.photos] == [False] * 6 + [True]
    assert (result.kept, result.total) == (2, 2)


def test_copies_are_found_among_many_photos(gallery):
    rng = np.random.default_rng(0)
    rows = unit(rng.normal(size=128) + rng.normal(0, 0.5, (700, 128)))
    rows[[256, 300, 699]] = rows[[255, 2, 600]]
    gallery.enroll_embeddings("Ada", rows[:5])
    result = gallery.enroll_embeddings("Ada", rows[5:])
    assert [row for row, code in enumerate(codes(result), 5) if code] == [256, 300, 699]


def test_force_keeps_only_duplicates_and_other_people(home, demo, two_people):
    result = home.enroll("Hopper", [demo["hopper"], demo["biden"], two_people], force=True)
    assert [photo.kept for photo in result.photos] == [True, True, False]


def test_enrolled_photos_outvote_any_number_of_new_ones(home, demo):
    result = home.enroll("Hopper", [demo[f"obama_{n}"] for n in (1, 2, 3)])
    assert codes(result) == ["other-person"] * 3


def test_a_face_in_profile_is_not_enrolled(gallery, data):
    result = gallery.enroll("One", data / "london" / "001")
    assert [photo.kept for photo in result.photos] == [
        "profile" not in photo.file for photo in result.photos
    ]


def test_nobody_is_created_without_a_usable_photo(gallery):
    result = gallery.enroll("Ada", Image.new("RGB", (99, 99)))
    assert result.photos[0].error
    assert gallery.people() == []


def test_a_double_is_pointed_out(home, demo):
    assert "looks like Obama" in " ".join(home.enroll("Barry", demo["obama_3"]).advice)


def test_names_that_differ_in_case_or_form_are_one_person(gallery, demo):
    gallery.enroll("Zoë", demo["obama_1"])
    gallery.enroll(unicodedata.normalize("NFD", " ZOË "), demo["obama_2"])
    assert [(person.name, person.photos) for person in gallery.people()] == [("Zoë", 2)]


@given(st.text(st.characters(categories=["L", "M", "N"]), min_size=1, max_size=12))
def test_every_unicode_form_of_a_name_has_one_key(name):
    forms = [unicodedata.normalize(form, name) for form in ("NFC", "NFD")]
    assert len({names.key(each) for each in (name, f"  {name}\t", *forms)}) == 1


@pytest.mark.parametrize("name", ["", "  ", "a\x00b", "\x1b[31m", "x" * 201])
def test_a_name_must_be_plain_text(gallery, demo, name):
    with pytest.raises(UsageError):
        gallery.enroll(name, demo["biden"])


def test_rename(home, demo):
    home.rename("obama", "Robert'); DROP TABLE people;--")
    assert home.identify(demo["obama_3"])[0].name == "Robert'); DROP TABLE people;--"
    assert home.rename("Hopper", "HOPPER").name == "HOPPER"


def test_rename_merges_only_when_asked(home):
    with pytest.raises(GalleryError, match="already enrolled"):
        home.rename("Hopper", "obama")
    assert len(home.people()) == 2
    assert home.rename("Hopper", "obama", merge=True).photos == 3
    assert [person.name for person in home.people()] == ["Obama"]


def test_an_unknown_name_suggests_a_close_one(home):
    with pytest.raises(UnknownPersonError, match="did you mean 'Obama'"):
        home.forget("Obamma")


def test_removing_a_photo_moves_the_template(home, demo):
    home.remove_photo(home.photos("Obama")[1].id)
    assert home.identify(demo["obama_1"])[0].distance < 1e-3


def test_an_error_names_its_file(home, tmp_path):
    with pytest.raises(PhotoError, match=r"absent\.jpg: no such file"):
        home.identify(tmp_path / "absent.jpg")


def test_the_stranger_rate_moves_the_threshold(home, demo):
    with Gallery(home.path, stranger_rate=1e-5) as strict:
        assert strict.matcher().threshold < home.matcher().threshold - 0.1


def test_a_stored_crop_gives_the_embedding_again(home):
    for photo in home.photos(crops=True):
        assert home.finder.embed_crop(photo.sample.crop) @ photo.sample.embedding > 0.98
