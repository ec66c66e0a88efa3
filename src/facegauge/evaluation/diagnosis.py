"""The first published method's check on a couple of people, and the fixed bands that it gives."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from facegauge.arrays import Floats, Metric
from facegauge.evaluation.tail import rounded
from facegauge.matching.forecast import gauge_through
from facegauge.matching.profile import EnrolmentLimits, FixedBands, Profile

Health = Literal["healthy", "loose", "tight"]

UNPROVEN = "Unproven:"  # starts the `measured_on` of such bands
_PUBLISHED = "djl"
_LEAST_GAP = 0.25  # as a share of the others' distance; the method asks for 0.15 at about 0.6
_COPIES = 0.05  # of the others' distance: only copies of one photo lie this near to each other
_ADVICE: dict[Health, str] = {
    "healthy": "The true person lies well apart from the others.",
    "loose": "The true person lies nearly as far off as the others. Enrol again, with tighter "
    "crops and photos from the camera in use.",
    "tight": "The distances are too small. Check that the same photo was not used repeatedly, and "
    "that the model gets each face cropped and scaled as it expects.",
}


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """Whether the true person lies well apart from the others.

    Attributes:
        own: The median distance to the true person.
        others: The median distance to other people.
        gap: `others` minus `own`.
        health: "healthy", "loose" (the true person is too far) or "tight" (all are too near).
    """

    own: float
    others: float
    gap: float
    health: Health

    @property
    def advice(self) -> str:
        """What it means, and what to do."""
        return _ADVICE[self.health]

    def __str__(self) -> str:
        return (
            f"{self.health}: the true person lies at {self.own:.3g} and others at "
            f"{self.others:.3g}, a gap of {self.gap:.3g}"
        )


def diagnose(
    own: Floats, others: Floats, metric: Metric, limits: EnrolmentLimits | None
) -> Diagnosis:
    """Judges by a profile's limits, or without any, by the gap's share of the distance."""
    near, far = float(np.median(own)), float(np.median(others))
    if limits:
        apart = near < limits.own and far > limits.others and far - near > limits.gap
    else:
        apart = far - near > _LEAST_GAP * far
        limits = Profile.load(_PUBLISHED).limits if metric == "cosine" else None
    if near < _COPIES * far:
        health: Health = "tight"
    elif apart and np.quantile(own, 0.9) < np.quantile(others, 0.1):
        health = "healthy"
    else:
        health = "tight" if limits and near < limits.own and far <= limits.others else "loose"
    return Diagnosis(rounded(near), rounded(far), rounded(far - near), health)


def unproven_bands(own: Floats, others: Floats) -> FixedBands:
    """Full at a typical true match, with the threshold midway between the two kinds of distance."""
    near, far = float(np.median(own)), float(np.median(others))
    inner = float(np.quantile(own, 0.95)), float(np.quantile(others, 0.05))
    threshold = sum(inner if inner[0] < inner[1] else (near, far)) / 2
    gauge = gauge_through(strong=near, threshold=threshold)
    return FixedBands(
        strong=rounded(gauge.strong), reject=rounded(gauge.reject), threshold=rounded(threshold)
    )
