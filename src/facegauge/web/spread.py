"""Where a gallery's own photos lie on its gauge."""

from dataclasses import dataclass

import numpy as np

from facegauge.matching.gauge import GREEN_FROM
from facegauge.matching.matcher import Matcher
from facegauge.people.gallery import Gallery
from facegauge.people.identify import probe_of
from facegauge.people.records import StoredPhoto

MOST_PEOPLE, MOST_PHOTOS = 40, 40  # as many as one chart can show
MOST_CHECKED = 5000  # people; each is compared with everyone, so the work grows as the square


@dataclass(frozen=True, slots=True)
class PersonSpread:
    """One distance per photo; a list is empty if there is nothing to compare with."""

    name: str
    own: list[float]  # to the template of the person's other photos
    others: list[float]  # to the nearest other person


@dataclass(frozen=True, slots=True)
class Spread:
    """How the gallery's photos fare, and the distances at which the bands change."""

    threshold: float
    green: float
    people: list[PersonSpread]  # for a chart: first those with a photo that is missed or confused
    checked: int  # people that the counts cover; everyone, up to MOST_CHECKED
    single: int  # of those, people with one photo, which has no other to be compared with
    missed: int  # photos that are too far from their own person
    confused: int  # photos that are close enough to someone else


def spread_of(gallery: Gallery) -> Spread:
    with gallery.transaction():
        matcher = gallery.matcher()
        rows = range(matcher.people)[-MOST_CHECKED:]
        photos = [gallery.photos(matcher.index.names[row]) for row in rows]
    people = [_person(matcher, row, own) for row, own in zip(rows, photos, strict=True)]
    threshold = matcher.threshold

    def missed(person: PersonSpread) -> int:
        return sum(distance > threshold for distance in person.own)

    def confused(person: PersonSpread) -> int:
        return sum(distance <= threshold for distance in person.others)

    charted = sorted(people, key=lambda each: not (missed(each) or confused(each)))[:MOST_PEOPLE]
    return Spread(
        threshold=threshold,
        green=matcher.gauge.distance_at(GREEN_FROM),
        people=[_thinned(person) for person in charted],
        checked=len(people),
        single=sum(not person.own for person in people),
        missed=sum(map(missed, people)),
        confused=sum(map(confused, people)),
    )


def _thinned(person: PersonSpread) -> PersonSpread:
    """Only the photos that come nearest to being missed or confused."""
    own, others = sorted(person.own)[-MOST_PHOTOS:], sorted(person.others)[:MOST_PHOTOS]
    return PersonSpread(person.name, own, others)


def _person(matcher: Matcher, row: int, photos: list[StoredPhoto]) -> PersonSpread:
    space = matcher.space
    embeddings = np.stack([photo.sample.embedding for photo in photos])
    poorness = np.array([probe_of(photo.sample).poorness for photo in photos])
    probes, own, others = space.points(embeddings, poorness), [], []
    if len(photos) > 1:
        # A photo is left out of its own template, which it would otherwise flatter.
        rest = space.points(*((x.sum(axis=0) - x) / (len(x) - 1) for x in (embeddings, poorness)))
        own = [space.distances(a[None], b[None]).item() for a, b in zip(probes, rest, strict=True)]
    if matcher.people > 1:
        distances = matcher.compare_with_everyone(probes).distances
        distances[:, row] = np.inf
        others = distances.min(axis=1).tolist()
    return PersonSpread(matcher.index.names[row], own, others)
