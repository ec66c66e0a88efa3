"""Embeddings in NumPy's files: NPY holds only them, and NPZ may add names and files."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from facegauge.files import StrPath
from facegauge.people.embedding_tables.table import EMBEDDING, FILE, PERSON, Entry, key_called
from facegauge.tables import TableError

_WAY_OUT = "save it with numpy.savez(file, embeddings=rows, labels=numpy.array(names, str))"


def numpy_entries(path: StrPath) -> Iterator[Entry]:
    try:
        with Path(path).open("rb") as file:
            loaded = np.load(file)
            arrays = {"embeddings": loaded} if isinstance(loaded, np.ndarray) else loaded
            if not (key := key_called((*EMBEDDING, "arr_0"), arrays)):
                raise TableError(f"{path}: it holds {', '.join(arrays) or 'nothing'}; {_WAY_OUT}")
            rows = np.atleast_2d(arrays[key])
            keys = key_called((*PERSON, "arr_1"), arrays), key_called(FILE, arrays)
            people, files = (_texts(arrays[each]) if each else [None] * len(rows) for each in keys)
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise TableError(
            f"{path}: it is damaged, or holds pickled objects, which could run code; {_WAY_OUT}"
        ) from error
    if {len(people), len(files)} != {len(rows)}:
        raise TableError(
            f"{path}: {len(rows)} embeddings but {len(people)} names and {len(files)} files; "
            "give one of each per photo"
        )
    for number, (row, person, named) in enumerate(zip(rows, people, files, strict=True), 1):
        yield Entry(
            f"row {number}", row.reshape(1, -1) if len(row) == 1 else row[None], person, named
        )


def _texts(array: NDArray[np.generic]) -> Sequence[str | None]:
    items = np.ravel(array).tolist()
    return [item.decode() if isinstance(item, bytes) else str(item) for item in items]
