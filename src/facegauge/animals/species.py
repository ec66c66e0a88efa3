"""Measures each species, or character, from its marked faces."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import mode

import numpy as np

from facegauge.animals.cast import Animal
from facegauge.animals.landmarks import MarkedFace
from facegauge.animals.proportions import level, measure
from facegauge.arrays import Bools, Floats
from facegauge.tables import plain_name

ENOUGH_FACES = 15  # for medians worth trusting
_GATE = 0.4  # below the people's: a snout swings further than a nose for the same turn
_RESAMPLES = 1000
_LONGEST_FACE = 10  # eye spans


@dataclass(frozen=True, slots=True, eq=False)
class Species:
    """The faces marked under one name."""

    name: str
    rows: int  # faces marked
    faces: tuple[MarkedFace, ...]  # those that are sound and near-frontal
    proportions: Floats  # theirs, (faces, 6)
    first_problem: str | None  # with the first face that was not measured

    @property
    def most_frontal(self) -> MarkedFace:
        x, _ = level(np.array([face.points for face in self.faces]))
        return self.faces[int(abs(x[:, 4]).argmin())]

    def summarise(self) -> Animal:
        """The medians, each with a bootstrap interval."""
        rng = np.random.default_rng(0)
        faces = self.proportions[np.lexsort(self.proportions.T)]  # whatever the rows' order
        medians = [np.median(rng.choice(faces, len(faces)), axis=0) for _ in range(_RESAMPLES)]
        low, high = np.quantile(medians, [0.025, 0.975], axis=0).round(4).tolist()
        return Animal(
            name=self.name,
            species=self.name,
            faces=len(faces),
            proportions=np.median(faces, axis=0).round(4).tolist(),
            low=low,
            high=high,
        )


def name_key(name: str) -> str:
    """The form in which names are compared: "Monkey D. Luffy" is monkey-d-luffy.png's."""
    return re.sub(r"[_.,'’:/]", "", plain_name(name))


def group_species(marked: Iterable[MarkedFace]) -> list[Species]:
    """Every species among the faces, in order of name."""
    faces = list(marked)
    points = np.array([face.points for face in faces]).reshape(-1, 9, 2)
    mirrored = points * (-1, 1)
    # COCO's custom is the subject's own left and right, which is ours in a mirror.
    if is_near_frontal(mirrored).sum() > is_near_frontal(points).sum():
        points = mirrored
    checks = _checks(points)
    sound = is_near_frontal(points)
    members: dict[str, list[int]] = {}
    for index, face in enumerate(faces):
        members.setdefault(name_key(face.name), []).append(index)

    species = []
    for rows in members.values():
        kept = [row for row in rows if sound[row]]
        problems = (text for row in rows for text, passed in checks.items() if not passed[row])
        name = mode(faces[row].name for row in rows)
        measured = tuple(faces[row] for row in kept)
        species.append(
            Species(name, len(rows), measured, measure(points[kept]), next(problems, None))
        )
    return sorted(species, key=lambda each: plain_name(each.name))


def is_near_frontal(points: Floats) -> Bools:
    """Which faces (n, 9, 2) have their points in a face's order and pass the frontality gate."""
    return np.asarray(np.all(list(_checks(points).values()), axis=0))


def _checks(points: Floats) -> dict[str, Bools]:
    """Which faces are free of each problem."""
    with np.errstate(all="ignore"):  # coinciding points give NaN, which fails every test
        x, y = level(points)
        # Animals have no face edges marked, so the outer eye corners stand in for them.
        left, right = x[:, 4] - x[:, 0], x[:, 3] - x[:, 4]
        return {
            "one of the nine points is not marked": np.asarray(np.isfinite(points).all((1, 2))),
            "the four eye corners are out of order": (np.diff(x[:, :4]) > 0).all(axis=1),
            "the corners of the mouth are swapped": x[:, 5] < x[:, 6],
            "the nose is above the eyes, or left and right are swapped": y[:, 4] > 0,
            "the upper lip is above the nose": y[:, 7] > y[:, 4],
            "a point lies far from the others": np.hypot(x, y).max(axis=1) < _LONGEST_FACE,
            "the head is turned": np.minimum(left, right) >= _GATE * np.maximum(left, right),
        }
