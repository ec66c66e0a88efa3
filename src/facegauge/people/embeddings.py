"""Checks embeddings that come from outside."""

import numpy as np
from numpy.typing import ArrayLike

from facegauge.arrays import Floats
from facegauge.errors import UsageError
from facegauge.people.binding import MAX_LENGTH

_LARGEST = 1e15  # beyond this, squared distances overflow 32 bits
_SMALLEST = 1e-12


def checked(embeddings: ArrayLike) -> Floats:
    """One embedding or several, as rows of 32-bit floats."""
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
