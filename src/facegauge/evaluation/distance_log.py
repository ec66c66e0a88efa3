"""Distances that an app has logged, each marked as one person's or two people's."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from facegauge.arrays import Bools, Floats, Ints
from facegauge.errors import UsageError
from facegauge.evaluation.labelled import short_name
from facegauge.evaluation.pairs import Pairs
from facegauge.files import StrPath
from facegauge.people.embedding_tables.json_rows import JSON_SUFFIXES, json_values
from facegauge.people.embedding_tables.table import EMBEDDING, key_called
from facegauge.tables import Row, Table, TableError, open_table, plain_name

_DISTANCE = ("distance", "dist", "d", "cosine_distance", "euclidean_distance", "l2")
_SIMILARITY = ("similarity", "cosine_similarity", "cosine", "score")
_SAME = ("same", "is_same", "issame", "same_person", "genuine", "label", "match", "is_match")
_TWO_PEOPLE = (
    ("person", "other"), ("probe", "enrolled"), ("a", "b"), ("first", "second"),
    *((f"{word}{one}", f"{word}{two}") for word in ("person", "name")
      for one, two in (("1", "2"), ("_1", "_2"), ("_a", "_b"))),
)  # fmt: skip
_ANSWERS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y", "same", "genuine", "wahr"), True),
    **dict.fromkeys(
        ("0", "0.0", "0,0", "false", "f", "no", "n", "different", "impostor", "falsch"), False
    ),
}
_ROUNDING = 1e-4  # 1 - dot(a, a) can come out just below 0
_KEPT = 100_000  # comparisons of each kind
_plain = lru_cache(10_000)(plain_name)  # a log repeats a few names many times


class _Comparison(NamedTuple):
    distance: float
    same: bool
    people: tuple[str, str] | None


@dataclass(frozen=True, eq=False, kw_only=True)
class DistanceLog:
    """Logged distances, for `calibrate` and `evaluate`. Make one with `DistanceLog.of`.

    Attributes:
        source: What to call it in a report.
    """

    source: str
    distance: Floats = field(repr=False)
    same: Bools = field(repr=False)
    names: list[tuple[str, str]] | None = field(default=None, repr=False)  # if the log has them

    @classmethod
    def of(
        cls,
        distances: ArrayLike,
        same: ArrayLike,
        *,
        names: Iterable[tuple[str, str]] | None = None,
        source: str = "distances",
    ) -> Self:
        """Takes one entry of each argument for each comparison.

        Args:
            distances: As your app computes them.
            same: True where both faces are one person's.
            names: The two people. Without them, no person is taken to appear twice.
            source: What to call the log in a report.

        Returns:
            The log.

        Raises:
            UsageError: The arrays differ in length, hold a bad value, or lack one of the kinds.
        """
        distance, own = np.ravel(np.asarray(distances, float)), np.ravel(same)
        named = None if names is None else list(names)
        if {len(own), len(own if named is None else named)} != {len(distance)}:
            raise UsageError(f"{source}: expected as many answers and names as distances")
        if not (np.isfinite(distance) & (distance > -_ROUNDING)).all():
            raise UsageError(f"{source}: expected distances of 0 or more")
        if set(np.unique(own).tolist()) != {False, True}:
            raise UsageError(
                f"{source}: measuring needs distances both of one person (same = 1) and of two "
                "(same = 0); log some of each"
            )
        if named and [_plain(a) == _plain(b) for a, b in named] != own.astype(bool).tolist():
            raise UsageError(f"{source}: `same` must be true exactly where the two names agree")
        return cls(source=source, distance=distance.clip(0), same=own.astype(bool), names=named)

    @cached_property
    def people(self) -> int | None:
        """How many people the log names; None if it names none."""
        return None if self.names is None else len(np.union1d(*_people_of(self)))

    @cached_property
    def couples(self) -> int:
        """How many different couples of strangers it compares."""
        strangers = np.sort(np.transpose(_people_of(self))[~self.same])
        return len(np.unique(strangers[:, 0] << 32 | strangers[:, 1]))


def _people_of(log: DistanceLog) -> tuple[Ints, Ints]:
    """Both people of each row. Without names, no two rows are taken to share a person."""
    if log.names is None:
        first = 2 * np.arange(len(log.same))
        return first, first + ~log.same
    number: dict[str, int] = {}
    people = [number.setdefault(_plain(name), len(number)) for two in log.names for name in two]
    first, second = np.reshape(people, (-1, 2)).T
    return first, second


def own_by_person(log: DistanceLog) -> list[Floats]:
    """Each person's distances to themselves."""
    rows = np.flatnonzero(log.same)
    rows = rows[:: 1 + len(rows) // _KEPT]
    person = _people_of(log)[0][rows]
    order = np.argsort(person, kind="stable")
    return np.split(log.distance[rows[order]], np.flatnonzero(np.diff(person[order])) + 1)


def pairs_of(log: DistanceLog, rng: np.random.Generator) -> Pairs:
    """`first` and `second` are both the log's row. A sample stands for a long log."""
    weight = np.ones(len(log.same))
    for kind, sign in ((log.same, -1), (~log.same, 1)):
        # The hardest comparisons decide every error rate, so they are all kept.
        rows = np.flatnonzero(kind)
        easy = rng.permutation(rows[np.argsort(sign * log.distance[rows])][_KEPT // 2 :])
        weight[easy] = 0
        weight[easy[: _KEPT // 2]] = max(1, len(easy) / (_KEPT // 2))
    rows = np.flatnonzero(weight)
    rows = rows[np.argsort(log.distance[rows], kind="stable")]
    people = np.unique([each[rows] for each in _people_of(log)], return_inverse=True)[1]
    first, second = people.reshape(2, -1)
    return Pairs(rows, rows, log.distance[rows], weight[rows], first, second)


def read_distance_log(path: StrPath) -> DistanceLog | None:
    """The log in a CSV or JSON file; None if the file holds something else."""
    suffix = Path(path).suffix.lower()
    if suffix in (".npz", ".npy"):
        return None
    found = list(_json_comparisons(path) if suffix in JSON_SUFFIXES else _csv_comparisons(path))
    if not found:
        return None
    named = [each.people for each in found if each.people]
    return DistanceLog.of(
        [each.distance for each in found],
        [each.same for each in found],
        names=named if len(named) == len(found) else None,
        source=short_name(path),
    )


class _Keys(NamedTuple):
    distance: str
    same: str | None
    people: tuple[str, str] | None


def _keys(present: Iterable[str], path: StrPath) -> _Keys | None:
    """Which of the columns or keys hold what; None if this is no log of distances."""
    spelt = {plain_name(key): key for key in present}
    distance, same = key_called(_DISTANCE, spelt), key_called(_SAME, spelt)
    people = next(((spelt[a], spelt[b]) for a, b in _TWO_PEOPLE if {a, b} <= set(spelt)), None)
    if key_called(EMBEDDING[:-1], spelt) or len(spelt) > 30:
        return None
    if distance and (same or people):
        return _Keys(spelt[distance], same and spelt[same], people)
    if distance:
        raise TableError(f"{path}: add a column called same, with 1 for one person and 0 for two")
    if same and (similarity := key_called(_SIMILARITY, spelt)):
        raise TableError(
            f"{path}: {similarity} grows as faces get more alike; add a column called distance, "
            "such as 1 minus the cosine similarity"
        )
    return None


def _comparison(distance: float, same: object, people: tuple[str, str] | None) -> _Comparison:
    """Raises ValueError with the cause."""
    if not -_ROUNDING < distance < math.inf:
        raise ValueError(f"the distance is {distance}; it must be 0 or more")
    by_name = people and _plain(people[0]) == _plain(people[1])
    answer = by_name if same is None else _ANSWERS.get(str(same).strip().casefold())
    if answer is None:
        raise ValueError(f"same is {str(same)[:40]!r}; write 1 for one person and 0 for two")
    # Where the two disagree, the names are those of photos and not of people.
    return _Comparison(distance, answer, people if by_name == answer else None)


def _csv_comparisons(path: StrPath) -> Iterator[_Comparison]:
    with open_table(path) as table:
        if table.columns == ("column_1", "column_2"):
            keys: _Keys | None = _Keys("column_1", "column_2", None)
        else:
            keys = _keys(table.columns, path)
        if keys:
            rows = iter(table)
            if (first := next(rows, None)) is None:
                raise TableError(f"{path}: it holds no distances")
            yield from (_row_comparison(table, row, keys) for row in chain([first], rows))


def _row_comparison(table: Table, row: Row, keys: _Keys) -> _Comparison:
    def text(key: str) -> str:
        return row.text(table.column(key))

    people = keys.people and (text(keys.people[0]), text(keys.people[1]))
    try:
        return _comparison(
            row.number(table.column(keys.distance)), keys.same and text(keys.same), people
        )
    except ValueError as error:
        raise row.error(str(error)) from error


def _json_comparisons(path: StrPath) -> Iterator[_Comparison]:
    records = (
        (place or f"item {number}", _as_record(record))
        for place, value in json_values(path)
        for number, record in enumerate(value if isinstance(value, list) else [value], 1)
    )
    first = next(records, None)
    if not (first and isinstance(first[1], dict) and (keys := _keys(first[1], path))):
        return
    for place, record in chain([first], records):
        try:
            yield _record_comparison(record, keys)
        except (KeyError, TypeError) as error:
            shape = '{"distance": 0.41, "same": true}'
            raise TableError(f"{path}, {place}: expected a record like {shape}") from error
        except ValueError as error:
            raise TableError(f"{path}, {place}: {error}") from error


def _as_record(row: Any) -> Any:
    """A row like [0.41, true] or [0.41, 1] as a record. No embedding has only two such values."""
    if isinstance(row, list) and len(row) == 2 and isinstance(row[1], int):
        return {"distance": row[0], "same": row[1]}
    return row


def _record_comparison(record: Any, keys: _Keys) -> _Comparison:
    people = keys.people and (str(record[keys.people[0]]), str(record[keys.people[1]]))
    return _comparison(float(record[keys.distance]), keys.same and str(record[keys.same]), people)
