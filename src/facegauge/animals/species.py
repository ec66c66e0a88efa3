"""Measures each species from a table of landmarks."""

import unicodedata
from dataclasses import dataclass
from statistics import mode

import numpy as np

from facegauge.animals.cast import Animal
from facegauge.animals.proportions import POINTS, level, measure
from facegauge.arrays import Bools, Floats
from facegauge.files import StrPath
from facegauge.tables import open_table, plain_name

COLUMNS = ("species", *(f"{point}_{axis}" for point in POINTS for axis in "xy"))
ENOUGH_FACES = 15  # for medians worth trusting
_GATE = 0.4  # below the people's: a snout swings further than a nose for the same turn
_RESAMPLES = 1000
_LONGEST_FACE = 10  # eye spans


@dataclass(frozen=True, slots=True, eq=False)
class Species:
    """One species' rows."""

    name: str
    rows: int
    proportions: Floats  # (faces, 6), of the rows that show a sound, near-frontal face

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


def read_species(path: StrPath) -> list[Species]:
    """Every species in the table, in order of name."""
    spellings: dict[str, list[str]] = {}
    landmarks: dict[str, list[Floats]] = {}
    with open_table(path, required=COLUMNS) as table:
        species, *coordinates = map(table.column, COLUMNS)
        for row in table:
            name = " ".join(unicodedata.normalize("NFKC", row.text(species)).split())
            key = plain_name(name).rstrip(".")
            if len(name) > 60 or any(unicodedata.category(each) == "Cc" for each in name):
                raise row.error(f"{name[:60]!r} is no name; use up to 60 ordinary characters")
            spellings.setdefault(key, []).append(name)
            landmarks.setdefault(key, []).append(row.numbers(coordinates).reshape(-1, 2))
    faces = {key: np.array(landmarks[key]) for key in sorted(landmarks)}
    return [
        Species(mode(spellings[key]), len(points), measure(points[is_near_frontal(points)]))
        for key, points in faces.items()
    ]


def is_near_frontal(points: Floats) -> Bools:
    """Which faces (n, 9, 2) have their points in a face's order and pass the frontality gate.

    Animals have no face edges marked, so the outer eye corners stand in for them.
    """
    with np.errstate(all="ignore"):  # coinciding points give NaN, which fails every test
        x, y = level(points)
        left, right = x[:, 4] - x[:, 0], x[:, 3] - x[:, 4]
        sound: Bools = (
            (np.diff(x[:, :4]) > 0).all(axis=1)
            & (x[:, 5] < x[:, 6])
            & (y[:, 4] > 0)
            & (y[:, 7] > y[:, 4])
            & (np.hypot(x, y).max(axis=1) < _LONGEST_FACE)
            & (np.minimum(left, right) >= _GATE * np.maximum(left, right))
        )
    return sound
