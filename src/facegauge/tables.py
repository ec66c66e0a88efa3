"""Reads tables as spreadsheets save them, a row at a time.

    with open_table("faces.csv", required=["species", "x"]) as table:
        species, x = table.column("species"), table.column("x")
        for row in table:
            print(row.text(species), row.number(x))

Any of the usual delimiters, encodings and decimal marks will do, and title rows, blank rows and
the case or padding of headers make no difference. What could be read in two ways is refused.
"""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np
from charset_normalizer import from_path

from facegauge.arrays import Floats
from facegauge.errors import FacegaugeError
from facegauge.files import StrPath

_DELIMITERS = "\t;|,"  # a tie goes to the earlier: commas also turn up in numbers and names
_SAMPLE_LINES = 200
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251"]  # the likeliest first
# Any bytes fit a code page. Read in the wrong one, they give spellings that no name has.
_GARBLED = re.compile(
    r"""[¡-ÿ]{3} | \b[À-ÿ]{2}\b                               # Èâàí, for Иван
    | [а-я][А-Я] | [A-Za-z][Ѐ-ӿ] | [Ѐ-ӿ][A-Za-z]              # Latin letters read as Cyrillic
    | [a-z]{3}[³¹] | [a-z][³¹¿¾¼º][a-z] | \b[ª¼][a-z] | [£¯][a-z]{2}  # Micha³, for Michał
    | [ìù][a-zšž] | [aiu]è\b | \bÈ[aeiou] | iæ\b | ñ[cdks] | õs\b  # Vìra, for Věra
    | ø[áéíýšž] | [áéíýšž]ø | è[áíšž] | [áíýšž]è | [a-z]þ[aei]  # Jiøí, for Jiří
    """,  # noqa: RUF001
    re.X,
)
_SAVE_AS = "save it as CSV in UTF-8"
_NUMERALS = {
    mark: re.compile(
        rf"[+-]?([1-9]\d{{0,2}}([{other} '’]\d{{3}})+|\d*)([{mark}]\d*)?(e[+-]?\d+)?", re.I
    )
    for mark, other in (".,", ",.")
}


class TableError(FacegaugeError):
    """A table cannot be read, or holds a bad value."""


def plain_name(text: str) -> str:
    """The form in which headers and labels are compared: " Eye Left-X" is "eye_left_x"."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).casefold()).strip("_")


@dataclass(frozen=True, slots=True)
class Row:
    """One row. Columns are given by position: see `Table.column`."""

    table: "Table"
    position: int  # as a spreadsheet numbers it, from 1
    cells: list[str]

    def text(self, column: int) -> str:
        """The cell without its padding; it must not be empty."""
        if text := self.cells[column].strip():
            return text
        raise self.error(f"{self.table.columns[column]} is empty; fill it in or remove the row")

    def number(self, column: int) -> float:
        """The cell as a finite number."""
        text, name = self.text(column), self.table.columns[column]
        readings = _readings(text)
        if not readings:
            raise self.error(f"{name} is {text[:40]!r}, not a number; correct it or remove the row")
        if len(set(readings.values())) == 1:
            return readings.popitem()[1]
        if self.table.decimal_mark is None and "," in text:
            raise self.error(
                f"{name} is {text!r}, which could mean {readings[',']:g} or {readings['.']:g}; "
                "write numbers with a decimal point and no thousands separator"
            )
        return readings[self.table.decimal_mark or "."]

    def numbers(self, columns: Sequence[int]) -> Floats:
        """Several cells as finite numbers; much faster than `number` on each."""
        cells = [self.cells[column] for column in columns]
        if self.table.decimal_mark == ",":
            cells = "\0".join(cells).replace(".", "?").replace(",", ".").split("\0")
        with suppress(ValueError):
            values = np.array(cells, dtype=float)
            if np.isfinite(values).all():
                return values
        return np.array([self.number(column) for column in columns])

    def error(self, problem: str) -> TableError:
        """An error that names this row."""
        return TableError(f"{self.table.name}, row {self.position}: {problem}")


class Table:
    """A header and the rows under it, which can be iterated once.

    `columns` holds the headers as `plain_name` spells them. A table that starts straight with
    its figures has no header, and its columns are called column_1, column_2 and so on.
    """

    def __init__(self, lines: Iterator[str], name: str, *, required: Collection[str] = ()) -> None:
        self.name = name
        sample = list(islice(lines, _SAMPLE_LINES))
        delimiter = max(_DELIMITERS, key=lambda mark: _regularity(sample, mark))
        self._records = _records(chain(sample, lines), delimiter)
        top = list(islice(self._records, _SAMPLE_LINES))
        if not top:
            raise TableError(f"{name}: the table is empty")
        start = _find_header([cells for _, cells in top], required)
        self.header = Row(self, *top[start])  # the first row proper, as written
        first = self.header.cells[: _extent(self.header.cells)]
        headless = not required and any(v % 1 for cell in first for v in _readings(cell).values())
        self.columns = tuple(
            ("" if headless else plain_name(cell)) or f"column_{number}"
            for number, cell in enumerate(first, 1)
        )
        if missing := [column for column in required if plain_name(column) not in self.columns]:
            raise self._lacks(missing)
        self._top = top[start if headless else start + 1 :]
        self._repeated_header = None if headless else self.header.cells
        self.decimal_mark = _decimal_mark(cell for _, cells in self._top for cell in cells[:32])

    def column(self, name: str) -> int:
        """The position of the column with this header."""
        key = plain_name(name)
        if key not in self.columns:
            raise self._lacks([name])
        if self.columns.count(key) > 1:
            raise TableError(f"{self.name}: two columns are called {key}; rename or remove one")
        return self.columns.index(key)

    def __iter__(self) -> Iterator[Row]:
        width = len(self.columns)
        for position, cells in chain(self._top, self._records):
            if cells == self._repeated_header:
                continue
            row = Row(self, position, cells + [""] * (width - len(cells)))
            if _extent(cells) > width:
                raise row.error(
                    f"{_extent(cells)} values under {width} headers; "
                    "put quotes around any value that holds the delimiter"
                )
            yield row

    def _lacks(self, names: Sequence[str]) -> TableError:
        found = ", ".join(self.columns)[:400]
        return TableError(f"{self.name}: no column called {', '.join(names)}; it has {found}")


@contextmanager
def open_table(path: StrPath, *, required: Collection[str] = ()) -> Iterator[Table]:
    """Opens a CSV or TSV file whose header names at least the `required` columns."""
    with open_text(path) as file:
        yield Table(file, str(path), required=required)


@contextmanager
def open_text(path: StrPath) -> Iterator[TextIO]:
    """Opens a table's lines, in whichever encoding a spreadsheet saved them."""
    try:
        with Path(path).open(encoding=_encoding(path), newline="") as file:
            yield file
    except OSError as error:
        raise TableError(f"{path}: cannot read it: {error.strerror}") from error
    except (UnicodeError, csv.Error) as error:
        raise TableError(f"{path}: cannot read it as a table ({error}); {_SAVE_AS}") from error


