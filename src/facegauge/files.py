"""Writes files whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facegauge.errors import FacegaugeError

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yields a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    target = Path(path)
    scratch = target.parent / f".{os.urandom(6).hex()}{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise FacegaugeError(f"{target}: cannot write it: {error.strerror or error}") from error
