import shlex
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageOps

from benchmarks import planting
from facegauge import Gallery
from facegauge.errors import UnknownPersonError
from facegauge.people.doctor import Fix, examination, examine, pair_checks
from facegauge.people.records import Sample


@pytest.fixture
def sitter(orl):
    """Photos of one of ORL's people, by their numbers."""
    return lambda person, *shots: [orl / f"s{person}/{shot}.pgm" for shot in shots or range(1, 11)]


def codes(findings):
    return [finding.code for finding in findings]


def around(rng, centre, spread, count):
    """Embeddings that lie about `spread` apart by cosine."""
    noise = rng.normal(size=(count, len(centre))) / np.sqrt(len(centre))
    return np.sqrt(1 - spread) * centre / np.linalg.norm(centre) + np.sqrt(spread) * noise


def test_an_empty_gallery_is_healthy_and_an_unknown_name_is_refused(gallery):
    assert examine(gallery) == []
    with pytest.raises(UnknownPersonError):
        examine(gallery, "Ada")


def test_near_identical_shots_from_one_sitting_are_no_fault(gallery, sitter):
    for person in (17, 19, 24, 28):
        gallery.enroll(f"s{person}", sitter(person), force=True)
    assert examine(gallery) == []


@pytest.mark.parametrize(("own", "intruders"), [(5, [2]), (2, [2]), (1, [2]), (3, [2, 3])])
def test_photos_of_someone_else_are_named(gallery, sitter, own, intruders):
    wrong = [sitter(person, 1)[0] for person in intruders]
    gallery.enroll("Ada", sitter(1)[:own] + wrong, force=True)
    serious = [finding for finding in examine(gallery) if finding.serious]
    assert codes(serious) == ["wrong-person"] * len(wrong)
    assert [finding.photos for finding in serious] == [[str(path)] for path in wrong]
    for finding in serious:
        assert finding.fix is Fix.REMOVE
        gallery.remove_photo(*finding.photo_ids)
    assert not any(finding.serious for finding in examine(gallery))


def test_a_stray_photo_is_traced_to_its_owner_and_never_leads_to_a_merge(gallery, sitter):
    gallery.enroll("Bob", sitter(2, 1, 2, 3))
    gallery.enroll("Ada", sitter(2, 4) + sitter(1, 1), force=True)
    (finding,) = [finding for finding in examine(gallery) if finding.serious]
    assert (finding.people, finding.photos) == (["Ada"], [str(*sitter(2, 4))])
    assert "probably Bob" in finding.message


def test_a_mix_of_people_is_too_loose_and_has_no_one_click_fix(gallery, sitter):
    gallery.enroll("Ada", [sitter(person, 1)[0] for person in (1, 2, 3, 4)], force=True)
    assert [(each.code, each.fix) for each in examine(gallery)] == [("too-loose", None)]


@pytest.mark.parametrize("name", [None, "ada", "Lovelace"])
def test_one_person_under_two_names_is_reported_once(gallery, sitter, name):
    for each, photos in (("Ada", sitter(1)[:5]), ("Bob", sitter(2)), ("Lovelace", sitter(1)[5:])):
        gallery.enroll(each, photos)
    (finding,) = examine(gallery, name)
    assert (finding.code, finding.people) == ("same-person-twice", ["Ada", "Lovelace"])
    assert shlex.split(finding.command)[-2:] == ["Lovelace", "Ada"]
    assert examine(gallery, "Bob") == []


@pytest.mark.parametrize("others", [(), (2, 3, 4)])
def test_copies_of_one_picture_are_too_tight_and_one_of_them_stays(gallery, sitter, others):
    image = Image.open(*sitter(1, 1))
    copies = [*planting.copies(image, np.random.default_rng(0)), ImageOps.mirror(image)]
    gallery.enroll("Ada", [image, *copies, *sitter(1, 1, *others)[1:]], force=True)
    (finding,) = [finding for finding in examine(gallery) if finding.serious]
    assert (finding.code, finding.photo_ids) == ("too-tight", [2, 3, 4, 5, 6])
    assert finding.photos[0] == "#2"


@pytest.mark.parametrize(
    ("code", "spoil"),
    [
        ("blurry", lambda image: planting.blurred(image, 2.5)),
        ("dark", lambda image: planting.exposed(image, 0.25)),
        ("small-face", lambda image: planting.scaled(image, 0.42)),
    ],
)
def test_a_poor_photo_gets_its_own_cause_and_a_fix_that_keeps_the_person(
    gallery, sitter, code, spoil
):
    (photo,) = gallery.enroll("Ada", spoil(Image.open(*sitter(1, 1)))).photos
    assert len(photo.advice) == 1
    alone = [(finding.code, finding.fix) for finding in examine(gallery)]
    assert alone == [(code, Fix.ADD_PHOTOS), ("few-photos", Fix.ADD_PHOTOS)]
    gallery.enroll("Ada", sitter(1, 2, 3, 4), force=True)
    assert [(f.code, f.fix, f.photo_ids) for f in examine(gallery)] == [(code, Fix.REMOVE, [1])]


