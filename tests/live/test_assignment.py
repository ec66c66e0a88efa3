from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from facegauge.live.assignment import FORBIDDEN, assign

COST = st.one_of(st.just(FORBIDDEN), st.integers(0, 9))


@given(st.lists(st.lists(COST, min_size=3, max_size=3), max_size=3))
def test_as_many_pairs_as_possible_at_the_lowest_cost(costs):
    pairs = assign(costs)
    total = sum(costs[row][column] for row, column in pairs) + FORBIDDEN * (len(costs) - len(pairs))
    ways = permutations(range(3), len(costs))
    assert total == min(sum(row[c] for row, c in zip(costs, way, strict=True)) for way in ways)
    assert all(costs[row][column] < FORBIDDEN for row, column in pairs)
