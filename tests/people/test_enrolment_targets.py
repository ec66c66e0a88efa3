"""The targets of docs/methods/enrolment.md, on people whom the profile's fit did not see."""

from collections import Counter

import pytest

from benchmarks import enrolment
from facegauge import Gallery
from scripts import datasets, homes
from scripts.fit_profile import AGES


@pytest.mark.parametrize(
    "load", [lambda: datasets.load("lfw"), homes.london], ids=["lfw", "london"]
)
def test_mixed_folders_never_enrol_anyone_else(folds, load):
    counts = Counter()
    for profile, held in folds:
        counts += enrolment.mixed_folders(profile, enrolment.usable(load(), held), 250)
    assert (counts["folders"], counts["wrong"], counts["stray"]) == (500, 0, 0)
    assert counts["asked"] <= 10
    assert counts["refused"] <= 0.01 * counts["own"]


def test_toddlers_keep_their_own_photos(folds):
    counts = Counter()
    for profile, held in folds:
        counts += enrolment.mixed_folders(profile, enrolment.usable(homes.aged(0, 3), held), 50)
    assert counts["refused"] <= 0.01 * counts["own"]


def test_group_photos_enrol_the_one_who_is_never_the_largest(folds, tmp_path):
    profile, held = folds[0]
    with Gallery(tmp_path / "home.db", profile=profile) as gallery:
        people = enrolment.usable(datasets.load("lfw"), held)
        assert enrolment.from_group_photos(gallery, people, 6)["right"] == 6


def shares(folds, samples):
    halves = ((profile, [s for s in samples if held(s.person)]) for profile, held in folds)
    both, grouped, true = sum(enrolment.pairs_in_groups(*half) for half in halves)
    return both / grouped, both / true


def test_lfw_is_grouped_by_person(folds):
    right, found = shares(folds, datasets.load("lfw"))
    assert right >= 0.995
    assert found >= 0.9


@pytest.mark.parametrize("ages", AGES)
def test_children_of_one_age_are_kept_apart(folds, ages):
    right, found = shares(folds, homes.aged(*ages))
    assert right >= 0.97
    assert found >= 0.3
