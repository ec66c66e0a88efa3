"""A face in a photo, and which of several the photo is of."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeVar

from facegauge.arrays import Floats
from facegauge.errors import PhotoError
from facegauge.vision.geometry import Similarity
from facegauge.vision.photo import Photo
from facegauge.vision.quality import Quality

FRAME_SIDE = 112
# Where the eyes, nose and mouth corners belong in the standard frame (ArcFace's template).
_FRAME_MARKS = (
    38.2946 + 51.6963j,
    73.5318 + 51.5014j,
    56.0252 + 71.7366j,
    41.5493 + 92.3655j,
    70.7299 + 92.2041j,
)
NO_FACE = "no face found; use a photo that shows the whole face"


class Box(NamedTuple):
    """Where a face is, in pixels of the upright photo at full size.

    Attributes:
        x0, y0: The top left corner.
        x1, y1: The bottom right corner.
    """

    x0: int
    y0: int
    x1: int
    y1: int

    @property
    def area(self) -> int:
        return (self.x1 - self.x0) * (self.y1 - self.y0)

    @property
    def side(self) -> int:
        return max(self.x1 - self.x0, self.y1 - self.y0)

    @property
    def centre(self) -> complex:
        return complex(self.x0 + self.x1, self.y0 + self.y1) / 2

    def holds(self, place: complex) -> bool:
        return self.x0 <= place.real <= self.x1 and self.y0 <= place.imag <= self.y1


@dataclass(frozen=True, slots=True, eq=False)
class DetectedFace:
    """Where a face is and how it lies, before anyone asks whose it is."""

    box: Box
    score: float  # the detector's, 0 to 1
    photo_size: tuple[int, int]
    marks: tuple[complex, ...] = field(repr=False)  # eyes, nose, mouth corners, as x + yj
    mesh: Floats = field(repr=False)  # (468, 3) in photo pixels
    mesh_fits: bool  # false in a side view or behind a mask, where the mesh means little

    @property
    def to_frame(self) -> Similarity:
        """From the photo to the standard frame, where every face has one size and place."""
        return _to_frame(self.marks)

    @property
    def turn(self) -> float:
        """0 facing the camera, ±0.45 at three quarters or more; positive to the picture's right."""
        left_eye, right_eye, nose, left_corner, right_corner = map(self.to_frame, self.marks)
        middle = (left_eye + right_eye + left_corner + right_corner) / 4
        return (nose - middle).real / (_FRAME_MARKS[1] - _FRAME_MARKS[0]).real

    @property
    def is_side_view(self) -> bool:
        """Whether it is seen from the side."""
        return is_side_view(self.marks)

    @property
    def prominence(self) -> float:
        """Its area, counted for less the further it lies from the photo's centre."""
        middle = complex(*self.photo_size) / 2
        off_centre = abs(self.box.centre - middle) / abs(middle)
        return self.box.area * math.exp(-3 * off_centre**2)

    def quality_in(self, photo: Photo) -> Quality:
        """How well the photo in which it was found shows it."""
        frame = photo.warp(self.to_frame, FRAME_SIDE)
        return Quality.measure(frame, self.box.side, self.turn)


@dataclass(frozen=True, slots=True, eq=False)
class Face(DetectedFace):
    """A detected face with its embedding. It also has a `box` and the detector's `score`.

    Attributes:
        embedding: The model's description of the face, scaled to length 1.
        magnitude: The embedding's length before that scaling. It is less for a face that is hard to
            see.
        quality: How well the photo shows the face.
    """

    embedding: Floats = field(repr=False)
    magnitude: float
    quality: Quality


def is_side_view(marks: tuple[complex, ...]) -> bool:
    """Whether the eyes all but coincide, as they do from the side."""
    left_eye, right_eye, _, left_corner, right_corner = marks
    length = abs(left_corner + right_corner - left_eye - right_eye) / 2
    return abs(right_eye - left_eye) < 0.55 * length


@lru_cache(maxsize=16)  # a face is asked for this several times in a row
def _to_frame(marks: tuple[complex, ...]) -> Similarity:
    return Similarity.fit(marks, _FRAME_MARKS)


AnyFace = TypeVar("AnyFace", bound=DetectedFace)


def dominant(faces: Sequence[AnyFace], *, clearly: bool = True) -> AnyFace:
    """The face that a photo is of. Raises PhotoError if there is none, or it is a toss-up.

    `clearly` demands a face that is both larger and more prominent than the rest, as storing
    it under a name does; without it, a fair lead in prominence is enough.
    """
    if not faces:
        raise PhotoError(NO_FACE)
    first, *others = sorted(faces, key=lambda face: -face.prominence)
    for other in others:
        lead, larger = first.prominence / other.prominence, first.box.area / other.box.area
        if not (lead >= 2 and larger >= 1.4 if clearly else lead >= 1.2):
            raise PhotoError("two faces of similar size; crop to one")
    return first
