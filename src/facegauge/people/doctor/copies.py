"""Finds copies of one picture. Two shots in a row embed as closely, so the pixels decide."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from facegauge.arrays import Floats
from facegauge.people.doctor.advice import VARIED, Adviser
from facegauge.people.doctor.finding import Code, Finding, listed
from facegauge.people.doctor.person_photos import PersonPhotos
from facegauge.people.doctor.thresholds import mean_between
from facegauge.people.pixel_match import correlation, detail
from facegauge.people.store import Store

# Someone who sits still gives a few pairs of shots that pass for copies, but not many. So the more
# photos agree, the less exactly they must. Each pair is (correlation, number of photos).
_EVIDENCE = ((0.985, 4), (0.99, 3), (0.9995, 2))
_NEIGHBOURS = 4  # each photo is compared with this many, so the work grows with their number
_ONE_SITTING = 8  # distinct photos lie up to this many times closer than a measured `tight`


def too_tight(person: PersonPhotos, adviser: Adviser, store: Store) -> Iterator[Finding]:
    """Each set of copies, with the advice to keep the best of them."""
    for rows in _copies(person, store) if len(person.identities[0]) > 1 else ():
        best = max(rows, key=lambda row: (not person.faults(row), -row))
        message = (
            f"{person.name}: {listed(person.at(rows))} are near-copies of one picture, "
            "which count as many but show one look."
        )
        step = (
            f"Keep #{person.photos[best].id}, take different photos ({VARIED}) and remove the rest"
        )
        spare = person.at([row for row in rows if row != best])
        yield adviser.remove(Code.TOO_TIGHT, spare, message, step)


def _copies(person: PersonPhotos, store: Store) -> list[list[int]]:
    own, thresholds = person.identities[0], person.thresholds
    if not any(person.photos[row].sample.quality for row in own):  # bare embeddings have no pixels
        limit = 1e-6
        if thresholds:
            limit = thresholds.limits.tight / (1 if thresholds.is_fixed else _ONE_SITTING)
        return [own] if mean_between(person.distances, own) < limit else []

    @lru_cache(maxsize=64)
    def detail_of(row: int) -> Floats | None:
        found = store.photos(id=person.photos[row].id, crops=True)
        return detail(crop) if found and (crop := found[0].sample.crop) else None

    alike = {}
    for pair in _close_pairs(person):
        first, second = map(detail_of, pair)
        if first is not None and second is not None:
            alike[pair] = correlation(first, second)
    copies: list[list[int]] = []
    for level, least in _EVIDENCE:
        for group in _linked([pair for pair in alike if alike[pair] >= level]):
            if len(group) >= min(least, len(own)) and not any(group[0] in c for c in copies):
                copies.append(group)
    return copies


def _close_pairs(person: PersonPhotos) -> list[tuple[int, int]]:
    """Each photo with its nearest earlier ones, which links any number of copies together."""
    own = np.array(person.identities[0])
    limit = person.thresholds.limits.tight if person.thresholds else np.inf
    return [
        (int(earlier), int(row))
        for place, row in enumerate(own)
        for earlier in own[person.distances[row, own[:place]].argsort()[:_NEIGHBOURS]]
        if person.distances[row, earlier] < limit
    ]


def _linked(pairs: list[tuple[int, int]]) -> list[list[int]]:
    """The sets of rows that the pairs connect."""
    if not pairs:
        return []
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows, ends = np.unique(pairs, return_inverse=True)
    links = coo_array((np.ones(len(pairs)), tuple(ends.reshape(-1, 2).T)), (len(rows), len(rows)))
    count, labels = connected_components(links, directed=False)
    return [rows[labels == each].tolist() for each in range(count)]
