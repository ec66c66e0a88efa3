"""The distances that the doctor judges by, all taken from the profile."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from facegauge.arrays import Floats
from facegauge.matching.gauge import GREEN_FROM
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import EnrolmentLimits, FixedBands, Profile
from facegauge.matching.space import EmbeddingSpace
from facegauge.people.enrolment import plainly_other
from facegauge.people.records import StoredPhoto


@dataclass(frozen=True, slots=True)
class DoctorThresholds:
    """A profile's limits, and the space in which they hold."""

    space: EmbeddingSpace
    limits: EnrolmentLimits
    stranger: float  # beyond this, a photo is plainly of someone else
    published: bool  # whether the limits are someone's fixed constants

    @classmethod
    def of(cls, profile: Profile) -> Self:
        stranger = plainly_other(profile)
        limits = profile.limits or _from_gauge(profile)
        return cls(profile.space, limits, stranger, isinstance(profile.bands, FixedBands))

    def template(self, photos: Sequence[StoredPhoto]) -> Floats:
        return self.space.template(embeddings_of(photos))


def embeddings_of(photos: Sequence[StoredPhoto]) -> Floats:
    return np.array([photo.sample.embedding for photo in photos])


def mean_between(distances: Floats, rows: Sequence[int]) -> float:
    """The mean distance between two or more photos."""
    return float(distances[np.ix_(rows, rows)].sum()) / (len(rows) * (len(rows) - 1))


def _from_gauge(profile: Profile) -> EnrolmentLimits:
    """Healthy is well short of red for one's own template, and unnamed for anyone else's."""
    gauge = Matcher(profile=profile).gauge
    green = gauge.distance_at(GREEN_FROM)
    own = (green + gauge.threshold) / 2
    return EnrolmentLimits(
        own=own,
        others=gauge.threshold,
        gap=gauge.threshold - own,
        tight=green / 3,
        loose=gauge.threshold,
    )
