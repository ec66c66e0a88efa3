"""Array types, and the one operation that every layer shares."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]  # (height, width, 3), always RGB
Metric = Literal["cosine", "euclidean"]  # how two embeddings are compared
EMBEDDING = np.dtype("<f4")  # as embeddings are stored


def unit(vectors: Floats) -> Floats:
    """Scales vectors to length 1 along the last axis; a zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)
    return scaled
