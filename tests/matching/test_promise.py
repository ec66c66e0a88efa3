"""At most 1% of strangers get a name, in homes of people whom the fit did not see."""

import numpy as np
import pytest
from scipy.stats import binomtest

from benchmarks.promise import clip_homes, passing_for_parent, rates
from facegauge import Profile
from facegauge.matching.matcher import Matcher
from scripts import cameras, datasets, fit_profile, homes
from scripts.homes import population, two_cameras

PROMISE = 0.01
SIZES = (1, 3, 10)


def measured(cases, photos, sizes=SIZES, probes=20_000):
    return [rates(cases, size, photos, probes // len(cases)) for size in sizes]


def assert_promise(cases, found, sizes=SIZES):
    """The rate may pass 1% only by the standard error of the couples of people behind it."""
    couples = sum(home.people * (home.people - 1) / 2 for _, home in cases)
    for size, each in zip(sizes, found, strict=True):
        error = np.sqrt(PROMISE * (1 - PROMISE) * size / couples)
        assert each.strangers_named <= PROMISE + error, size
    assert np.mean([each.strangers_named for each in found]) <= PROMISE


def mean(found, figure):
    return np.mean([getattr(each, figure) for each in found])


@pytest.mark.parametrize(("ages", "most_missed"), [((0, 3), 0.5), ((4, 7), 0.2), ((8, 12), 0.1)])
def test_children(folds, ages, most_missed):
    cases = [(profile, population(homes.aged(*ages), held)) for profile, held in folds]
    found = measured(cases, 2)
    assert_promise(cases, found)
    assert mean(found, "missed") <= most_missed


def test_a_child_seldom_passes_for_the_parent(folds):
    passing = np.concatenate([passing_for_parent(p, *homes.families(held)) for p, held in folds])
    assert passing.mean() <= 0.02
    assert binomtest(passing.sum(), len(passing), PROMISE, "greater").pvalue > 0.01


@pytest.mark.parametrize(("photos", "most_missed"), [(1, 0.05), (3, 0.02)])
def test_adults_in_galleries_of_any_size(folds, photos, most_missed):
    cases = [(profile, population(datasets.load("lfw"), held)) for profile, held in folds]
    # A gallery of one tries only one person's photos, so it takes many galleries to see everyone.
    found = measured(cases, photos, (1, 10), 200_000) + measured(cases, photos, (500,))
    for each in found:
        assert each.strangers_named <= PROMISE
        assert each.enrolled_called_stranger <= 0.01
        assert each.missed <= most_missed
        assert each.calibration_error <= 0.02
    assert mean(found[:2], "strangers_called_stranger") >= 0.9


@pytest.mark.parametrize("photos", [1, 5])
def test_look_alikes_on_one_webcam(data, photos):
    cases = [(Profile.load("sface"), home) for home in clip_homes()]
    for each in measured(cases, photos, (1, 2, 4)):
        assert each.strangers_named <= PROMISE
        assert each.enrolled_called_stranger <= 0.01
        assert each.missed <= 0.03


@pytest.mark.parametrize(
    "name", ["30 px", "22 px", "dim grey", "mask", "sunglasses", "scarf", "infrared"]
)
def test_a_poor_camera(folds, name):
    shown, good = homes.halves(homes.london())
    poor = datasets.filmed(shown, (cameras.USUAL | cameras.UNSEEN)[name])
    for photos, home in (
        (2, lambda held: population(poor, held)),
        (3, lambda held: two_cameras(good, poor, held)),
    ):
        cases = [(profile, home(held)) for profile, held in folds]
        found = measured(cases, photos)
        assert_promise(cases, found)
        assert mean(found, "enrolled_called_stranger") <= 0.01
    assert mean(found, "missed") <= 0.07  # with a good enrolment


def test_the_shipped_profile_is_what_its_script_builds(data):
    """Embeddings differ a little between CPUs, so it is judged by its answers."""
    faces = population(homes.london() + homes.aged(0, 12))
    matchers = [Matcher(profile=each) for each in (Profile.load("sface"), fit_profile.fit())]
    ours, rebuilt = (m.space.distances(*[faces.points(m.space)] * 2) for m in matchers)
    assert np.abs(ours - rebuilt).mean() < 0.02
    for people in (1, 20, 500):
        ours, rebuilt = (each.resized(people).threshold for each in matchers)
        assert ours == pytest.approx(rebuilt, abs=0.02)


def test_the_shipped_profile_holds_no_persons_embedding(data):
    profile = Profile.load("sface")
    vectors = [profile.centre, *profile.nuisance_directions]
    vectors += [v for form in profile.normalisation.forms for v in (form.linear, *form.directions)]
    vectors = np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)
    space = profile.space
    for name in ("lfw", "london", "ages"):
        faces = population(datasets.load(name))
        for sign in (1, -1):
            posing = space.points(space.prepare(sign * vectors + profile.centre))
            distances = space.distances(posing, faces.templates(space, faces.rows))
            assert distances.min() > Matcher(profile=profile).gauge.distance_at(0.67)
