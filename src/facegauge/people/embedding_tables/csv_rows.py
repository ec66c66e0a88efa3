"""Embeddings in CSV or TSV: one value in each column, or a whole list in one cell."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

from facegauge.arrays import Floats
from facegauge.files import StrPath
from facegauge.people.embedding_tables.table import EMBEDDING, FILE, PERSON, Entry, key_called
from facegauge.tables import Row, Table, TableError, open_table, plain_name


class _Layout(NamedTuple):
    person: int | None  # a column
    file: int | None
    embedding: Callable[[Row], Floats]


def csv_entries(path: StrPath) -> Iterator[Entry]:
    with open_table(path) as table:
        if table.columns == ("column_1",):  # numpy.savetxt writes one vector downwards
            yield Entry("row 1", np.array([[row.number(0) for row in table]]))
        elif len(table.columns) == 1 and len(_items(table.header.cells[0])) > 2:
            for row in chain([table.header], table):  # and several with spaces between values
                yield Entry(f"row {row.position}", _listed(row, 0)[None])
        else:
            layout = _layout(table)
            yield from (_entry(row, layout) for row in table)


def _entry(row: Row, layout: _Layout) -> Entry:
    person = None if layout.person is None else row.cells[layout.person].strip() or None
    if plain_name(person or "") in ("total", "grand_total", "average"):
        raise row.error(f"{person} is no person's embedding; remove the row")
    file = None if layout.file is None else row.cells[layout.file].strip() or None
    return Entry(f"row {row.position}", layout.embedding(row)[None], person, file)


def _layout(table: Table) -> _Layout:
    if all(header.startswith("column_") for header in table.columns):
        return _layout_without_header(table)
    # Values stand under numbered headers (e0, e1...), which keeps an index or an age out of them.
    families: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for column, header in enumerate(table.columns):
        if numbered := re.fullmatch(r"(\D*)(\d+)(\D*)", header):
            families[f"{numbered[1]}#{numbered[3]}"].append((int(numbered[2]), column))
    largest = max([[], *families.values()], key=len)
    values = [column for _, column in sorted(largest)]
    others = [name for column, name in enumerate(table.columns) if column not in values]
    listed, file = key_called(EMBEDDING, others), key_called(FILE, others)
    rest = [name for name in others if name not in (listed, file) and name != "column_1"]
    person = key_called(PERSON, rest) or (rest[0] if len(rest) == 1 else None)
    if not (listed or len(values) > 1):
        raise TableError(
            f"{table.name}: expected a column called person, and either numbered columns "
            f"(e0, e1...) or one called embedding; it has {', '.join(table.columns[:8])}"
        )
    who, where, cell = (table.column(name) if name else None for name in (person, file, listed))

    def embedding(row: Row) -> Floats:
        # The longer of the two is meant: x1 and x2 may be a box, and x may be a place.
        if cell is not None and (len(values) < 2 or len(_items(row.cells[cell])) > len(values)):
            return _listed(row, cell)
        return row.numbers(values)

    return _Layout(who, where, embedding)


def _layout_without_header(table: Table) -> _Layout:
    """The person, if any, comes first or last; a file may stand beside the person."""
    first = table.header

    def is_value(column: int) -> bool:
        with suppress(TableError):
            return first.number(column) is not None
        return False

    def is_file(column: int) -> bool:
        return bool(re.search(r"\.\w{3,4}$", first.cells[column].strip()))

    last = len(table.columns) - 1
    texts = [column for column in range(last + 1) if not is_value(column)]
    whole = [end for end in (0, last) if first.cells[end].strip().isdecimal()]
    labels = texts or whole
    if len(labels) > (2 if texts else 1) or last - len(labels) < 1:
        raise TableError(
            f"{table.name}: cannot tell which column names the person; "
            "add a header, such as person,e0,e1..."
        )
    values = [column for column in range(last + 1) if column not in labels]
    labels.sort(key=is_file)
    person, file = [*labels, None, None][:2]
    return _Layout(person, file, lambda row: row.numbers(values))


def _listed(row: Row, column: int) -> Floats:
    """A whole embedding in one cell, as Python, NumPy or a spreadsheet writes it."""
    items = _items(row.text(column))
    if len(items) > 2 and {*items[::2]} <= {"0", "-0"} and "." not in row.text(column):
        raise row.error("commas are both decimal marks and separators; use decimal points")
    try:
        return np.array(items, float)
    except ValueError as error:
        raise row.error("the embedding is not a whole list of numbers, like [0.1, -0.2]") from error


def _items(cell: str) -> list[str]:
    """The numbers in a cell. In `0,12 -0,56`, which has other separators, commas are decimal."""
    inside = cell.strip().strip("[]()").replace(";", " ").replace("−", "-")
    spaced = [item for word in inside.split() if (item := word.strip(","))]
    if "." not in inside and len(spaced) > 1:
        return [item.replace(",", ".") for item in spaced]
    return inside.replace(",", " ").split()
