import numpy as np
import pytest

from benchmarks.evaluation import on_new_people, real, synthetic
from facegauge import FacegaugeError, Gallery, Labelled, Profile, calibrate, evaluate
from facegauge.matching.matcher import Matcher
from facegauge.people.doctor import examine


def thresholds(profile):
    sizes = (1, 3, 10, 100, 10_000)
    return np.array([Matcher(profile=profile, people=n, spacing=0.95).threshold for n in sizes])


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("people", [6, 20, 150])
def test_the_promise_holds_on_new_people(metric, people):
    profile = calibrate(Labelled.of(*synthetic(people, 4, seed=1)), metric=metric).profile
    others = synthetic(800, 7, seed=2)
    for size, photos in ((1, 1), (10, 6), (200, 3)):
        named, missed = on_new_people(profile, *others, people=size, photos=photos)
        assert named <= 0.01
        if size > 1 and size <= people * 2 and people > 6:
            assert missed <= 0.05  # and not by naming nobody


@pytest.mark.parametrize("model", [None, "sface"])
@pytest.mark.parametrize("name", ["london", "orl"])
def test_the_promise_holds_on_new_real_people(name, model, data):
    embeddings, labels = real(name)
    seen = np.isin(labels, np.unique(labels)[::2])
    profile = calibrate(Labelled.of(embeddings[seen], labels[seen]), model=model).profile
    for size in (1, 10):
        named, missed = on_new_people(profile, embeddings[~seen], labels[~seen], people=size)
        assert named <= 0.01
        assert missed <= 0.02


def test_the_probability_is_honest_on_new_people():
    profile = calibrate(Labelled.of(*synthetic(100, 4, seed=1))).profile
    result = evaluate(Labelled.of(*synthetic(100, 4, seed=2)), profile=profile)
    assert result.probability.calibration_error.value < 0.03
    assert max(row.calibration_error.value for row in result.identification) < 0.03
    assert result.gauge.own_green > 0.75 > result.usual_formula.own_green


@pytest.mark.parametrize("unit", [1e-4, 1e3])
def test_the_unit_of_distance_is_no_matter(unit):
    plain, scaled = (
        calibrate(Labelled.of(*synthetic(12, 4, unit=each)), metric="euclidean").profile
        for each in (1, unit)
    )
    distance = 0.9 * Matcher(profile=plain).threshold
    expected, got = (
        Matcher(profile=plain).read(distance),
        Matcher(profile=scaled).read(distance * unit),
    )
    assert got.confidence == pytest.approx(expected.confidence, abs=0.01)
    assert got.probability == pytest.approx(expected.probability, abs=0.01)


def sface_like(people, *, alike=0.0, seed=0):
    """Unit embeddings whose people share a direction by the share `alike`."""
    rng = np.random.default_rng(seed)
    faces = np.sqrt(alike) * rng.normal(size=128) + np.sqrt(1 - alike) * rng.normal(
        size=(people, 128)
    )
    labels = np.repeat(np.arange(people), 3)
    faces = faces[labels] + 0.4 * rng.normal(size=(len(labels), 128))
    return Labelled.of(faces / 13 + Profile.load("sface").centre, labels)


@pytest.mark.parametrize("people", [2, 3, 4, 12, 29])
def test_few_people_never_loosen_the_shipped_threshold(people):
    result = calibrate(sface_like(people), model="sface")
    assert (result.leans_on, result.loosened, result.proven_people) == ("sface", False, 0)
    assert (thresholds(result.profile) <= thresholds(Profile.load("sface"))).all()
    assert result.profile.bands.green >= Profile.load("sface").bands.green
    assert any("too few to prove" in sentence for sentence in result.advice)
    assert bool(result.validation) == (people >= 4)


def test_many_adults_do_not_remove_the_protection_for_children_and_relatives():
    shipped, profile = Profile.load("sface"), calibrate(sface_like(120), model="sface").profile
    assert (thresholds(profile) <= thresholds(shipped)).all()
    assert profile.normalisation == shipped.normalisation
    assert profile.bands.relatives == shipped.bands.relatives


def test_few_people_can_tighten_it():
    profile = calibrate(sface_like(12, alike=0.45), model="sface").profile
    others = sface_like(200, alike=0.45)
    before, after = (
        on_new_people(each, others.embeddings, others.labels, people=1, photos=2)[0]
        for each in (Profile.load("sface"), profile)
    )
    assert before > 0.2
    assert after < 0.02


def test_loosening_is_said_aloud():
    cautious = calibrate(Labelled.of(*synthetic(6, 4, seed=1))).profile
    result = calibrate(Labelled.of(*synthetic(120, 3, seed=2)), profile=cautious)
    assert result.loosened
    assert (thresholds(result.profile) > thresholds(cautious)).any()
    assert any("looser than before" in sentence for sentence in result.advice)
    assert result.proven_people >= 1


def test_a_gallery_of_bare_embeddings_calibrates_itself(tmp_path):
    embeddings, labels = synthetic(21, 5)
    with Gallery(tmp_path / "own.db", model="mine", metric="euclidean") as gallery:
        for person in range(20):
            gallery.enroll_embeddings(f"p{person}", embeddings[labels == person][:4])
        gallery.adopt(calibrate(gallery).profile)
        named = [gallery.identify_embedding(row).name for row in embeddings[4::5]]
        serious = {"wrong-person", "same-person-twice", "too-tight", "too-loose"}
        assert not serious & {finding.code for finding in examine(gallery)}
    assert sum(name == f"p{person}" for person, name in enumerate(named)) >= 18
    assert named[-1] is None


def test_one_person_under_two_names_is_pointed_out():
    embeddings, labels = synthetic(12, 6)
    result = calibrate(Labelled.of(embeddings, ["Twin"] * 3 + [*labels[3:]]))
    assert "0 and Twin lie closer" in result.advice[0]


def test_one_person_with_two_photos_is_enough_among_others():
    embeddings, labels = synthetic(12, 2)
    keep = [1, *range(0, 24, 2)]
    assert calibrate(Labelled.of(embeddings[keep], labels[keep])).profile.limits


def test_what_cannot_be_calibrated_is_refused():
    embeddings, labels = synthetic(20, 4)
    for faces, reason in (
        (Labelled.of(embeddings[::4], labels[::4]), "two photos of one"),
        (Labelled.of(embeddings, np.random.default_rng(0).permutation(labels)), "hardly closer"),
        (Labelled.of(np.ones_like(embeddings), labels), "hardly closer"),
    ):
        with pytest.raises(FacegaugeError, match=reason):
            calibrate(faces)
