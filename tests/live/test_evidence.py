"""Pooling and steadiness, on observations at chosen distances."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegauge import Band, Profile
from facegauge.live.evidence import Evidence, Observation, TrackThresholds
from facegauge.live.steady import Semaphore
from facegauge.matching.match import Probe
from facegauge.matching.matcher import Matcher

PROFILE = Profile.load("sface").model_copy(update={"centre": None, "normalisation": None})
ADA = Probe(np.eye(128, dtype=np.float32)[0])
THRESHOLDS = TrackThresholds(Matcher(profile=PROFILE).against("Ada", [ADA] * 5))
GAUGE = THRESHOLDS.matcher.gauge


def readings(distances, step=0.2, seed=0):
    """What shows after each observation. Views at one distance from Ada differ at random."""
    rng, evidence, semaphore = np.random.default_rng(seed), Evidence(THRESHOLDS), Semaphore()
    own = rng.normal(size=127)
    for index, distance in enumerate(distances):
        rest = own + 0.6 * rng.normal(size=127)
        rest *= np.sqrt(1 - (1 - distance) ** 2) / np.linalg.norm(rest)
        embedding = np.r_[1 - distance, rest]
        evidence.add(Observation.of(THRESHOLDS, Probe(embedding), index * step, weak=False))
        yield semaphore.read(evidence, index * step)


@given(st.lists(st.floats(0, 1.2), min_size=1, max_size=30), st.sampled_from([0.03, 0.2, 1]))
def test_only_an_unknown_face_is_red(distances, step):
    for match in readings(distances, step):
        assert (match.name is None) == (match.band is Band.RED)
        assert Band.of(match.confidence) is match.band
        assert match.name is None or match.distance <= GAUGE.threshold


@given(st.integers(0, 19), st.sampled_from([0.03, 0.2, 1]))
def test_one_perfect_observation_names_nobody(lucky, step):
    distances = [0.0 if index == lucky else GAUGE.threshold for index in range(20)]
    assert not any(match.name for match in readings(distances, step))


def test_a_good_match_is_named_at_any_frame_rate():
    for rate in (5, 30, 60, 120, 240):
        assert list(readings([0.3] * rate, 1 / rate))[-1].name == "Ada", rate


def test_observations_just_far_enough_apart_survive_rounding():
    for start in range(200):
        evidence = Evidence(THRESHOLDS)
        for time in (start / 1000, round(start / 1000 + THRESHOLDS.settings.confirm_time, 3), 1):
            evidence.add(Observation.of(THRESHOLDS, ADA, time, weak=False))
        assert evidence.row == 0


def test_five_minutes_of_near_misses_name_nobody():
    for seed in range(3):
        distances = np.random.default_rng(seed).normal(GAUGE.threshold + 0.02, 0.05, 1500)
        assert (distances <= GAUGE.threshold).mean() > 0.25  # so often named, frame by frame
        assert not any(match.name for match in readings(distances, seed=seed))


def test_a_good_match_is_named_promptly_after_a_long_poor_view():
    assert [match.name for match in readings([0.8] * 300 + [0.3] * 2)][-2:] == [None, "Ada"]


@pytest.mark.parametrize("edge", [0.33, 0.67])
def test_no_flicker_at_a_bands_edge(edge):
    wavering = np.random.default_rng(1).normal(GAUGE.distance_at(edge), 0.02, 300)
    bands = [match.band for match in readings([0.3, 0.3, *wavering])][1:]
    assert sum(before != after for before, after in pairwise(bands)) <= 2


def test_a_lasting_change_does_move_the_band():
    yellow = GAUGE.distance_at(0.45)
    bands = [match.band for match in readings([0.2] * 10 + [yellow] * 20 + [0.2] * 10)]
    assert (bands[9], bands[29], bands[39]) == ("green", "yellow", "green")
