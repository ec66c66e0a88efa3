"""Turns a photo file into upright RGB pixels."""

import io
import os
import stat
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from facegauge.arrays import Pixels
from facegauge.errors import PhotoError

MAX_PIXELS = 120_000_000
MAX_BYTES = 400_000_000
# Only photo formats: some of Pillow's other readers start outside programs.
FORMATS = ("JPEG", "PNG", "HEIF", "GIF", "BMP", "PPM", "WEBP", "AVIF", "TIFF")
NO_PHOTOS = "a folder, and no photo could be taken from it"
_TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels; scale it down"

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def read(path: Path) -> bytes:
    """The file's bytes, unless it is plainly no photo."""
    with explained():
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()  # raises the cause, if it cannot be listed
            raise PhotoError(NO_PHOTOS)
        if not stat.S_ISREG(status.st_mode):
            raise PhotoError("not a regular file")
        if status.st_size > MAX_BYTES:
            raise PhotoError(f"larger than the limit of {MAX_BYTES // 10**6} MB; scale it down")
        return path.read_bytes()


def open_image(data: bytes) -> Image.Image:
    """Reads the header only, whatever the file was called."""
    if not data:
        raise PhotoError("the file is empty")
    return open_file(io.BytesIO(data))


def open_file(file: IO[bytes]) -> Image.Image:
    with explained():
        return Image.open(file, formats=FORMATS)


def upright_size(image: Image.Image) -> tuple[int, int]:
    """Width and height once the EXIF orientation is applied. Refuses an oversized photo."""
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise PhotoError(_TOO_LARGE)
    if not width * height:
        raise PhotoError("the picture has no pixels")
    with explained():
        # Pillow's TIFF reader reports the upright size by itself.
        turned = image.format != "TIFF" and _orientation(image) in (5, 6, 7, 8)
    return (height, width) if turned else (width, height)


def upright_pixels(image: Image.Image) -> Pixels:
    """Decodes to RGB as a viewer would show it. The image itself is left as it was."""
    with explained():
        image.load()
        if _orientation(image) != 1:
            image = ImageOps.exif_transpose(image)
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
            deep = np.asarray(image)
            image = Image.fromarray((deep >> 8 if deep.max() > 255 else deep).astype(np.uint8))
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _orientation(image: Image.Image) -> object:
    return image.getexif().get(ExifTags.Base.Orientation, 1)


@contextmanager
def explained() -> Iterator[None]:
    """Restates the decoders' many failures as a PhotoError."""
    try:
        yield
    except UnidentifiedImageError as error:
        raise PhotoError(
            "not a readable image; use JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP or GIF"
        ) from error
    except Image.DecompressionBombError as error:
        raise PhotoError(_TOO_LARGE) from error
    except MemoryError as error:
        raise PhotoError("not enough memory to decode it; scale it down") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        system_cause = getattr(error, "strerror", None)
        raise PhotoError(
            system_cause.lower()
            if system_cause
            else "the image is cut off or damaged; copy it again"
        ) from error
