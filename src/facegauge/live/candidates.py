"""What may be a face in a frame, and how to find it again in the next."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from facegauge.arrays import Floats
from facegauge.live.motion import Scene, cheapest_pixels
from facegauge.live.settings import TrackerSettings
from facegauge.vision import Box, DetectedFace, Photo
from facegauge.vision.detector import Detection
from facegauge.vision.geometry import Similarity

_PATCH_SIDE = 32  # pixels
_PATCH_SLACK = 3  # pixels by which a patch may shift; absorbs the detector's jitter


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """What may be a face, in one frame."""

    detection: Detection
    box: Box
    patch: Floats  # a small grey picture of it, with the lighting filtered out
    face: DetectedFace | None = None  # set if a full search has confirmed it

    @classmethod
    def of(
        cls, photo: Photo, detection: Detection, face: DetectedFace | None = None
    ) -> "Candidate":
        return cls(detection, detection.box(photo.size), _patch_of(photo, detection), face)

    def is_sure(self, settings: TrackerSettings) -> bool:
        """Whether it is clear enough to start a track."""
        return self.face is not None or self.detection.score >= settings.sure_score

    def correlation(self, earlier: "Candidate") -> float:
        """How alike the two patches are, up to 1."""
        return 1.0 if self.patch is earlier.patch else _correlate(self.patch, earlier.patch)[0]

    def correlation_in(self, photo: Photo) -> float:
        """How alike the same place is in a later frame, wherever the detector puts its box."""
        return _correlate(_patch_of(photo, self.detection), self.patch)[0]

    def followed_to(self, photo: Photo, min_correlation: float) -> "Candidate | None":
        """The same face in a later frame, found by its patch; None if it has changed."""
        correlation, shift = _correlate(_patch_of(photo, self.detection), self.patch)
        if correlation < min_correlation:
            return None
        moved = self.detection.moved(Similarity(1, shift / _to_patch(self.detection).turn))
        return Candidate(moved, moved.box(photo.size), self.patch)

    def offset(self, other: "Candidate") -> float:
        """How far apart they are in place and size; under 1, one may have moved to the other."""
        here, there = self.detection, other.detection
        moved = abs(here.centre - there.centre) / max(here.side, there.side)
        return max(moved / 0.6, abs(math.log2(here.side / there.side)))

    def may_hide(self, other: "Candidate") -> bool:
        """Whether the other is within reach of this one's head and shoulders."""
        return abs(self.detection.centre - other.detection.centre) < 1.3 * self.detection.side

    def overlaps(self, other: "Candidate") -> bool:
        """Whether it covers more than a tenth of the other's box."""
        a, b = self.box, other.box
        across, down = min(a.x1, b.x1) - max(a.x0, b.x0), min(a.y1, b.y1) - max(a.y0, b.y0)
        return across > 0 and across * down > 0.1 * b.area


def is_dark(photo: Photo) -> bool:
    """Whether nothing at all is lit, as in a camera's first frames."""
    return Scene.of(photo).is_dark


def _to_patch(detection: Detection) -> Similarity:
    return detection.square(0.9).to_patch(_PATCH_SIDE)


def _patch_of(photo: Photo, detection: Detection) -> Floats:
    # Cut out first, so that following a face never converts or scales a whole frame.
    pixels, reach = cheapest_pixels(photo)[0], 0.7 * detection.side
    rows, columns = (
        slice(min(max(0, int(middle - reach)), limit - 1), max(1, int(middle + reach)))
        for middle, limit in zip(
            (detection.centre.imag, detection.centre.real), pixels.shape[:2], strict=True
        )
    )
    to_patch = Similarity(1, complex(columns.start, rows.start)).then(_to_patch(detection))
    patch = Photo.from_array(pixels[rows, columns], order="RGB").warp(to_patch, _PATCH_SIDE)
    grey = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return np.asarray(grey - cv2.GaussianBlur(grey, (0, 0), 3), np.float32)


def _correlate(patch: Floats, earlier: Floats) -> tuple[float, complex]:
    """Their best correlation, and the shift at which it is reached."""
    inner = earlier[_PATCH_SLACK:-_PATCH_SLACK, _PATCH_SLACK:-_PATCH_SLACK]
    _, best, _, place = cv2.minMaxLoc(cv2.matchTemplate(patch, inner, cv2.TM_CCOEFF_NORMED))
    return best, complex(*place) - complex(_PATCH_SLACK, _PATCH_SLACK)
