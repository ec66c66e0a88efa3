"""MediaPipe's face mesh: 468 points on one face."""

import cmath
from pathlib import Path

import cv2
import numpy as np

from facegauge.arrays import Floats, Pixels
from facegauge.models.runtime import Input, Network
from facegauge.vision.detector import Detection
from facegauge.vision.geometry import Square
from facegauge.vision.photo import Photo

MARGIN = 1.5  # the mesh looks at a square this many times the face's size
_SIDE = 192
_SAME_VIEW = 0.04  # of a square's side
MESH_SURE = 15.0  # log-odds. Upside-down faces reach 14, side views about 0, ordinary faces 25.
_FAINT, _CLEAR = 18, 45  # a face's contrast: the standard deviation of its grey levels
_MOST_GAIN = 5
_GRAIN = 2.5  # pixels of the patch


class Mesher:
    """Lays the mesh on a face whose place is roughly known."""

    def __init__(self, path: Path, *, cores: int) -> None:
        expects = Input(size=_SIDE, layout="NHWC", scale=255.0)
        self._network = Network(path, expects, cores=cores)

    def __call__(self, photo: Photo, square: Square) -> tuple[Floats, float]:
        """Returns points (468, 3) in photo pixels, and the log-odds that a face is there."""
        to_patch = square.to_patch(_SIDE)
        patch = photo.warp(to_patch, _SIDE)
        raw, presence = self._network(patch)
        if presence.item() < MESH_SURE and (clearer := _with_more_contrast(patch)) is not None:
            raw, presence = max((raw, presence), self._network(clearer), key=lambda o: o[1].item())
        points = raw.reshape(-1, 3)
        places = points[:, :2].view(np.complex64)
        places -= to_patch.shift
        places /= to_patch.turn
        points[:, 2] /= abs(to_patch.turn)
        return points, presence.item()


def _with_more_contrast(patch: Pixels) -> Pixels | None:
    """A faint face, as at night, made clear and rid of its grain. None if it is not faint."""
    grey = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY)
    face = grey[_SIDE // 4 : -_SIDE // 4, _SIDE // 4 : -_SIDE // 4]
    coarse = cv2.resize(face, (12, 12), interpolation=cv2.INTER_AREA)  # grain is no contrast
    mean, contrast = (each.item() for each in cv2.meanStdDev(coarse))
    if contrast >= _FAINT:
        return None
    gain = _CLEAR / max(contrast, _CLEAR / _MOST_GAIN)
    levels = (128 + gain * (np.arange(256) - mean)).clip(0, 255).astype(np.uint8)
    clearer = cv2.LUT(cv2.GaussianBlur(grey, (0, 0), _GRAIN), levels)
    return np.asarray(cv2.cvtColor(clearer, cv2.COLOR_GRAY2RGB), np.uint8)


def square_for(detection: Detection) -> Square:
    """Where the mesh will frame a detected face: a little lower and tighter than the box."""
    square = detection.square(0.925 * MARGIN)
    return square._replace(
        centre=square.centre + cmath.rect(0.046 * detection.side, square.roll) * 1j
    )


def square_around(mesh: Floats) -> Square:
    """Where to look for this face again: around its own points, with the eyes level."""
    places = mesh[:, :2].view(np.complex64)[:, 0]
    roll = cmath.phase(places[263] - places[33])
    turn = cmath.rect(1, roll)
    level = places / turn
    low = complex(level.real.min(), level.imag.min())
    high = complex(level.real.max(), level.imag.max())
    return Square(turn * (low + high) / 2, MARGIN * max((high - low).real, (high - low).imag), roll)


def is_same_view(one: Square, other: Square) -> bool:
    """Whether the squares differ so little, in place, size and angle, that the mesh would not."""
    shift = abs(one.centre - other.centre)
    edge = abs(cmath.rect(one.side / 2, one.roll) - cmath.rect(other.side / 2, other.roll))
    return max(shift, edge) < _SAME_VIEW * one.side


def marks_of(mesh: Floats) -> tuple[complex, ...]:
    """The eye centres, the nose and the mouth corners, as the detector orders them."""
    picked = mesh[[33, 133, 362, 263, 4, 61, 291], :2].tolist()
    a, b, c, d, *rest = (complex(x, y) for x, y in picked)
    return ((a + b) / 2, (c + d) / 2, *rest)