def _encoding(path: StrPath) -> str:
    fits = from_path(path, cp_isolation=_ENCODINGS, threshold=math.inf)
    for fit in sorted(fits, key=lambda fit: _ENCODINGS.index(fit.encoding)):
        if "\0" not in str(fit) and ("utf" in fit.encoding or not _GARBLED.search(str(fit))):
            return fit.encoding.replace("utf_8", "utf_8_sig")
    raise TableError(f"{path}: not a text table, or in an unknown encoding; {_SAVE_AS}")


def read_groups(
    path: StrPath, people: Iterable[str], *, column: str | None = None
) -> dict[str, str]:
    """Maps each of `people` that the table lists to their group.

    The people's column is the one that holds most of their names. The groups are in `column`,
    which may be left out if it is called "group" or is the only other one.
    """
    names = list(people)
    known = {_person_key(person) for person in names}
    with open_table(path, required=[column] if column else []) as table:
        rows = list(table)
    positions = range(len(table.columns))
    hits = [len({_person_key(row.cells[i]) for row in rows} & known) for i in positions]
    who = hits.index(max(hits))
    if not hits[who]:
        raise TableError(f"{path}: it names none of these people: {', '.join(names[:3])}, ...")
    if _person_key(table.header.cells[who]) in known:  # there was no header after all
        rows.insert(0, table.header)
    others = [name for i, name in enumerate(table.columns) if i != who]
    if not others:
        raise TableError(f"{path}: it needs a second column, with each person's group")
    if column is None and len(others) > 1 and "group" not in others:
        raise TableError(
            f"{path}: the groups could be in any of {', '.join(others)}; choose one with --group-by"
        )
    which = table.column(column or ("group" if "group" in others else others[0]))

    spellings: dict[str, str] = {}
    groups: dict[str, str] = {}
    for row in rows:
        person, label = _person_key(row.cells[who]), row.cells[which].strip()
        if person in known and label:
            spelling = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            group = spellings.setdefault(spelling, label)
            if groups.setdefault(person, group) != group:
                raise row.error(f"{row.text(who)} is already in {groups[person]}; keep one row")
    return {name: groups[key] for name in names if (key := _person_key(name)) in groups}


def _person_key(name: str) -> str:
    key = plain_name(name)
    return key.lstrip("0") or "0" if key.isdecimal() else key  # spreadsheets turn 007 into 7


def _records(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return ((position, cells) for position, cells in enumerate(reader, 1) if _extent(cells))


def _extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return next((end for end in range(len(cells), 0, -1) if cells[end - 1].strip()), 0)


def _regularity(lines: Iterable[str], delimiter: str) -> int:
    """How many rows a delimiter splits into the same number of cells."""
    widths = map(len, csv.reader(lines, delimiter=delimiter))
    return max(Counter(width for width in widths if width > 1).values(), default=0)


def _find_header(rows: Sequence[Sequence[str]], required: Collection[str]) -> int:
    """The first row with the most of the required names, else the first as wide as most are."""
    wanted = {plain_name(name) for name in required}
    hits = [len(wanted.intersection(map(plain_name, cells))) for cells in rows] if wanted else [0]
    if max(hits):
        return hits.index(max(hits))
    extents = [_extent(cells) for cells in rows]
    usual = max(extents, key=lambda extent: (extent > 1, extents.count(extent), extent))
    return next(index for index, extent in enumerate(extents) if extent >= usual)


def _readings(text: str) -> dict[str, float]:
    """The finite values that a cell could stand for, by decimal mark."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    readings = {}
    for mark, numeral in _NUMERALS.items():
        if numeral.fullmatch(text):
            with suppress(ValueError):
                readings[mark] = float(re.sub(rf"[^\deE+{mark}-]", "", text).replace(",", "."))
    return {mark: value for mark, value in readings.items() if math.isfinite(value)}


def _decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that the unambiguous numbers agree on, if any."""
    marks = {next(iter(readings)) for cell in cells if len(readings := _readings(cell)) == 1}
    return marks.pop() if len(marks) == 1 else None
