import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from scipy.stats import percentileofscore

from facegauge.animals import Cast
from facegauge.animals.denoiser import turn_frontal
from facegauge.animals.proportions import measure
from facegauge.animals.reference import mid_ranks
from tests.animals.landmarks import face_with

KNOWN = (0.9, 0.4, -12.0, 0.7, 0.55, 0.2)


@given(st.floats(-np.pi, np.pi), st.floats(0.1, 3000), st.floats(-5000, 5000))
def test_proportions_ignore_roll_size_and_place(roll, size, shift):
    turn = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
    assert measure(size * face_with(*KNOWN) @ turn + shift) == pytest.approx(KNOWN, abs=1e-6)


def test_turning_frontal_undoes_any_pose(finder, demo):
    mesh = finder.find(demo["collins"])[0].mesh.astype(float)
    for turn in Rotation.random(5, random_state=0):
        assert turn_frontal(3 * turn.apply(mesh) + 40)[0] == pytest.approx(turn_frontal(mesh)[0])


def test_mid_ranks_agree_with_scipy():
    sample, values = np.random.default_rng(0).integers(0, 8, (2, 30, 6)).astype(float)
    expected = [percentileofscore(s, v, "mean") for s, v in zip(sample.T, values.T, strict=True)]
    assert pytest.approx(np.array(expected)) == 100 * mid_ranks(values, np.sort(sample.T)).T


def test_simulated_people_keep_the_spread_and_correlations_of_real_ones():
    reference = Cast.shipped().steady
    people = reference.simulate(20_000, np.random.default_rng(0))
    assert people.std(axis=0) == pytest.approx(reference.values.std(axis=0), rel=0.03)
    assert np.corrcoef(people.T) == pytest.approx(np.corrcoef(reference.values.T), abs=0.03)
