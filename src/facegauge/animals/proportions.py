"""Six proportions, defined once for people and animals on the nine points that both have."""

from dataclasses import dataclass

import numpy as np

from facegauge.arrays import Floats

# Left and right are the picture's. Each name has its point in MediaPipe's mesh.
POINTS = {
    "eye_left_outer": 33,
    "eye_left_inner": 133,
    "eye_right_inner": 362,
    "eye_right_outer": 263,
    "nose": 1,
    "mouth_left": 61,
    "mouth_right": 291,
    "lip_upper": 0,
    "lip_lower": 17,
}
IN_MESH = list(POINTS.values())


@dataclass(frozen=True, slots=True)
class Trait:
    """One proportion, and the words for having much or little of it."""

    name: str
    weight: float  # in a newly built cast
    more: str
    less: str

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")


TRAITS = (
    Trait("face_length", 1.2, "a longer face", "a shorter face"),
    Trait("eye_spacing", 1.2, "eyes wider apart", "eyes closer together"),
    Trait("eye_tilt", 1.2, "eyes more upturned", "eyes more downturned"),
    Trait("mouth_width", 0.4, "a wider mouth", "a narrower mouth"),
    Trait("nose_length", 1.0, "a longer nose", "a shorter nose"),
    Trait("nose_to_lip", 1.0, "more room between nose and lip", "less room between nose and lip"),
)
TRAIT_NAMES = tuple(trait.name for trait in TRAITS)


def level(points: Floats) -> tuple[Floats, Floats]:
    """The x and y of points (..., 9, 2), from between the eyes, with the eye line level.

    The unit is the eye span, outer corner to outer corner, and y runs down the face.
    """
    places = points[..., 0].astype(float) + 1j * points[..., 1]
    left = places[..., 0:2].mean(axis=-1, keepdims=True)
    right = places[..., 2:4].mean(axis=-1, keepdims=True)
    places = (places - (left + right) / 2) / (right - left)
    places /= abs(places[..., 3:4] - places[..., 0:1])
    return places.real, places.imag


def measure(points: Floats) -> Floats:
    """The proportions (..., 6) of points (..., 9, 2): eye tilt in degrees, the rest in spans."""
    x, y = (np.moveaxis(each, -1, 0) for each in level(points))
    eye_rise, eye_run = y[1] - y[0] + y[2] - y[3], x[1] - x[0] + x[3] - x[2]
    face_length = y[5:].mean(axis=0)
    eye_spacing = x[2] - x[1]
    eye_tilt = np.degrees(np.arctan2(eye_rise, eye_run))
    mouth_width = x[6] - x[5]
    nose_length = y[4]
    nose_to_lip = y[7] - y[4]
    return np.stack(
        [face_length, eye_spacing, eye_tilt, mouth_width, nose_length, nose_to_lip], axis=-1
    )
