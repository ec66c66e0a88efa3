"""Where a gallery's own photos lie on its gauge."""

from dataclasses import dataclass

import numpy as np

from facegauge.matching.gauge import GREEN_FROM
from facegauge.matching.matcher import Matcher
from facegauge.people.gallery import Gallery
from facegauge.people.store import StoredPhoto

MOST_PEOPLE, MOST_PHOTOS = 40, 40  # as many as one chart can show


@dataclass(frozen=True, slots=True)
class PersonSpread:
    """One distance per photo; a list is empty if there is nothing to compare with."""

    name: str
    own: list[float]  # to the template of the person's other photos
    others: list[float]  # to the nearest other person


@dataclass(frozen=True, slots=True)
class Spread:
    """The people enrolled last, and the distances at which the bands change."""

    threshold: float
    green: float
    people: list[PersonSpread]


def spread_of(gallery: Gallery) -> Spread:
    with gallery.store.transaction():
        matcher = gallery.matcher()
        rows = range(matcher.people)[-MOST_PEOPLE:]
        photos = [gallery.photos(matcher.index.names[row]) for row in rows]
    people = [_person(matcher, row, own) for row, own in zip(rows, photos, strict=True)]
    gauge = matcher.gauge
    return Spread(gauge.threshold, gauge.distance_at(GREEN_FROM), people)


def _person(matcher: Matcher, row: int, photos: list[StoredPhoto]) -> PersonSpread:
    space = matcher.space
    embeddings = np.stack([photo.sample.embedding for photo in photos])
    shown = embeddings[-MOST_PHOTOS:]
    probes, own, others = space.points(shown), [], []
    if len(photos) > 1:
        # A photo is left out of its own template, which it would otherwise flatter.
        rest = space.points((embeddings.sum(axis=0) - shown) / (len(photos) - 1))
        own = space.distances(probes, rest).diagonal().tolist()
    if matcher.people > 1:
        distances = space.distances(probes, matcher.index.templates)
        distances[:, row] = np.inf
        others = distances.min(axis=1).tolist()
    return PersonSpread(matcher.index.names[row], own, others)
