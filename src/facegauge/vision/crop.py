"""The small picture that a gallery keeps of a face."""

import io

from PIL import Image

from facegauge.arrays import Pixels
from facegauge.vision.alignment import view_of_frame
from facegauge.vision.face import FRAME_SIDE, DetectedFace
from facegauge.vision.photo import Photo

# Part of the gallery format: wide enough for any recogniser's view, and levelled like the frame.
CROP_VIEW, CROP_SIDE = 1.6, 224
FRAME_TO_CROP = view_of_frame(CROP_VIEW, CROP_SIDE)


def crop_of(photo: Photo, detected: DetectedFace) -> bytes:
    """A JPEG of the face alone, with none of the photo's metadata."""
    file = io.BytesIO()
    pixels = photo.warp(detected.to_frame.then(FRAME_TO_CROP), CROP_SIDE)
    Image.fromarray(pixels).save(file, "JPEG", quality=92)
    return file.getvalue()


def frame_of_crop(crop: bytes) -> Pixels:
    """The standard frame, cut from a stored crop."""
    return Photo(crop).warp(FRAME_TO_CROP.inverse(), FRAME_SIDE)
