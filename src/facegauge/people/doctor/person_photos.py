"""One person's photos, sorted by whose face they show."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from facegauge.arrays import Floats
from facegauge.matching.matcher import Matcher
from facegauge.matching.space import EmbeddingSpace
from facegauge.people.doctor.thresholds import DoctorThresholds, embeddings_of
from facegauge.people.records import StoredPhoto

POOR_ALLOWANCE = 1.25  # a blurred, dark or small face may stray this many times as far
_MOST_PHOTOS = 2000  # in one case, which compares each with every other


@dataclass(frozen=True, eq=False)
class PersonPhotos:
    """Rows are places in `photos`. Without a profile, all are taken to show one face."""

    photos: list[StoredPhoto]
    thresholds: DoctorThresholds | None
    matcher: Matcher | None

    @classmethod
    def deal(
        cls,
        photos: list[StoredPhoto],
        thresholds: DoctorThresholds | None,
        matcher: Matcher | None,
    ) -> Iterator[Self]:
        """One case; or for very many photos several, dealt like cards so that all are alike."""
        hands = 1 + max(0, len(photos) - 1) // _MOST_PHOTOS
        return (cls(photos[hand::hands], thresholds, matcher) for hand in range(hands))

    @property
    def name(self) -> str:
        return self.photos[0].name

    @cached_property
    def distances(self) -> Floats:
        space = self.thresholds.space if self.thresholds else EmbeddingSpace()
        points = space.points(embeddings_of(self.photos))
        return space.distances(points, points)

    @cached_property
    def faces(self) -> list[list[int]]:
        """The rows of each different face, the likeliest owner first.

        That is the face with most photos; in a tie, one that is not enrolled under another name,
        and then the one enrolled first.
        """
        rows = list(range(len(self.photos)))
        if not self.thresholds or len(rows) < 2 or self.distances.max() <= self.thresholds.stranger:
            return [rows]
        from scipy.cluster.hierarchy import fcluster, linkage

        poor = np.array([bool(self.faults(row)) for row in rows])
        allowed = np.where(poor[:, None] | poor, POOR_ALLOWANCE, 1) * self.thresholds.stranger
        tree = linkage((self.distances / allowed)[np.triu_indices(len(rows), 1)], "average")
        labels = fcluster(tree, 1, "distance")
        faces = [np.flatnonzero(labels == each).tolist() for each in np.unique(labels)]
        return sorted(faces, key=lambda face: (-len(face), bool(self.known_as(face)), face[0]))

    @property
    def has_owner(self) -> bool:
        """False for a mix in which three or more faces have an equal claim to the name."""
        return len(self.faces) < 3 or len(self.faces[0]) > len(self.faces[2])

    @property
    def own(self) -> list[StoredPhoto]:
        return self.at(self.faces[0])

    def at(self, rows: list[int]) -> list[StoredPhoto]:
        return [self.photos[row] for row in rows]

    def faults(self, row: int) -> dict[str, str]:
        quality = self.photos[row].sample.quality
        return quality.faults if quality else {}

    def known_as(self, rows: list[int]) -> str | None:
        """The other enrolled person whom these photos show, if any."""
        if not (self.matcher and self.matcher.people and self.thresholds):
            return None
        template = self.thresholds.template(self.at(rows))
        distances = self.thresholds.space.distances(template, self.matcher.index.templates)
        near = np.flatnonzero(distances <= self.matcher.threshold)
        names = (self.matcher.index.names[row] for row in near[distances[near].argsort()])
        return next((name for name in names if name != self.name), None)
