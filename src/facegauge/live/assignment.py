"""Pairs faces with tracks at the lowest total cost."""

import numpy as np
from numpy.typing import ArrayLike

FORBIDDEN = 1e6  # the cost of a pair that may not be made; far above any real cost


def assign(costs: ArrayLike) -> list[tuple[int, int]]:
    """The best (row, column) pairs of a cost matrix, using each row and column at most once."""
    allowed = np.atleast_2d(costs) < FORBIDDEN
    if max(allowed.sum(axis=0).max(initial=0), allowed.sum(axis=1).max(initial=0)) <= 1:
        rows, columns = allowed.nonzero()  # nothing to choose, so SciPy's slow import can wait
    else:
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(costs)
    return [(int(r), int(c)) for r, c in zip(rows, columns, strict=True) if allowed[r, c]]
