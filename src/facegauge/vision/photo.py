"""A photo, decoded no finer than the job needs."""

import os
from pathlib import Path
from typing import Literal, Self

import cv2
import numpy as np
from PIL import Image

from facegauge.arrays import Pixels
from facegauge.errors import UsageError
from facegauge.files import StrPath
from facegauge.vision import decode
from facegauge.vision.geometry import Similarity

_NEAR_ENOUGH = 0.85  # of a wanted size: not worth decoding again for


class Photo:
    """An upright RGB picture. Coordinates are always its full-size pixels.

    One Photo serves one thread at a time.

    Args:
        source: A file's path, a file's bytes or a PIL image. For an array, see `from_array`.

    Attributes:
        size: The upright width and height, in pixels.
        file: What results call it: the path as given, or None.

    Raises:
        PhotoError: The file is missing, damaged, too large or no photo.
        UsageError: `source` is of another type.
    """

    _data: bytes | None = None  # the file, if decoding it again can give more detail

    def __init__(self, source: StrPath | bytes | Image.Image) -> None:
        if isinstance(source, np.ndarray):
            raise UsageError(
                'an array must state its channel order: Photo.from_array(array, order="RGB"), '
                'or order="BGR" for OpenCV\'s frames'
            )
        self.file: str | None = None  # what results call it
        if isinstance(source, str | os.PathLike):
            self.file = os.fspath(source)
            source = decode.read(Path(source))
        if isinstance(source, bytearray | memoryview):
            source = bytes(source)
        if not isinstance(source, bytes | Image.Image):
            raise UsageError(
                f"expected a path, bytes, a PIL image or a Photo, got {type(source).__name__}"
            )
        pixels, reduction, self.size = decode.first_decoding(source)
        self._levels = {reduction: pixels}  # by how many times smaller than full size
        if isinstance(source, bytes) and reduction > 1:
            self._data = source

    @classmethod
    def from_array(
        cls, array: Pixels, *, order: Literal["RGB", "BGR"], file: str | None = None
    ) -> Self:
        """Makes a photo from an array, such as a frame from OpenCV.

        Args:
            array: uint8 pixels of shape (height, width), (height, width, 3) or (height, width, 4).
            order: The order of the channels. OpenCV's is "BGR".
            file: What results should call it.

        Returns:
            The photo.

        Raises:
            UsageError: The array has another shape or type.
        """
        if order not in ("RGB", "BGR"):
            raise UsageError(f'expected order "RGB" or "BGR", got {order!r}')
        shaped = array.ndim >= 2 and array.shape[2:] in ((), (1,), (3,), (4,)) and array.size
        if array.dtype != np.uint8 or not shaped:
            raise UsageError(
                f"expected uint8 pixels (height, width, 3), got {array.dtype} {array.shape}"
            )
        if array.shape[2:] in ((), (1,)):
            pixels = cv2.cvtColor(array, cv2.COLOR_GRAY2RGB)
        elif order == "BGR":
            pixels = cv2.cvtColor(array, cv2.COLOR_BGR2RGB)
        else:
            pixels = np.ascontiguousarray(array[..., :3])
        photo = cls.__new__(cls)
        photo.size = (array.shape[1], array.shape[0])
        photo.file = file
        photo._levels = {1: np.asarray(pixels, np.uint8)}
        return photo

    @classmethod
    def of(cls, source: "PhotoSource") -> "Photo":
        """The source itself if it is a Photo, else a Photo of it."""
        return source if isinstance(source, Photo) else cls(source)

    @property
    def pixels(self) -> Pixels:
        """The whole picture at full size."""
        return self.reduced(1)

    @property
    def decoded_side(self) -> int:
        """The long side, in pixels, of what is decoded so far."""
        return int(max(self._levels[min(self._levels)].shape[:2]))

    def refine(self, scale: float) -> bool:
        """Decodes at `scale` of the full size or finer. Returns whether that added detail.

        To bound memory, a photo of over 65 megapixels stops at half size.
        """
        return self._decode(max(1 / scale, decode.finest_reduction(self.size)))

    def reduced(self, times: int) -> Pixels:
        """The whole picture, `times` smaller; `times` is a power of two."""
        self._decode(times)
        return self._level(1 / times)

    def fitted(self, longest: int) -> Pixels:
        """The whole picture, scaled down so that no side exceeds `longest`."""
        scale = min(1.0, longest / max(self.size))
        self.refine(scale * _NEAR_ENOUGH)
        level = self._level(scale)
        if max(level.shape[:2]) <= longest:
            return level
        size = [max(1, round(side * scale)) for side in self.size]
        return np.asarray(cv2.resize(level, size), np.uint8)

    def warp(self, to_patch: Similarity, side: int) -> Pixels:
        """A square patch, from what is decoded so far; beyond the edges it is black."""
        (a, b), (x, y) = ((z.real, z.imag) for z in (to_patch.turn, to_patch.shift))
        level = self._level(abs(to_patch.turn))
        across, down = self.size[0] / level.shape[1], self.size[1] / level.shape[0]
        # A reduced pixel's centre lies mid-way across the full-size pixels that it covers.
        left, top = (across - 1) / 2, (down - 1) / 2
        from_level = [
            [a * across, -b * down, x + a * left - b * top],
            [b * across, a * down, y + b * left + a * top],
        ]
        return np.asarray(cv2.warpAffine(level, np.array(from_level), (side, side)), np.uint8)

    def _decode(self, most_reduction: float) -> bool:
        if self._data is None or min(self._levels) <= most_reduction:
            return False
        pixels, reduction, _ = decode.decode_again(self._data, most_reduction)
        self._levels = {reduction: pixels}
        return True

    def _level(self, scale: float) -> Pixels:
        """The smallest halving that is still as fine as `scale`, so sampling it cannot alias."""
        reduction = min(self._levels)
        while 2 * reduction * scale <= 1.05 and min(self._levels[reduction].shape[:2]) >= 4:
            if 2 * reduction not in self._levels:
                half = cv2.resize(self._levels[reduction], None, None, 0.5, 0.5, cv2.INTER_AREA)
                self._levels[2 * reduction] = np.asarray(half, np.uint8)
            reduction *= 2
        return self._levels[reduction]


PhotoSource = StrPath | bytes | Image.Image | Photo
