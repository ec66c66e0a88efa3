"""Sorting embeddings into people."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegauge import Profile
from facegauge.matching.grouping import group_faces
from facegauge.matching.match import Probe
from facegauge.matching.matcher import Matcher


def album(sizes, seed=0, scale=1.0):
    """Shuffled faces of people with so many photos each, and the rows of each person."""
    rng = np.random.default_rng(seed)
    person = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    rows = rng.normal(size=(len(sizes), 128))[person] + rng.normal(0, 0.4, (len(person), 128))
    truth = sorted(np.flatnonzero(person == each).tolist() for each in range(len(sizes)))
    return [Probe(row * scale) for row in rows], truth


@pytest.mark.parametrize(("profile", "scale"), [("sface", 1), ("dlib", 0.06)])
@given(sizes=st.lists(st.integers(1, 60), max_size=8), seed=st.integers(0, 99))
def test_people_who_lie_apart_are_recovered_whole(profile, scale, sizes, seed):
    faces, truth = album(sizes, seed, scale)
    groups = group_faces(Matcher(profile=Profile.load(profile)), faces)
    assert sorted(groups) == truth
    assert [*map(len, groups)] == sorted(sizes, reverse=True)


@pytest.fixture(scope="module")
def matcher():
    return Matcher(profile=Profile.load("sface"))


def test_twins_who_are_seen_side_by_side_stay_apart(matcher):
    faces, _ = album([2])
    assert group_faces(matcher, faces, photos=[7, 7]) == [[0], [1]]


def test_unreliable_faces_join_a_group_but_start_none(matcher):
    faces, _ = album([3])
    assert len(group_faces(matcher, faces, unreliable=[True] * 3)) == 3
    assert len(group_faces(matcher, faces, unreliable=[True, False, True])) == 1


def test_bursts_of_near_copies_do_not_split_a_person(matcher):
    faces, _ = album([6])
    assert len(group_faces(matcher, [face for face in faces for _ in range(400)])) == 1


def test_one_person_in_every_photo_needs_no_square_of_memory(matcher):
    faces, _ = album([10_000])
    tracemalloc.start()
    groups = group_faces(matcher, faces)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(groups) == 1
    assert peak < 10_000**2 * 4 / 3
