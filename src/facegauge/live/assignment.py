"""Pairs faces with tracks at the lowest total cost."""

from collections.abc import Sequence

FORBIDDEN = 1e6  # the cost of a pair that may not be made; far above any real cost


def assign(costs: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    """The best (row, column) pairs of a cost matrix, using each row and column at most once."""
    allowed = [(r, c) for r, row in enumerate(costs) for c, x in enumerate(row) if x < FORBIDDEN]
    if len({r for r, _ in allowed}) == len({c for _, c in allowed}) == len(allowed):
        return allowed  # there is nothing to choose, so SciPy's slow import can wait
    from scipy.optimize import linear_sum_assignment

    best = zip(*linear_sum_assignment(costs), strict=True)
    return [(int(r), int(c)) for r, c in best if costs[r][c] < FORBIDDEN]
