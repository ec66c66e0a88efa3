"""The distances that the doctor judges by, all taken from the profile."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from facegauge.arrays import Floats
from facegauge.matching.gauge import GREEN_FROM
from facegauge.matching.index import template_of
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import EnrolmentLimits, FixedBands, Profile
from facegauge.matching.space import EmbeddingSpace
from facegauge.people.identify import probe_of
from facegauge.people.records import Sample, StoredPhoto


@dataclass(frozen=True, slots=True)
class DoctorThresholds:
    """A profile's limits for an enrolment, and the matcher that measures against them."""

    matcher: Matcher  # as for a gallery of one
    limits: EnrolmentLimits

    @classmethod
    def of(cls, profile: Profile) -> Self:
        return cls(Matcher(profile=profile), profile.limits or _from_gauge(profile))

    @property
    def space(self) -> EmbeddingSpace:
        return self.matcher.space

    @property
    def is_fixed(self) -> bool:
        """Whether the limits are someone's published constants, and were not measured."""
        return isinstance(self.matcher.profile.bands, FixedBands)

    def points(self, samples: Sequence[Sample]) -> Floats:
        probes = [probe_of(sample) for sample in samples]
        embeddings = self.space.prepare(np.array([each.embedding for each in probes]))
        quality = np.array([(each.poorness, each.magnitude) for each in probes])
        return self.space.points(embeddings, *quality.T)

    def template(self, photos: Sequence[StoredPhoto]) -> Floats:
        return template_of(self.space, [probe_of(photo.sample) for photo in photos])

    def is_poor(self, sample: Sample) -> bool:
        return self.space.is_poor(probe_of(sample).poorness, sample.magnitude)


def embeddings_of(photos: Sequence[StoredPhoto]) -> Floats:
    return np.array([photo.sample.embedding for photo in photos])


def mean_between(distances: Floats, rows: Sequence[int]) -> float:
    """The mean distance between two or more photos."""
    return float(distances[np.ix_(rows, rows)].sum()) / (len(rows) * (len(rows) - 1))


def _from_gauge(profile: Profile) -> EnrolmentLimits:
    """For a profile without limits: one's own photos should be well clear of the red band."""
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
