"""Labelled embeddings from any face model, as CSV, NPZ or JSON Lines."""

import json
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from facegauge.arrays import Floats
from facegauge.errors import UsageError
from facegauge.evaluation.labelled import Labelled, short_name
from facegauge.files import StrPath
from facegauge.people import names
from facegauge.people.embeddings import checked
from facegauge.tables import Row, Table, TableError, open_table, plain_name

# What each part may be called, best first; a plural does too.
_PERSON = ("person", "people", "name", "label", "identity", "identities", "subject",
           "class", "person_id", "subject_id", "id", "y")  # fmt: skip
_EMBEDDING = ("embedding", "encoding", "vector", "feature", "descriptor", "x")
_FILE = ("file", "path", "filename", "photo", "image")

_Record = tuple[str, str, str | None, Floats]  # where it stands, person, file, embedding


def read_embeddings(path: StrPath) -> Labelled:
    """Reads a table by its suffix; any but .npz, .jsonl, .ndjson and .json is taken for CSV."""
    suffix = Path(path).suffix.lower()
    if suffix == ".npz":
        return _from_arrays(path)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return _gathered(path, _json_records(path))
    with open_table(path) as table:
        return _gathered(path, _table_records(table))


def _gathered(path: StrPath, records: Iterable[_Record]) -> Labelled:
    people, files, values, width = [], [], bytearray(), 0
    for place, person, file, embedding in records:
        width = width or len(embedding)
        if len(embedding) != width:
            raise TableError(
                f"{path}, {place}: {len(embedding)} values, where the rows above have {width}; "
                "use one model's embeddings, whole"
            )
        files.append(file)
        try:
            people.append(names.tidy(person))
            values += checked(embedding).tobytes()
        except UsageError as error:
            raise TableError(f"{path}, {place}: {error}") from error
    if not width:
        raise TableError(f"{path}: it holds no embeddings")
    embeddings = np.frombuffer(values, np.float32).reshape(-1, width)
    return Labelled.of(embeddings, people, files=files, source=short_name(path))


def _called(choices: Iterable[str], present: Collection[str]) -> str | None:
    spelt = {plain_name(name): name for name in present}
    forms = (form for choice in choices for form in (choice, f"{choice}s"))
    return next((spelt[form] for form in forms if form in spelt), None)


def _table_records(table: Table) -> Iterator[_Record]:
    person, file, embedding = _layout(table)
    for row in table:
        if plain_name(row.text(person)) in ("total", "grand_total", "average"):
            raise row.error(f"{row.text(person)} is no person's embedding; remove the row")
        named = None if file is None else row.cells[file].strip() or None
        yield f"row {row.position}", row.text(person), named, embedding(row)


def _layout(table: Table) -> tuple[int, int | None, Callable[[Row], Floats]]:
    """The columns of the person and the file, and how to get a row's embedding."""
    # Values stand under numbered headers (e0, e1...), which keeps an index or an age out of them.
    families: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for column, header in enumerate(table.columns):
        if numbered := re.fullmatch(r"(\D*)(\d+)(\D*)", header):
            families[f"{numbered[1]}#{numbered[3]}"].append((int(numbered[2]), column))
    largest = max([[], *families.values()], key=len)
    values = [column for _, column in sorted(largest)]
    if len(values) == len(table.columns):
        return _layout_without_header(table)
    others = [name for column, name in enumerate(table.columns) if column not in values]
    listed, file = _called(_EMBEDDING, others), _called(_FILE, others)
    rest = [name for name in others if name not in (listed, file) and name != "column_1"]
    person = _called(_PERSON, rest) or (rest[0] if len(rest) == 1 else None)
    if person is None or not (listed or len(values) > 1):
        raise TableError(
            f"{table.name}: expected a column called person, and either numbered columns "
            f"(e0, e1...) or one called embedding; it has {', '.join(table.columns[:8])}"
        )
    where = table.column(person), None if file is None else table.column(file)
    cell = table.column(listed) if listed else None

    def embedding(row: Row) -> Floats:
        # The longer of the two is meant: x1 and x2 may be a box, and x may be a place.
        if cell is not None and (len(values) < 2 or len(_items(row.cells[cell])) > len(values)):
            return _listed(row, cell)
        return row.numbers(values)

    return *where, embedding


def _layout_without_header(table: Table) -> tuple[int, int | None, Callable[[Row], Floats]]:
    """The person comes first or last; a file may follow the person."""
    first = table.header

    def is_value(column: int) -> bool:
        with suppress(TableError):
            return first.number(column) is not None
        return False

    last = len(table.columns) - 1
    texts = [column for column in range(last + 1) if not is_value(column)]
    whole = [end for end in (0, last) if first.cells[end].strip().isdecimal()]
    labels = texts or whole
    if len(labels) not in (1, 2) or (len(labels) == 2 and not texts) or last - len(labels) < 1:
        raise TableError(
            f"{table.name}: cannot tell which column names the person; "
            "add a header, such as person,e0,e1..."
        )
    labels.sort(key=lambda column: bool(re.search(r"\.\w{3,4}$", first.cells[column].strip())))
    values = [column for column in range(last + 1) if column not in labels]
    return labels[0], labels[1] if labels[1:] else None, lambda row: row.numbers(values)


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


def _json_records(path: StrPath) -> Iterator[_Record]:
    with Path(path).open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
                person, embedding, file = (_called(k, record) for k in (_PERSON, _EMBEDDING, _FILE))
                values = np.array(record[embedding], float)
                if values.ndim != 1 or not isinstance(record[person], str | int):
                    raise ValueError
            except (ValueError, TypeError, KeyError, RecursionError, OverflowError) as error:
                raise TableError(
                    f"{path}, line {number}: expected one object a line, in UTF-8, like "
                    '{"person": "Ada", "embedding": [0.1, -0.2]}'
                ) from error
            named = str(record[file]) if file and record[file] else None
            yield f"line {number}", str(record[person]), named, values


def _from_arrays(path: StrPath) -> Labelled:
    way_out = "save it with numpy.savez(file, embeddings=rows, labels=numpy.array(names, str))"
    try:
        with np.lib.npyio.NpzFile(Path(path).open("rb"), own_fid=True) as archive:
            embeddings = _called((*_EMBEDDING, "arr_0"), archive.files)
            labels, files = _called((*_PERSON, "arr_1"), archive.files), _called(_FILE, archive)
            if not (embeddings and labels):
                raise TableError(f"{path}: it holds {', '.join(archive) or 'nothing'}; {way_out}")
            values, people = archive[embeddings], _texts(archive[labels])
            named = _texts(archive[files]) if files else None
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise TableError(
            f"{path}: it is damaged, or holds pickled objects, which could run code; {way_out}"
        ) from error
    return Labelled.of(values, people, files=named, source=short_name(path))


def _texts(array: "np.typing.NDArray[np.generic]") -> list[str]:
    items = np.ravel(array).tolist()
    return [item.decode() if isinstance(item, bytes) else str(item) for item in items]
