"""YuNet: boxes that may be faces."""

import cmath
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facegauge.arrays import Pixels
from facegauge.models.runtime import Input, Network
from facegauge.vision.face import Box
from facegauge.vision.geometry import Similarity, Square

_STRIDES = (8, 16, 32)
_LEAST_SCORE = 0.5
_SAME_FACE_OVERLAP = 0.3


class Detection(NamedTuple):
    """A box that may be a face. Places are complex numbers, x + yj, so turning is multiplying."""

    score: float
    centre: complex
    width: float
    height: float
    marks: tuple[complex, ...]  # the two eyes, the nose and the two mouth corners

    @property
    def side(self) -> float:
        return max(self.width, self.height)

    @property
    def roll(self) -> float:
        """Taken from the eyes down to the mouth, which holds in profile, unlike the eye line."""
        left_eye, right_eye, _, left_corner, right_corner = self.marks
        return cmath.phase((left_corner + right_corner - left_eye - right_eye) / 1j)

    def box(self, size: tuple[int, int]) -> Box:
        """In whole pixels, within a photo of this size."""
        half = complex(self.width, self.height) / 2
        return Box._make(
            round(min(max(value, 0), limit))
            for corner in (self.centre - half, self.centre + half)
            for value, limit in zip((corner.real, corner.imag), size, strict=True)
        )

    def square(self, margin: float) -> Square:
        """The square around the box, `margin` times its size and turned with the face."""
        return Square(self.centre, self.side * margin, self.roll)

    def moved(self, by: Similarity) -> "Detection":
        """The same detection in other coordinates."""
        zoom = abs(by.turn)
        sideways = abs(by.turn.imag) > abs(by.turn.real)
        width, height = (self.height, self.width) if sideways else (self.width, self.height)
        marks = tuple(map(by, self.marks))
        return Detection(self.score, by(self.centre), width * zoom, height * zoom, marks)


class Detector:
    """Sees roughly upright faces of about 10 to 300 pixels."""

    def __init__(self, path: Path, *, cores: int) -> None:
        heads = [[f"{head}_{s}" for head in ("cls", "obj", "bbox", "kps")] for s in _STRIDES]

        # A few fixed shapes, since a network of free shape spends 2 ms on every change of it.
        @cache
        def network(width: int, height: int) -> Network:
            expects = Input(size=width, height=height, channels="BGR")
            return Network(path, expects, cores=cores, joined=heads)

        self._network = network

    def __call__(self, pixels: Pixels) -> list[Detection]:
        """Returns detections in the coordinates of `pixels`, best first."""
        height, width = (_padded(side) for side in pixels.shape[:2])
        padded = np.zeros((height, width, 3), np.uint8)
        padded[: pixels.shape[0], : pixels.shape[1]] = pixels
        [anchors] = self._network(width, height)(padded)
        sigmoids = 0.5 + 0.5 * np.tanh(anchors[:, :2] / 2)
        squared_scores = sigmoids[:, 0] * sigmoids[:, 1]
        hits = np.flatnonzero(squared_scores >= _LEAST_SCORE**2)
        found = []
        for anchor, squared, (dx, dy, w, h), offsets in zip(
            hits.tolist(),
            squared_scores[hits].tolist(),
            anchors[hits, 2:6].tolist(),
            anchors[hits, 6:].view(np.complex64).tolist(),
            strict=True,
        ):
            stride, cell = _cell(anchor, width, height)
            centre = (cell + complex(dx, dy)) * stride
            size = (math.exp(w) * stride, math.exp(h) * stride)
            marks = tuple([(cell + offset) * stride for offset in offsets])
            found.append(Detection(math.sqrt(squared), centre, *size, marks))
        boxes_found = [
            (d.centre.real - d.width / 2, d.centre.imag - d.height / 2, d.width, d.height)
            for d in found
        ]
        kept = cv2.dnn.NMSBoxes(boxes_found, [d.score for d in found], 0.0, _SAME_FACE_OVERLAP)
        return [found[index] for index in kept]


def _padded(side: int) -> int:
    """The input side that holds this one: 128, 192, 256, 384, 512 and so on."""
    return max(128, side + -side % (64 if side <= 256 else 128))


def _cell(anchor: int, width: int, height: int) -> tuple[int, complex]:
    """The stride and grid cell of an anchor; the grids follow one another, finest first."""
    for stride in _STRIDES:
        cells = (width // stride) * (height // stride)
        if anchor < cells:
            break
        anchor -= cells
    row, column = divmod(anchor, width // stride)
    return stride, complex(column, row)