def test_no_skin_tone_is_taken_for_darkness_or_blur(gallery, data):
    portraits = sorted(data.glob("london/*/neutral_front.jpg"))
    photos = gallery.enroll("Everyone", portraits, force=True).photos
    assert sum(photo.kept for photo in photos) == 102
    assert not any(photo.sample.quality.faults for photo in gallery.photos())


@pytest.mark.parametrize(
    ("spread", "expected"), [(0.1, ["too-tight"]), (0.27, []), (0.52, ["too-loose"])]
)
def test_djl_embeddings_are_judged_by_the_published_limits(tmp_path, spread, expected):
    rng = np.random.default_rng(1)
    with Gallery(tmp_path / "g.db", model="facenet", profile="djl") as gallery:
        gallery.enroll_embeddings("Ada", around(rng, rng.normal(size=512), spread, 5), force=True)
        assert codes(examine(gallery)) == expected


@pytest.mark.parametrize(
    ("apart", "expected"), [(0.15, ["same-person-twice"]), (0.38, ["look-alikes"]), (0.6, [])]
)
def test_look_alikes_are_not_merged_under_published_limits(tmp_path, apart, expected):
    rng = np.random.default_rng(5)
    centres = around(rng, rng.normal(size=512), apart, 2)
    with Gallery(tmp_path / "g.db", model="facenet", profile="djl") as gallery:
        for name, centre in zip(("Ada", "Bob"), centres, strict=True):
            gallery.enroll_embeddings(name, around(rng, centre, 0.2, 7))
        assert codes(examine(gallery)) == expected


def test_a_profile_without_limits_is_judged_by_its_gauge(tmp_path):
    rng = np.random.default_rng(2)
    ada, bob = rng.normal(size=(2, 128)) * 0.06
    with Gallery(tmp_path / "g.db", model="dlib", profile="dlib") as gallery:
        gallery.enroll_embeddings("Ada", ada + rng.normal(size=(4, 128)) * 0.022)
        assert examine(gallery) == []
        gallery.enroll_embeddings("Ada", bob, force=True)
        assert [(f.code, f.photos) for f in examine(gallery)] == [("wrong-person", ["#5"])]


def test_without_a_profile_only_the_checks_that_need_none_run(tmp_path):
    rng = np.random.default_rng(3)
    with Gallery(tmp_path / "g.db", model="mine") as gallery:
        gallery.enroll_embeddings("Mix", rng.normal(size=(4, 64)))
        gallery.enroll_embeddings("Copies", np.ones((3, 64)), force=True)
        gallery.enroll_embeddings("Few", rng.normal(size=64))
        found = [(finding.code, *finding.people) for finding in examine(gallery)]
    assert found == [("too-tight", "Copies"), ("few-photos", "Few")]


def test_a_crowd_is_searched_in_blocks_and_its_findings_are_folded(gallery, monkeypatch):
    monkeypatch.setattr(pair_checks, "_BLOCK", 100_000)
    rng = np.random.default_rng(4)
    embeddings = gallery.profile.space.prepare(rng.normal(size=(4000, 128)))
    embeddings[3999] = embeddings[7]
    with gallery._store.transaction(write=True):
        for number, embedding in enumerate(embeddings):
            gallery._store.add(f"p{number}", [Sample(None, embedding)])
    gallery.matcher()
    tracemalloc.start()
    findings = examine(gallery)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4000 * 4000 * 4 / 3
    assert [finding.people for finding in findings if finding.serious] == [["p7", "p3999"]]
    few = [finding for finding in findings if finding.code == "few-photos"]
    assert len(few) == examination.MOST_PER_CODE + 1
    assert sum(len(finding.people) for finding in few) == 4000


def test_intruders_are_found_among_thousands_of_photos(gallery):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=128) + rng.normal(0, 0.6, (4500, 128))
    rows[[7, 3000]] = rng.normal(size=(2, 128))
    gallery.enroll_embeddings("Ada", rows / np.linalg.norm(rows, axis=1)[:, None], force=True)
    tracemalloc.start()
    found = sorted((finding.code, finding.photo_ids) for finding in examine(gallery))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert found == [("wrong-person", [8]), ("wrong-person", [3001])]
