"""Faces whose nine points somebody has marked, and the table that holds them."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from facegauge.animals.proportions import POINTS
from facegauge.arrays import Floats
from facegauge.files import StrPath
from facegauge.tables import open_table

COLUMNS = ("species", *(f"{point}_{axis}" for point in POINTS for axis in "xy"))
_LONGEST_NAME = 60


@dataclass(frozen=True, slots=True, eq=False)
class MarkedFace:
    """One face of an animal or a character."""

    name: str
    points: Floats  # (9, 2) pixels, in the order of POINTS; NaN where a point was not marked
    read_picture: Callable[[], bytes | None] | None = None  # gives None if the file is missing


def read_landmark_table(path: StrPath) -> Iterator[MarkedFace]:
    """The face in each row."""
    with open_table(path, required=COLUMNS) as table:
        species, *coordinates = map(table.column, COLUMNS)
        for row in table:
            try:
                name = clean_name(row.text(species))
            except ValueError as error:
                raise row.error(str(error)) from error
            yield MarkedFace(name, row.numbers(coordinates).reshape(-1, 2))


def clean_name(text: str) -> str:
    """The name as a card will show it. Raises ValueError if it cannot be shown."""
    name = " ".join(unicodedata.normalize("NFKC", text).split())
    unprintable = any(unicodedata.category(each) in ("Cc", "Cs") for each in name)
    if unprintable or not 0 < len(name) <= _LONGEST_NAME:
        raise ValueError(f"{name[:60]!r} is no name; use up to {_LONGEST_NAME} ordinary characters")
    return name
