"""The small picture that a gallery keeps of a face, and how good it is."""

import io
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from facegauge.arrays import Pixels
from facegauge.vision.alignment import view_of_frame
from facegauge.vision.face import FRAME_SIDE, DetectedFace
from facegauge.vision.photo import Photo

# Part of the gallery format: wide enough for any recogniser's view, and levelled like the frame.
CROP_VIEW, CROP_SIDE = 1.6, 224
FRAME_TO_CROP = view_of_frame(CROP_VIEW, CROP_SIDE)

# Limits below which recognition starts to suffer; measured in docs/guide/doctor.md.
_BLURRY, _DARK, _SMALL = 1.72, 80.0, 56
_FACE = np.s_[36:104, 28:84]  # brows to chin in the standard frame


def crop_of(photo: Photo, outline: DetectedFace) -> bytes:
    """A JPEG of the face alone, with none of the photo's metadata."""
    file = io.BytesIO()
    pixels = photo.warp(outline.to_frame.then(FRAME_TO_CROP), CROP_SIDE)
    Image.fromarray(pixels).save(file, "JPEG", quality=92)
    return file.getvalue()


def frame_of_crop(crop: bytes) -> Pixels:
    """The standard frame, cut from a stored crop."""
    return Photo(crop).warp(FRAME_TO_CROP.inverse(), FRAME_SIDE)


@dataclass(frozen=True, slots=True)
class Quality:
    """How well a photo shows a face."""

    size: int  # the face's height in the photo, in pixels
    sharpness: float  # fine edges over coarse ones, so neither skin tone nor exposure moves it
    brightness: float  # of the face's highlights, which dark skin has too; 0 to 255
    turn: float  # as DetectedFace.turn

    @classmethod
    def of(cls, photo: Photo, outline: DetectedFace) -> "Quality":
        frame = photo.warp(outline.to_frame, FRAME_SIDE)
        grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY).astype(np.float32)
        fine, coarse = (  # both smoothed, so that sensor noise is not taken for detail
            float(cv2.Laplacian(cv2.GaussianBlur(grey, (0, 0), sigma), cv2.CV_32F)[_FACE].std())
            for sigma in (1, 2)
        )
        brightness = float(np.percentile(frame[_FACE].max(axis=2), 99))
        x0, y0, x1, y1 = outline.box
        return cls(max(x1 - x0, y1 - y0), fine / max(coarse, 1e-3), brightness, outline.turn)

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
