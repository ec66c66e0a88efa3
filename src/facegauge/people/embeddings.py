"""Checks embeddings that come from outside."""

import numpy as np
from numpy.typing import ArrayLike

from facegauge.arrays import Floats
from facegauge.errors import UsageError

MAX_LENGTH = 16_384  # values in one embedding
_LARGEST = 1e15  # beyond this, squared distances overflow 32 bits
_SMALLEST = 1e-12


def checked(embeddings: ArrayLike, length: int | None = None) -> Floats:
    """One embedding or several, as rows of 32-bit floats; of `length` values, if that is known."""
    try:
        given = np.asarray(embeddings)
    except ValueError as error:
        raise UsageError("expected embeddings of one length, got rows that differ") from error
    if given.dtype.kind not in "fiu":
        raise UsageError(f"expected an embedding of numbers, got {type(embeddings).__name__}")
    if given.ndim not in (1, 2) or not given.size or not 2 <= given.shape[-1] <= MAX_LENGTH:
        raise UsageError(
            f"expected an embedding of 2 to {MAX_LENGTH} values, or one in each row, "
            f"got the shape {given.shape}"
        )
    rows = np.atleast_2d(given)
    if length not in (None, rows.shape[1]):
        raise UsageError(
            f"expected an embedding of {length} values, as the gallery's model makes, got "
            f"{rows.shape[1]}; give each model a gallery of its own, with Gallery(path, model=...)"
        )
    sizes = np.abs(rows, dtype=np.float64).max(axis=1)
    for faulty, fault in (
        (~np.isfinite(sizes), "holds NaN or infinity"),
        (sizes < _SMALLEST, "is all zeros"),
        (sizes > _LARGEST, f"holds a value above {_LARGEST:g}"),
    ):
        if faulty.any():
            which = f"the embedding in row {faulty.argmax()}" if len(rows) > 1 else "the embedding"
            raise UsageError(f"{which} {fault}; check that its model found a face")
    return rows.astype(np.float32)


def have_unit_length(embeddings: Floats) -> bool:
    """True of facegauge's own embeddings. dlib's have as many values, but are longer."""
    return bool(np.allclose(np.linalg.norm(embeddings, axis=-1), 1, atol=0.01))
