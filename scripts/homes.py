"""Arranges the public sets into homes: people who share an age, a camera or a family."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np

from facegauge.evaluation.population import Population
from facegauge.people.identify import probe_of
from scripts import datasets
from scripts.cameras import Camera
from scripts.datasets import Sample

Keep = Callable[[str], bool]  # chooses people by name, so that a fit can leave some out

_CAMERAS, _PEOPLE_PER_CAMERA = 200, 16
_CAMERA_SEED = 2027


def everyone(person: str) -> bool:
    return True


def population(samples: Sequence[Sample], keep: Keep = everyone) -> Population:
    samples = [each for each in samples if keep(each.person)]
    side_view = np.array([each.face.is_side_view for each in samples])
    probes = [probe_of(each.face) for each in samples]
    return Population.of(*datasets.embeddings_of(samples), side_view, probes)


def two_cameras(good: Sequence[Sample], poor: Sequence[Sample], keep: Keep) -> Population:
    """People who enrol from the good photos, and are then seen in the poor ones."""
    is_good = np.arange(len(good) + len(poor)) < len(good)
    is_good = is_good[[keep(each.person) for each in (*good, *poor)]]
    return replace(population([*good, *poor], keep), probe_only=~is_good, enrol_only=is_good)


def london() -> list[Sample]:
    """Without the side views, which enrolment refuses."""
    return [each for each in datasets.load("london") if "_profile" not in each.path.name]


def aged(youngest: int, oldest: int) -> list[Sample]:
    return [s for s in datasets.load("ages") if youngest <= int(s.path.name[:2]) <= oldest]


def families(keep: Keep = everyone) -> tuple[Population, Population]:
    """The parents, and row for row their children."""
    pairs = [own for own in by_person(datasets.load("families")) if len(own) == 2]
    children, parents = zip(*pairs, strict=True)
    return population(parents, keep), population(children, keep)


def by_person(samples: Sequence[Sample]) -> list[list[Sample]]:
    return [list(own) for _, own in groupby(samples, lambda each: each.person)]


def halves(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Of everyone with four photos or more: three to show to a camera, and up to three others."""
    people = [own[::2] + own[1::2] for own in by_person(samples) if len(own) >= 4]
    return [s for own in people for s in own[:3]], [s for own in people for s in own[3:6]]


@cache
def poor_cameras() -> dict[str, list[list[Sample]]]:
    """By set, what each of many random cameras saw of a few of its people."""
    rng = np.random.default_rng(_CAMERA_SEED)
    children = [
        own[start : start + 3] for own in by_person(aged(0, 12)) for start in [len(own) // 3]
    ]
    people = {
        "london": by_person(halves(london())[0]),
        "lfw": by_person(halves(datasets.load("lfw"))[0]),
        "ages": children,
    }

    def films(name: str, count: int) -> Iterator[list[Sample]]:
        for _ in range(count):
            chosen = sorted(rng.permutation(len(people[name]))[:_PEOPLE_PER_CAMERA])
            samples = [sample for person in chosen for sample in people[name][person]]
            yield datasets.filmed(samples, Camera.at_random(rng))

    shares = {"london": 2, "lfw": 4, "ages": 4}
    return {name: list(films(name, _CAMERAS // share)) for name, share in shares.items()}
