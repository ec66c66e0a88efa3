"""YuNet: boxes that may be upright faces, and places where a face may lie any way up.

The places come from a small head of our own, fitted by scripts/fit_rotation_head.py. It spares
the search from scanning every photo at several angles.
"""

import cmath
import json
import math
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facegauge.arrays import Floats, Pixels
from facegauge.models.rewrites import Convolution, Heads
from facegauge.models.runtime import Input, Network
from facegauge.vision.face import Box
from facegauge.vision.geometry import Similarity, Square

ROTATION_HEAD = Path(__file__).parents[1] / "data" / "rotation_head.json"
_LEAST_SCORE = 0.5
_LEAST_FACTOR = -math.log(1 / _LEAST_SCORE**2 - 1)  # as log-odds
_LEAST_HINT = -2.0  # log-odds from the rotation head
_NEIGHBOURS = (1, -1, 1j, -1j, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j)
_SAME_FACE_OVERLAP = 0.3


class DetectorGrid(NamedTuple):
    """One of the three grids of cells that YuNet answers for."""

    stride: int  # a cell's side in pixels
    features: tuple[str, ...]  # the layers that the rotation head reads
    smallest: int  # the heights of the faces that it answers to here
    largest: int


GRIDS = (
    DetectorGrid(8, ("214", "256"), 9, 30),
    DetectorGrid(16, ("223", "246"), 26, 84),
    DetectorGrid(32, ("232", "236"), 72, 300),
)
_HINTED_SIDES = {grid.stride: math.sqrt(grid.smallest * grid.largest) for grid in GRIDS}


class Hint(NamedTuple):
    """A place where a face may lie at any angle."""

    log_odds: float
    centre: complex
    side: float  # right to within a factor of two

    def moved(self, by: Similarity) -> "Hint":
        return Hint(self.log_odds, by(self.centre), self.side * abs(by.turn))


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
        """From the eyes down to the mouth, which holds in a side view, unlike the eye line."""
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
    """Sees faces of about 12 to 300 pixels."""

    def __init__(self, path: Path, *, cores: int) -> None:
        heads = added_heads()

        # A few fixed shapes, since a network of free shape spends 2 ms on every change of it.
        @lru_cache(maxsize=24)
        def network(width: int, height: int) -> Network:
            expects = Input(size=width, height=height, channels="BGR")
            return Network(path, expects, cores=cores, joined=heads)

        self._network = network

    def __call__(self, pixels: Pixels) -> list[Detection]:
        """Returns detections in the coordinates of `pixels`, best first."""
        return _detections(*self._run(pixels))

    def scan(self, pixels: Pixels) -> tuple[list[Detection], list[Hint]]:
        """The upright detections, and the places that are worth a look at other angles."""
        outputs = self._run(pixels)
        return _detections(*outputs), _hints(*outputs)

    def hints(self, pixels: Pixels) -> list[Hint]:
        """Those places alone."""
        return _hints(*self._run(pixels))

    def _run(self, pixels: Pixels) -> tuple[Floats, int, int]:
        """A row for each cell of each grid, and the size that the picture was padded to."""
        height, width = (_padded(side) for side in pixels.shape[:2])
        return self._network(width, height)(pixels)[0], width, height


def _detections(anchors: Floats, width: int, height: int) -> list[Detection]:
    # Neither factor of a score can be less than the score's square, so most rows go at once.
    hits = (anchors[:, 1] >= _LEAST_FACTOR).nonzero()[0]
    boxes, scores, cells = [], [], []
    for anchor, (first, second, dx, dy, w, h) in zip(
        hits.tolist(), anchors[hits, :6].tolist(), strict=True
    ):
        if first < _LEAST_FACTOR:
            continue
        stride, cell = _cell(anchor, width, height)
        across, down = math.exp(w) * stride, math.exp(h) * stride
        centre = (cell + complex(dx, dy)) * stride
        boxes.append((centre.real - across / 2, centre.imag - down / 2, across, down))
        scores.append(((1 + math.exp(-first)) * (1 + math.exp(-second))) ** -0.5)
        cells.append((anchor, stride, cell, centre))
    found = []
    for kept in cv2.dnn.NMSBoxes(boxes, scores, _LEAST_SCORE, _SAME_FACE_OVERLAP) if boxes else ():
        anchor, stride, cell, centre = cells[kept]
        offsets = anchors[anchor, 6:16].view(np.complex64).tolist()
        marks = tuple((cell + offset) * stride for offset in offsets)
        found.append(Detection(scores[kept], centre, *boxes[kept][2:], marks))
    return found


def _hints(anchors: Floats, width: int, height: int) -> list[Hint]:
    """The peaks of the rotation head's answers, on each grid."""
    hits = (anchors[:, -1] >= _LEAST_HINT).nonzero()[0]
    places = (_cell(anchor, width, height) for anchor in hits.tolist())
    answers = dict(zip(places, anchors[hits, -1].tolist(), strict=True))
    return [
        Hint(log_odds, (cell + 0.5 + 0.5j) * stride, _HINTED_SIDES[stride])
        for (stride, cell), log_odds in answers.items()
        if not any(answers.get((stride, cell + step), log_odds) > log_odds for step in _NEIGHBOURS)
    ]


@cache
def added_heads() -> list[Heads]:
    """YuNet's heads and ours, grid by grid."""

    def packed(values: list[float] | list[list[float]]) -> bytes:
        return np.array(values, np.float32).tobytes()

    return [
        Heads(
            tuple(f"{head}_{grid.stride}" for head in ("cls", "obj", "bbox", "kps")),
            grid.features,
            tuple(Convolution(packed(each["weights"]), packed(each["bias"])) for each in fitted),
        )
        for grid, fitted in zip(GRIDS, json.loads(ROTATION_HEAD.read_bytes()), strict=True)
    ]


def _padded(side: int) -> int:
    """The input side that holds this one: a multiple of 64, or above 512 of 128."""
    return side + -side % (64 if side <= 512 else 128)


def _cell(anchor: int, width: int, height: int) -> tuple[int, complex]:
    """The stride and grid cell of an anchor; the grids follow one another, finest first."""
    for stride, _, _, _ in GRIDS:
        cells = (width // stride) * (height // stride)
        if anchor < cells:
            break
        anchor -= cells
    row, column = divmod(anchor, width // stride)
    return stride, complex(column, row)
