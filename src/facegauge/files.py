"""Writes files whole or not at all."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from facegauge.errors import FacegaugeError, UsageError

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


def check_is_no_input(output: Path, inputs: Sequence[StrPath | None]) -> None:
    """Refuses an output that would overwrite one of the inputs."""
    existing = (each for each in inputs if each and output.exists() and Path(each).exists())
    if any(map(output.samefile, existing)):
        raise UsageError(f"{output}: that would overwrite an input; choose another name")
