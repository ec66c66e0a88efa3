"""Says where a picture has changed, at a small fraction of the cost of looking for faces."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from facegauge.arrays import Pixels
from facegauge.live.settings import WHOLE_FRAME, Zone
from facegauge.vision import Box, Photo

_CELLS = 80  # along the long side
_SAMPLES = 4  # pixels averaged along each side of a cell, which evens out the sensor's noise
_DARK = 20  # grey level
_DIM = 100  # grey level; a scene with nothing brighter is mostly grain to the detector
_LEAST_LEVEL = 4  # grey levels; a smaller change is noise even in the dark


def cheapest_pixels(photo: Photo) -> tuple[Pixels, int]:
    """A video frame's own plane of brightness, or else the RGB pixels; and their level of black."""
    luma = getattr(photo, "luma", None)  # only a FramePhoto has it, whose module is slow to load
    return luma or (photo.pixels, 0)


@dataclass(frozen=True, slots=True, eq=False)
class Scene:
    """A frame, reduced to a few thousand grey cells."""

    cells: Pixels
    size: tuple[int, int]  # of the frame

    @classmethod
    def of(cls, photo: Photo) -> Self:
        pixels, black = cheapest_pixels(photo)
        columns, rows = (max(1, round(_CELLS * side / max(photo.size))) for side in photo.size)
        grid = (columns * _SAMPLES, rows * _SAMPLES)
        samples = cv2.resize(pixels, grid, interpolation=cv2.INTER_NEAREST)
        cells = cv2.resize(samples, (columns, rows), interpolation=cv2.INTER_AREA)
        if cells.ndim == 3:
            cells = cv2.cvtColor(cells, cv2.COLOR_RGB2GRAY)
        return cls(np.asarray(np.maximum(cells, black) - black, np.uint8), photo.size)

    @property
    def is_dark(self) -> bool:
        """Whether nothing at all is lit, as in a camera's first frames."""
        return bool(self.cells.max() < _DARK)

    @property
    def is_dim(self) -> bool:
        """Whether something is lit, but nothing well."""
        return bool(_DARK <= self.cells.max() < _DIM)

    def change_since(
        self, earlier: "Scene | None", level: int, zone: Zone = WHOLE_FRAME
    ) -> Box | None:
        """The box around all that changed within the zone by `level` grey levels, if anything did.

        A dim scene has less contrast, so there a smaller change counts.
        """
        if earlier is None or earlier.size != self.size:
            return Box(0, 0, *self.size)
        rows, columns = self.cells.shape
        left, top, right, bottom = (round(v) for v in np.multiply(zone, (columns, rows) * 2))
        inside = np.s_[min(top, rows - 1) : bottom + 1, min(left, columns - 1) : right + 1]
        change = cv2.absdiff(self.cells[inside], earlier.cells[inside])
        changed = change >= min(level, max(_LEAST_LEVEL, cv2.mean(self.cells)[0] / 8))
        if not changed.any():
            return None
        x, y, width, height = cv2.boundingRect(changed.view(np.uint8))
        corners = (left + x, top + y, left + x + width, top + y + height)
        return Box._make(round(each * self.size[0] / columns) for each in corners)
