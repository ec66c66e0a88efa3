"""How well a photo shows a face."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from facegauge.arrays import Pixels

# Limits below which recognition starts to suffer; measured in docs/methods/doctor.md.
_BLURRY, _DARK, _SMALL = 1.72, 80.0, 56
# Each measure is 0 poor at the first value, and 1 poor at the second.
_SIZES, _BRIGHTNESSES, _SHARPNESSES = (_SMALL, 30), (120, 85), (1.8, 1.6)
_POOREST = 1.5

_SURROUND = np.s_[27:, 19:93]  # of the standard frame: the face, and as far as a blur reaches
_FACE = np.s_[9:77, 9:65]  # of that: brows to chin
_HIGHLIGHTS = 39  # pixels: the brightest 1% of the face


@dataclass(frozen=True, slots=True)
class Quality:
    """How well a photo shows a face.

    Attributes:
        size: The face's height in the photo, in pixels.
        sharpness: Fine edges over coarse ones, so that neither skin tone nor exposure moves it.
        brightness: Of the face's highlights, which dark skin has too; from 0 to 255.
        turn: 0 facing the camera, and about ±0.45 at three quarters.
    """

    size: int
    sharpness: float
    brightness: float
    turn: float

    @classmethod
    def measure(cls, frame: Pixels, size: int, turn: float) -> "Quality":
        """From the face in the standard frame."""
        pixels = frame[_SURROUND]
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
        # Both are smoothed, so that sensor noise is not taken for detail.
        edges = (cv2.Laplacian(cv2.GaussianBlur(grey, (0, 0), s), cv2.CV_32F) for s in (1, 2))
        fine, coarse = (cv2.meanStdDev(each[_FACE])[1].item() for each in edges)
        red, green, blue = pixels[_FACE].transpose(2, 0, 1)
        levels = np.maximum(np.maximum(red, green), blue).ravel()
        brightness = float(np.sort(levels, kind="stable")[-_HIGHLIGHTS])
        return cls(size, fine / max(coarse, 1e-3), brightness, turn)

    @property
    def faults(self) -> dict[str, str]:
        """What is wrong and what to do about it, by code; empty for a good photo."""
        small = self.size < _SMALL
        checks = (
            ("small-face", small, f"the face is only {self.size} px high; move closer"),
            ("blurry", self.sharpness < _BLURRY and not small, "blurred; hold still and refocus"),
            ("dark", self.brightness < _DARK, "dark; add light from the front"),
        )
        return {code: advice for code, applies, advice in checks if applies}

    @property
    def shortfalls(self) -> tuple[float, float, float]:
        """How small, dark and blurred it is: each 0 if good, 1 if clearly poor, at most 1.5."""
        return (
            _shortfall(self.size, *_SIZES),
            _shortfall(self.brightness, *_BRIGHTNESSES),
            _shortfall(self.sharpness, *_SHARPNESSES),
        )

    @property
    def poorness(self) -> float:
        """The greatest of the shortfalls."""
        return max(self.shortfalls)


def _shortfall(value: float, good: float, poor: float) -> float:
    if value >= good:
        return 0.0
    return min(math.log(good / max(value, 1e-3)) / math.log(good / poor), _POOREST)
