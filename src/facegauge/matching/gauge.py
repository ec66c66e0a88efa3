"""The gauge: a distance as a confidence from 0 to 1, and a colour."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

YELLOW_FROM, GREEN_FROM = 0.33, 0.67


class Band(StrEnum):
    """The colour of a confidence."""

    RED = "red"
    YELLOW = "yellow"
    GREEN = "green"

    @classmethod
    def of(cls, confidence: float) -> "Band":
        if confidence < YELLOW_FROM:
            return cls.RED
        return cls.YELLOW if confidence < GREEN_FROM else cls.GREEN


@dataclass(frozen=True, slots=True)
class Gauge:
    """Turns a distance into a confidence from 0 to 1."""

    threshold: float  # at or below this distance a face is named
    distances: tuple[float, ...]  # rising; the gauge is straight between them and flat beyond
    confidences: tuple[float, ...]  # at those distances, falling from 1 to 0

    def confidence(self, distance: float) -> float:
        confidence = float(np.interp(distance, self.distances, self.confidences))
        match = distance <= self.threshold
        if YELLOW_FROM in self.confidences:
            # Rounding must never show an unknown face as yellow, or a named one as red.
            below = math.nextafter(YELLOW_FROM, 0)
            confidence = max(confidence, YELLOW_FROM) if match else min(confidence, below)
        return confidence

    def distance_at(self, confidence: float) -> float:
        """Where the gauge shows this confidence; for drawing its bands."""
        return float(np.interp(confidence, self.confidences[::-1], self.distances[::-1]))
