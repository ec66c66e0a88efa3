"""Finds copies of one picture. Two shots in a row embed as closely, so the pixels decide."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from facegauge.arrays import Floats
from facegauge.people.doctor.advice import VARIED, Adviser
from facegauge.people.doctor.finding import Code, Finding, listed
from facegauge.people.doctor.likeness import detail, likeness
from facegauge.people.doctor.person_photos import PersonPhotos
from facegauge.people.doctor.thresholds import mean_between
from facegauge.people.store import Store

# A sitter who holds still gives the odd pair that passes for a copy, but not many. So the more
# photos agree, the less exactly they need to: (likeness, photos), unless it is all of them.
_EVIDENCE = ((0.985, 4), (0.99, 3), (0.9995, 2))
_NEIGHBOURS = 4  # each photo is compared with this many, so the work grows with their number
_ONE_SITTING = 8  # distinct photos lie up to this many times closer than a measured `tight`


def too_tight(case: PersonPhotos, adviser: Adviser, store: Store) -> Iterator[Finding]:
    for rows in _copies(case, store) if len(case.faces[0]) > 1 else ():
        best = max(rows, key=lambda row: (not case.faults(row), -row))
        message = (
            f"{case.name}: {listed(case.at(rows))} are near-copies of one picture, "
            "which count as many but show one look."
        )
        step = f"Keep #{case.photos[best].id}, take different photos ({VARIED}) and remove the rest"
        spare = case.at([row for row in rows if row != best])
        yield adviser.remove(Code.TOO_TIGHT, spare, message, step)


def _copies(case: PersonPhotos, store: Store) -> list[list[int]]:
    own, thresholds = case.faces[0], case.thresholds
    if not any(case.photos[row].sample.quality for row in own):  # bare embeddings have no pixels
        limit = 1e-6
        if thresholds:
            limit = thresholds.limits.tight / (1 if thresholds.published else _ONE_SITTING)
        return [own] if mean_between(case.distances, own) < limit else []

    @lru_cache(maxsize=64)
    def detail_of(row: int) -> Floats | None:
        found = store.photos(id=case.photos[row].id, crops=True)
        return detail(crop) if found and (crop := found[0].sample.crop) else None

    alike = {}
    for pair in _close_pairs(case):
        first, second = map(detail_of, pair)
        if first is not None and second is not None:
            alike[pair] = likeness(first, second)
    copies: list[list[int]] = []
    for level, least in _EVIDENCE:
        for group in _linked([pair for pair in alike if alike[pair] >= level]):
            if len(group) >= min(least, len(own)) and not any(group[0] in c for c in copies):
                copies.append(group)
    return copies


def _close_pairs(case: PersonPhotos) -> list[tuple[int, int]]:
    """Each photo with its nearest earlier ones, which links any number of copies together."""
    own = np.array(case.faces[0])
    limit = case.thresholds.limits.tight if case.thresholds else np.inf
    return [
        (int(earlier), int(row))
        for place, row in enumerate(own)
        for earlier in own[case.distances[row, own[:place]].argsort()[:_NEIGHBOURS]]
        if case.distances[row, earlier] < limit
    ]


def _linked(pairs: list[tuple[int, int]]) -> list[list[int]]:
    groups: list[set[int]] = []
    for pair in pairs:
        joined = set(pair).union(*(group for group in groups if not group.isdisjoint(pair)))
        groups = [group for group in groups if group.isdisjoint(pair)] + [joined]
    return sorted(map(sorted, groups))
