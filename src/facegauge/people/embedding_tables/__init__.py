"""The one reader for embeddings that other programs, or `embed`, have written to a file."""

import os
from pathlib import Path
from typing import TypeGuard

from facegauge.files import StrPath
from facegauge.people.embedding_tables.csv_rows import csv_entries
from facegauge.people.embedding_tables.json_rows import JSON_SUFFIXES, json_entries
from facegauge.people.embedding_tables.numpy_rows import numpy_entries
from facegauge.people.embedding_tables.table import EmbeddingTable, Entry
from facegauge.tables import TableError

__all__ = ["EmbeddingTable", "Entry", "is_table", "read_embedding_table"]

_NUMPY_SUFFIXES = (".npz", ".npy")
_SUFFIXES = (".csv", ".tsv", ".txt", *JSON_SUFFIXES, *_NUMPY_SUFFIXES)


def is_table(source: object) -> TypeGuard[StrPath]:
    """Whether this is a path whose suffix is a table's and no photo's."""
    return (
        isinstance(source, str | os.PathLike)
        and "://" not in os.fspath(source)
        and Path(source).suffix.lower() in _SUFFIXES
        and not Path(source).is_dir()
    )


def read_embedding_table(path: StrPath) -> EmbeddingTable:
    """Reads JSON, JSON Lines or NumPy's files by their suffix, and anything else as CSV."""
    suffix = Path(path).suffix.lower()
    read = (
        json_entries
        if suffix in JSON_SUFFIXES
        else numpy_entries
        if suffix in _NUMPY_SUFFIXES
        else csv_entries
    )
    try:
        return EmbeddingTable.gather(path, read(path))
    except OSError as error:
        raise TableError(f"{path}: cannot read it: {error.strerror}") from error
