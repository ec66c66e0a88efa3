"""The three answers, and the promise behind them."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegauge import Profile, gauge
from facegauge.errors import ProfileError, UsageError
from facegauge.evaluation.fitting import matcher_of
from facegauge.evaluation.trials import draw_trial
from facegauge.matching.matcher import Matcher, Strangers
from facegauge.matching.space import EmbeddingSpace
from scripts import datasets, fit_profile

SFACE = Profile.load("sface")
scales = st.builds(
    Matcher,
    profile=st.just(SFACE),
    people=st.integers(2, 10**6),
    spacing=st.floats(0, 1.2),
    strangers=st.builds(Strangers, rate=st.floats(1e-9, 0.5), share=st.floats(0.01, 0.99)),
)


@pytest.mark.parametrize(
    ("profile", "distance", "match", "confidence", "band"),
    [
        ("djl", 0.10, True, 1, "green"),
        ("djl", 0.30, True, 1, "green"),
        ("djl", 0.40, True, 0.714, "green"),
        ("djl", 0.50, True, 0.429, "yellow"),
        ("djl", 0.55, True, 0.286, "red"),
        ("djl", 0.60, True, 0.143, "red"),
        ("djl", 0.61, False, 0.114, "red"),
        ("djl", 0.65, False, 0, "red"),
        ("dlib", 0.45, True, 0.5, "yellow"),
        ("dlib", 0.60, True, 0, "red"),
        ("dlib", 0.61, False, 0, "red"),
    ],
)
def test_the_published_bands(profile, distance, match, confidence, band):
    reading = gauge(distance, profile=profile)
    assert (reading.match, reading.band, reading.probability) == (match, band, None)
    assert reading.confidence == pytest.approx(confidence, abs=1e-3)


@given(scales, st.floats(0, 2))
def test_unknown_is_always_red_and_named_never(scale, distance):
    edge = scale.threshold
    for each in (distance, edge, math.nextafter(edge, 0), math.nextafter(edge, 2)):
        reading = scale.read(each)
        assert reading.match == (reading.band != "red")


@given(scales, st.floats(0, 2), st.floats(0, 2))
def test_further_never_reads_better(scale, a, b):
    near, far = scale.read(min(a, b)), scale.read(max(a, b))
    assert 1 >= near.confidence >= far.confidence >= 0
    assert 1 >= near.probability >= far.probability >= 0


def test_a_larger_or_more_alike_gallery_is_stricter():
    def threshold(people, spacing):
        return Matcher(profile=SFACE, people=people, spacing=spacing).threshold

    assert threshold(100_000, 1.0) < threshold(500, 1.0) < threshold(100, 1.0)
    assert threshold(100, 0.9) < threshold(100, 1.0) - 0.1


def test_the_share_of_strangers_moves_only_the_probability():
    even, rare = gauge(0.7), gauge(0.7, stranger_share=0.1)
    assert rare.confidence == even.confidence
    odds = [each.probability / (1 - each.probability) for each in (even, rare)]
    assert odds[1] / odds[0] == pytest.approx(9)


@pytest.mark.parametrize(
    "arguments", [{"distance": -0.1}, {"distance": math.nan}, {"distance": 1, "stranger_rate": 1}]
)
def test_nonsense_is_refused(arguments):
    with pytest.raises(UsageError):
        gauge(**arguments)


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_spacing_agrees_with_every_pair(metric):
    space = EmbeddingSpace(metric)
    points = space.points(np.random.default_rng(0).normal(0.3, 1, size=(30, 16)))
    pairs = space.distances(points, points)[np.triu_indices(30, 1)]
    expected = pairs.mean() if metric == "cosine" else np.sqrt((pairs**2).mean())
    assert space.spacing(points) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "JSON is broken"), ('{"format": 2}', "upgrade"), ("[]", "not a valid profile")],
)
def test_a_bad_profile_names_the_cause(text, cause):
    with pytest.raises(ProfileError, match=cause):
        Profile.parse(text)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"centre": None}, "as long as centre"),
        ({"ignored": [[1, 0]]}, "as long as centre"),
        ({"ignored": [[1] * 128]}, "length 1"),
        ({"ignored": [SFACE.ignored[0]] * 2}, "right angles"),
    ],
)
def test_directions_that_cannot_be_ignored_are_refused(changes, cause):
    with pytest.raises(ProfileError, match=cause):
        Profile.parse(json.dumps(SFACE.model_dump() | changes))


def test_a_point_is_the_same_to_the_bit_alone_or_among_others():
    space = SFACE.space
    prepared = space.prepare(np.random.default_rng(0).normal(size=(50, 128)))
    alone = np.vstack([space.points(each[None]) for each in prepared])
    np.testing.assert_array_equal(alone, space.points(prepared))


def test_strangers_on_one_poor_camera_lie_further_apart_for_the_ignored_directions():
    embeddings, person = datasets.embeddings_of(datasets.load("orl"))
    nearest_strangers, furthest_own = [], []
    for space in (SFACE.space, EmbeddingSpace(centre=SFACE.space.centre)):
        distances = space.distances(*[space.points(embeddings)] * 2)
        nearest_strangers.append(np.quantile(distances[person[:, None] != person], 0.01))
        furthest_own.append(np.quantile(distances[person[:, None] == person], 0.99))
    gaps = np.subtract(nearest_strangers, furthest_own)
    assert nearest_strangers[0] > nearest_strangers[1] + 0.015
    assert gaps[0] > gaps[1]


@pytest.mark.parametrize(("left_out", "other"), [("london", "orl"), ("orl", "london")])
def test_the_promise_holds_in_a_home_that_the_fit_never_saw(data, left_out, other):
    profile = fit_profile.fit(fit_profile.population("lfw"), [fit_profile.population(other)])
    home, rng = fit_profile.population(left_out), np.random.default_rng(5)
    for people in (1, 5, home.people // 2):
        trials = [draw_trial(home, profile.space, rng, people=people, photos=3) for _ in range(150)]
        assert fit_profile.strangers_named(profile, trials) <= 0.02
        missed = [t.distance[~t.stranger] > matcher_of(profile, t).threshold for t in trials]
        assert np.concatenate(missed).mean() <= 0.02


def test_the_shipped_profile_is_what_its_script_builds(data):
    wild, *homes = map(fit_profile.population, ("lfw", "london", "orl"))
    rebuilt = fit_profile.fit(wild, homes)
    for people in (1, 20, 500):
        ours, theirs = (Matcher(profile=p, people=people, spacing=0.97) for p in (SFACE, rebuilt))
        assert ours.threshold == pytest.approx(theirs.threshold, abs=0.02)
