import numpy as np
import pytest
from PIL import Image

from benchmarks import planting
from facegauge import Gallery, Photo
from facegauge.errors import PhotoError, UsageError
from facegauge.people.doctor import examine, probe


def codes(probing):
    return [finding.code for finding in probing.findings]


@pytest.fixture
def portraits(demo):
    return [Image.open(demo[f"obama_{number}"]) for number in (1, 2, 3)]


def test_a_shifted_camera_is_told_from_the_same_one(gallery, orl):
    shots = [orl / f"s5/{shot}.pgm" for shot in range(1, 11)]
    gallery.enroll("Ada", shots[::2])
    gallery.enroll("Bob", orl / "s2")
    same = probe(gallery, "ada", shots[1::2])
    assert (same.name, same.photos, same.rival, same.findings) == ("Ada", 5, "Bob", [])
    assert same.gap == same.distances["Bob"] - same.distances["Ada"] > same.limits.gap

    rng = np.random.default_rng(0)
    webcam = [planting.webcam(Image.open(shot), 95, rng) for shot in shots[1::2]]
    assert [finding.code for finding in examine(gallery, "Ada", probes=webcam)] == ["camera-shift"]


def test_a_turned_head_is_no_camera_shift(gallery, data):
    for person in sorted((data / "london").iterdir())[:6]:
        gallery.enroll(person.name, sorted(person.glob("*front.jpg")), force=True)
        assert codes(probe(gallery, person.name, sorted(person.glob("*3quarter.jpg")))) == []


def test_bgr_frames_passed_as_rgb_are_detected(gallery, portraits):
    gallery.enroll("Barack", portraits[:2])
    frame = np.asarray(portraits[2])[..., ::-1].copy()
    assert "channel-order" not in codes(
        probe(gallery, "Barack", Photo.from_array(frame, order="BGR"))
    )
    (finding,) = probe(gallery, "Barack", Photo.from_array(frame, order="RGB")).findings
    assert finding.code == "channel-order"
    assert "blue in the probes" in finding.message


def test_a_swapped_enrolment_is_blamed_rather_than_the_probes(gallery, portraits):
    gallery.enroll("Barack", map(planting.swapped, portraits[:2]))
    (finding,) = probe(gallery, "Barack", portraits[2]).findings
    assert "blue in the enrolled photos" in finding.message


def test_probes_of_someone_else_are_no_camera_shift(gallery, demo, portraits):
    gallery.enroll("Barack", portraits)
    gallery.enroll("Joe", demo["biden"])
    (finding,) = probe(gallery, "Barack", demo["biden"]).findings
    assert (finding.code, finding.fix) == ("wrong-person", None)
    assert "look like Joe" in finding.message


@pytest.mark.parametrize(
    ("own", "other", "expected"),
    [
        (0.30, 0.80, []),
        (0.44, 0.60, []),
        (0.55, 0.58, ["camera-shift", "too-loose"]),
        (0.20, 0.25, ["too-tight"]),
        (0.20, 0.50, ["look-alikes"]),
        (0.44, 0.57, ["look-alikes"]),
        (0.50, 0.90, ["camera-shift"]),
    ],
)
def test_the_published_diagnosis(tmp_path, own, other, expected):
    axes = np.eye(512)
    with Gallery(tmp_path / "g.db", model="facenet", profile="djl") as gallery:
        for name, distance, axis in (("Ada", own, 1), ("Bob", other, 2)):
            angle = np.arccos(1 - distance)
            gallery.enroll_embeddings(name, np.cos(angle) * axes[0] + np.sin(angle) * axes[axis])
        probing = probe(gallery, "Ada", axes[0])
    assert (probing.own, probing.others) == pytest.approx((own, other), abs=1e-5)
    assert codes(probing) == expected


def test_probes_need_a_name_and_a_face(gallery, demo):
    gallery.enroll("Joe", demo["biden"])
    with pytest.raises(UsageError, match="name"):
        examine(gallery, probes=demo["biden"])
    with pytest.raises(PhotoError, match="no face found"):
        probe(gallery, "Joe", Image.new("RGB", (200, 200), "grey"))
