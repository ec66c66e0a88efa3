"""One person's enrolled photos, sorted by whose face they show."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from facegauge.arrays import Floats
from facegauge.matching.matcher import Comparisons, Matcher
from facegauge.matching.space import EmbeddingSpace
from facegauge.people.crowd import Crowd
from facegauge.people.doctor.thresholds import DoctorThresholds, embeddings_of
from facegauge.people.examining import ExaminedFile
from facegauge.people.records import StoredPhoto

_MOST_PHOTOS = 2000  # in one part, in which each photo is compared with every other


@dataclass(frozen=True, eq=False)
class PersonPhotos:
    """The photos under one name. A "row" is a place in `photos`.

    Without a profile there are no thresholds, and all the photos are taken to show one person.
    """

    photos: list[StoredPhoto]
    thresholds: DoctorThresholds | None
    matcher: Matcher | None  # of the whole gallery

    @classmethod
    def in_parts(
        cls, photos: list[StoredPhoto], thresholds: DoctorThresholds | None, matcher: Matcher | None
    ) -> Iterator[Self]:
        """Usually one part. Very many photos are split into parts that take turns."""
        parts = 1 + max(0, len(photos) - 1) // _MOST_PHOTOS
        return (cls(photos[part::parts], thresholds, matcher) for part in range(parts))

    @property
    def name(self) -> str:
        return self.photos[0].name

    @property
    def own(self) -> list[StoredPhoto]:
        """The photos that show the person whose name they are under."""
        return self.at(self.identities[0])

    @cached_property
    def comparisons(self) -> Comparisons:
        """Each photo against each other one."""
        if self.thresholds:
            points = self.thresholds.points([photo.sample for photo in self.photos])
            return self.thresholds.matcher.compare(points, points)
        space = EmbeddingSpace()
        distances = space.distances(*[space.points(embeddings_of(self.photos))] * 2)
        return Comparisons(distances, np.zeros_like(distances))

    @property
    def distances(self) -> Floats:
        return self.comparisons.distances

    @cached_property
    def identities(self) -> list[list[int]]:
        """The rows of each different person in the photos, the likeliest owner of the name first.

        Two photos show different people only if the matcher rules one out. The owner has most good
        photos, since poor ones never outvote those. In a tie it is someone who is not enrolled
        under another name, and then whoever was enrolled first.
        """
        rows = list(range(len(self.photos)))
        if not self.thresholds or self.distances.max() <= self.thresholds.matcher.threshold:
            return [rows]
        files = [ExaminedFile.of(None, photo.sample) for photo in self.photos]
        crowd, found = Crowd(files, self.thresholds.matcher), []
        free = sorted(crowd.groups, key=lambda group: not group.has_good)
        while free:
            person = crowd.around(free[0], free, lenient=True)
            found.append(sorted(person.faces))
            free = [group for group in free if group not in person.groups]
        return sorted(
            found, key=lambda own: (-len(self.good(own)), -len(own), bool(self.known_as(own)), own)
        )

    @property
    def has_clear_owner(self) -> bool:
        """False if three or more people have an equal claim to the name."""
        return len(self.identities) < 3 or len(self.identities[0]) > len(self.identities[2])

    def at(self, rows: list[int]) -> list[StoredPhoto]:
        return [self.photos[row] for row in rows]

    def faults(self, row: int) -> dict[str, str]:
        quality = self.photos[row].sample.quality
        return quality.faults if quality else {}

    def good(self, rows: list[int]) -> list[int]:
        """Those of the rows that are good pictures."""
        thresholds, photos = self.thresholds, self.photos
        sound = (row for row in rows if not self.faults(row))
        return [row for row in sound if not (thresholds and thresholds.is_poor(photos[row].sample))]

    def known_as(self, rows: list[int]) -> str | None:
        """The other enrolled person whom these photos show, if any."""
        if not (self.matcher and self.matcher.people and self.thresholds):
            return None
        template = self.thresholds.template(self.at(rows))
        distances = self.matcher.compare_with_everyone(template).distances
        near = np.flatnonzero(distances <= self.matcher.threshold)
        names = (self.matcher.index.names[row] for row in near[distances[near].argsort()])
        return next((name for name in names if name != self.name), None)
