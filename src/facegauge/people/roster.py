"""Everyone's template at one moment, ready to search."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facegauge.arrays import Floats, Ints
from facegauge.calibration.gauge import Band
from facegauge.calibration.profile import Profile
from facegauge.calibration.scale import Scale, Strangers
from facegauge.calibration.space import Space
from facegauge.errors import UsageError
from facegauge.people.results import IdentifiedFace, Match
from facegauge.people.store import EMBEDDING, Mean
from facegauge.vision import Face

_NOBODY = Match(None, None, None, 0.0, Band.RED, 0.0)


@dataclass(frozen=True, eq=False)
class Roster:
    """Never changes, so any thread may search it."""

    profile: Profile
    strangers: Strangers
    ids: Ints  # rising
    names: list[str]
    photos: list[int]
    templates: Floats  # (people, dimensions)

    @classmethod
    def empty(cls, profile: Profile, strangers: Strangers) -> "Roster":
        return cls(profile, strangers, np.empty(0, int), [], [], np.empty((0, 0), np.float32))

    def updated(self, changed: list[Mean]) -> "Roster":
        """A roster with these people altered or added; new ones have the highest ids."""
        if not changed:
            return self
        ids = np.array([each.id for each in changed])
        rows = np.searchsorted(self.ids, ids)
        altered = int((rows < len(self)).sum())
        means = np.frombuffer(b"".join(each.mean for each in changed), EMBEDDING)
        points = self.space.points(means.reshape(len(changed), -1))
        templates = np.concatenate([self.templates.reshape(-1, points.shape[1]), points[altered:]])
        templates[rows[:altered]] = points[:altered]
        names = self.names + [each.name for each in changed[altered:]]
        photos = self.photos + [each.photos for each in changed[altered:]]
        for row, each in zip(rows[:altered], changed, strict=False):
            names[row], photos[row] = each.name, each.photos
        all_ids = np.concatenate([self.ids, ids[altered:]])
        return Roster(self.profile, self.strangers, all_ids, names, photos, templates)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def space(self) -> Space:
        return self.profile.space

    @cached_property
    def scale(self) -> Scale:
        spacing = self.space.spacing(self.templates)
        return Scale(
            profile=self.profile, people=len(self), spacing=spacing, strangers=self.strangers
        )

    def distances(self, embedding: Floats) -> Floats:
        """From one embedding to each person, in the order of `names`."""
        if not self.names:
            return np.empty(0, np.float32)
        if np.shape(embedding) != self.templates.shape[1:]:
            expected = self.templates.shape[1]
            raise UsageError(
                f"expected an embedding of {expected} values, got {np.shape(embedding)}"
            )
        probe = self.space.points(self.space.prepare(embedding))
        return self.space.distances(probe, self.templates)

    def identify(self, faces: list[Face]) -> list[IdentifiedFace]:
        """Who each face is, and where."""
        return [IdentifiedFace.of(self.match(face.embedding), face.box) for face in faces]

    def match(self, embedding: Floats) -> Match:
        """Who this is, if anyone."""
        return self.match_distances(self.distances(embedding))

    def match_distances(self, distances: Floats) -> Match:
        """The same, from the distance to each person."""
        if not self.names:
            return _NOBODY
        row = int(distances.argmin())
        nearest, distance = self.names[row], float(distances[row])
        reading = self.scale.read(distance, photos=self.photos[row])
        name = nearest if reading.match else None
        return Match(name, nearest, distance, reading.confidence, reading.band, reading.probability)
