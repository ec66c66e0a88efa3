"""The three answers, and the promise behind them."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegauge import Profile, gauge
from facegauge.errors import ProfileError, UsageError
from facegauge.matching.match import Probe, Reason
from facegauge.matching.matcher import Matcher, Strangers
from facegauge.matching.space import EmbeddingSpace

SFACE = Profile.load("sface")
COMMON = np.random.default_rng(0).normal(size=128)
matchers = st.builds(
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


@given(matchers, st.floats(0, 2))
def test_unknown_is_always_red_and_named_never(matcher, distance):
    edge = matcher.threshold
    for each in (distance, edge, math.nextafter(edge, 0), math.nextafter(edge, 2)):
        reading = matcher.read(each)
        assert reading.match == (reading.band != "red")


@given(matchers, st.floats(0, 2), st.floats(0, 2))
def test_further_never_reads_better(matcher, a, b):
    near, far = matcher.read(min(a, b)), matcher.read(max(a, b))
    assert 1 >= near.confidence >= far.confidence >= 0
    assert 1 >= near.probability >= far.probability >= 0


def test_a_larger_or_more_alike_gallery_is_stricter():
    def threshold(people, spacing):
        return Matcher(profile=SFACE, people=people, spacing=spacing).threshold

    assert threshold(100_000, 1.0) < threshold(500, 1.0) < threshold(100, 1.0)
    assert threshold(100, 0.85) < threshold(100, 1.0) - 0.1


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
    [("{", "JSON is broken"), ('{"format": 3}', "upgrade"), ("[]", "not a valid profile")],
)
def test_a_bad_profile_names_the_cause(text, cause):
    with pytest.raises(ProfileError, match=cause):
        Profile.parse(text)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"centre": None}, "as long as centre"),
        ({"nuisance_directions": [[1, 0]]}, "as long as centre"),
        ({"nuisance_directions": [[1] * 128]}, "no longer than 1"),
        ({"nuisance_directions": [SFACE.nuisance_directions[0]] * 2}, "right angles"),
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


@st.composite
def probes(draw):
    """Random faces of any quality, which resemble each other more or less."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    embedding = COMMON + draw(st.floats(0.3, 2)) * rng.normal(size=128)
    return Probe(embedding, draw(st.floats(0, 1.5)), draw(st.floats(5, 15)))


@given(matchers, st.floats(0, 2), st.integers(1, 50))
def test_a_named_face_is_at_least_as_likely_as_not(matcher, distance, photos):
    matcher = replace(matcher, strangers=Strangers(rate=matcher.strangers.rate))
    for each in (min(distance, matcher.threshold), matcher.threshold):
        assert matcher.read(each, photos=photos).probability >= 0.5


@given(st.lists(probes(), min_size=1, max_size=4), probes())
def test_the_parts_of_an_answer_agree_for_any_faces(enrolled, probe):
    match = Matcher(profile=SFACE).against("Ada", enrolled).match(probe)
    assert bool(match) == (match.name == "Ada") == (match.verdict == "known")
    assert bool(match) == (match.band != "red")
    assert (match.reason is not None) == (match.verdict == "unclear")
    assert not match or match.probability >= 0.5


@given(probes(), probes())
def test_a_distance_is_the_same_either_way_round_and_0_from_itself(a, b):
    def distance(first, second):
        return Matcher(profile=SFACE).against("Ada", [first]).match(second).distance

    assert distance(a, b) == pytest.approx(distance(b, a), abs=1e-5)
    assert distance(a, a) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(
    ("profile", "distance", "verdict", "reason"),
    [
        ("sface", 0.4, "known", None),
        ("sface", 0.61, "unclear", "borderline"),
        ("sface", 0.95, "stranger", None),
        ("djl", 0.62, "unclear", "borderline"),
        ("djl", 0.65, "stranger", None),
        ("dlib", 0.6, "known", None),
        ("dlib", 0.61, "stranger", None),
    ],
)
def test_the_three_verdicts(profile, distance, verdict, reason):
    reading = gauge(distance, profile=profile)
    assert (reading.verdict, reading.reason, bool(reading)) == (verdict, reason, verdict == "known")


def test_a_face_that_is_seen_too_badly_is_never_a_stranger():
    matcher = Matcher(profile=SFACE).against("Ada", [Probe(COMMON)])
    assert matcher.match(Probe(-COMMON)).verdict == "stranger"
    turned = matcher.match(Probe(-COMMON, flaw=Reason.TURNED, conclusive=False))
    assert (turned.verdict, turned.reason) == ("unclear", "turned")


@pytest.mark.parametrize("kind", [np.float32, np.float64, int])
def test_a_reading_holds_plain_python_values(kind):
    reading = Matcher(profile=SFACE, people=9, spacing=np.float32(0.7)).read(kind(0))
    assert reading
    values = reading.match, reading.confidence, reading.probability
    assert list(map(type, values)) == [bool, float, float]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("distance", [math.nan, math.inf, -0.1])
def test_an_impossible_distance_is_refused_without_a_warning(distance):
    with pytest.raises(UsageError, match="distance of 0 or more"):
        gauge(distance)


def test_a_shipped_profile_is_found_in_any_case():
    assert Profile.load("SFace") == SFACE


@pytest.fixture(scope="module")
def loose_format_1():
    """As `calibrate` once fitted it on adults alone: it would name most toddlers."""
    fields = json.loads((Path(__file__).parents[1] / "formats/1/sface.json").read_bytes())
    fields["bands"]["false_matches"] = [[-6, 0.7], [-2, 0.8]]
    return Profile.parse(json.dumps(fields))


@given(enrolled=st.lists(probes(), min_size=1, max_size=3), probe=probes())
def test_a_format_1_profile_protects_as_the_shipped_one_does(loose_format_1, enrolled, probe):
    old, shipped = (Matcher(profile=p).against("Ada", enrolled) for p in (loose_format_1, SFACE))
    assert old.threshold <= shipped.threshold
    assert old.match(probe).distance == pytest.approx(shipped.match(probe).distance, abs=1e-4)


def test_a_format_1_profile_foresees_the_misses_of_its_new_distances(loose_format_1):
    assert gauge(0.5, profile=loose_format_1).forecast.missed == gauge(0.5).forecast.missed
