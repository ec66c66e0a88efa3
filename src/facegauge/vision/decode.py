"""Turns a photo file into upright RGB pixels."""

import io
import os
import stat
import struct
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from facegauge.arrays import Pixels
from facegauge.errors import PhotoError
from facegauge.vision import memory

MAX_PIXELS = 260_000_000  # phones write up to 200 million
MAX_BYTES = 400_000_000
# Only photo formats: some of Pillow's other readers start outside programs.
FORMATS = ("JPEG", "PNG", "HEIF", "GIF", "BMP", "PPM", "WEBP", "AVIF", "TIFF")
NO_PHOTOS = "a folder, and no photo could be taken from it"
_TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels; scale it down"
_HALVED_ABOVE = 65_000_000  # pixels; a larger photo is worked on at half size
_FIRST_SIDE = 600  # a JPEG is first decoded with at least this many pixels on its long side,
_FIRST_REDUCTION = 4  # and at most this many times smaller, so that a 90 px face still shows
_STRIP = 4_000_000  # pixels that are converted at a time
_END_OF_JPEG = b"\xff\xd9"
_TIFF_SUBFILE_TYPE, _DNG_VERSION = 254, 50706
# For each EXIF orientation: whether to transpose, and then how cv2.flip should flip.
_UPRIGHT: dict[object, tuple[bool, int | None]] = {
    2: (False, 1), 3: (False, -1), 4: (False, 0),
    5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0),
}  # fmt: skip
_opening = threading.Lock()

# glibc gives only blocks of over 32 MB back to the system; Pillow's are 16 MB.
Image.core.set_block_size(64 << 20)  # type: ignore[attr-defined]
pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


class Decoded(NamedTuple):
    pixels: Pixels
    reduction: int  # how many times smaller they are than the photo
    size: tuple[int, int]  # the upright photo's full width and height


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


def open_file(file: IO[bytes]) -> Image.Image:
    """Reads the header only, whatever the file was called."""
    # Pillow's own limit is below what phones write. It belongs to the whole program, so it is
    # lifted only for this moment.
    with _opening, explained():
        theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            return Image.open(file, formats=FORMATS)
        finally:
            Image.MAX_IMAGE_PIXELS = theirs


def finest_reduction(size: tuple[int, int]) -> int:
    """How many times smaller than full size a photo is worked on."""
    return 2 if size[0] * size[1] > _HALVED_ABOVE else 1


def first_decoding(source: bytes | Image.Image) -> Decoded:
    """Checks a photo and decodes it; a large JPEG only as finely as the search needs."""
    if isinstance(source, Image.Image):
        _check(source)
        with explained():
            return _upright(source, _rgb(source, 1), source.size)
    image = _open(source)
    _check(image)
    finest = finest_reduction(image.size)
    if memory.decoding_cost(image, finest) > memory.BUDGET:
        raise PhotoError(f"too large to decode as {image.format}; scale it down, or save a JPEG")
    coarsest = min(max(image.size) / _FIRST_SIDE, _FIRST_REDUCTION) if _is_jpeg(image) else 1
    return _decode(source, image, max(finest, coarsest))


def decode_again(data: bytes, most_reduction: float) -> Decoded:
    """Decodes a checked photo, at most `most_reduction` times smaller than full size."""
    return _decode(data, _open(data), most_reduction)


def _open(data: bytes) -> Image.Image:
    if not data:
        raise PhotoError("the file is empty")
    if data.startswith(b"\xff\xd8") and not data.endswith(_END_OF_JPEG):
        # Some phones leave the end marker out, and the decoder reads a few bytes ahead. Adding the
        # marker itself would make it accept any cut-off file.
        data += bytes(8)
    return open_file(io.BytesIO(data))


def _check(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise PhotoError(_TOO_LARGE)
    if not image.width * image.height:
        raise PhotoError("the picture has no pixels")
    tags = getattr(image, "tag_v2", {})
    if _DNG_VERSION in tags or tags.get(_TIFF_SUBFILE_TYPE) == 1:  # 1 marks a thumbnail
        raise PhotoError("a camera RAW file, such as DNG, cannot be read; export it as JPEG")


def _is_jpeg(image: Image.Image) -> bool:
    return image.format in ("JPEG", "MPO")


def _decode(data: bytes, image: Image.Image, most_reduction: float) -> Decoded:
    reduction = max(each for each in (1, 2, 4, 8) if each <= max(1, most_reduction))
    size = image.size
    with memory.decoding.holding(memory.decoding_cost(image, reduction)), explained():
        if image.info.get("progressive") and _lacks_only_end_marker(data):
            image = _open(data + _END_OF_JPEG)
        with closing(image):  # frees its memory before the next photo is let in
            if image.format == "HEIF":  # Pillow would hold a second copy
                pixels = _rgb(np.asarray(pillow_heif.open_heif(data)), reduction)
            else:
                _draft(image, reduction)
                pixels = _rgb(image, 1 if _is_jpeg(image) else reduction)
            return _upright(image, pixels, size)


def _draft(image: Image.Image, reduction: int) -> None:
    """Has a JPEG decoded at reduced size."""
    if _is_jpeg(image):
        image.draft(None, (max(1, image.width // reduction), max(1, image.height // reduction)))


def _lacks_only_end_marker(jpeg: bytes) -> bool:
    """A progressive JPEG without the marker is whole if bytes added to its end change nothing."""

    def checksum(filler: bytes) -> int:
        with closing(_open(jpeg + filler + _END_OF_JPEG)) as image:
            _draft(image, finest_reduction(image.size))
            return zlib.crc32(image.tobytes())

    if _END_OF_JPEG in jpeg[jpeg.rfind(b"\xff\xda") :]:  # it follows the last scan
        return False
    return checksum(b"") == checksum(bytes(range(1, 255)) * 16)


def _upright(image: Image.Image, pixels: Pixels, size: tuple[int, int]) -> Decoded:
    """Applies the EXIF orientation of a decoded image. Pillow's TIFF reader has done so itself."""
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    reduction = round(max(size) / max(pixels.shape[:2]))
    transposed, flip = _UPRIGHT.get(orientation, (False, None))
    if transposed:
        pixels, size = np.asarray(cv2.transpose(pixels), np.uint8), size[::-1]
    if flip is not None:
        pixels = np.asarray(cv2.flip(pixels, flip), np.uint8)
    return Decoded(pixels, reduction, size)


def _rgb(content: Image.Image | Pixels, reduction: int) -> Pixels:
    """8-bit RGB on white. A large picture goes a strip at a time, so it is never held twice."""
    if isinstance(content, Image.Image):
        content.load()
    elif content.shape[2:] == (3,) and reduction == 1:
        return content
    width, height = content.size if isinstance(content, Image.Image) else content.shape[1::-1]
    rows = 8 * max(1, _STRIP // width // 8)

    def strips() -> Iterator[Image.Image]:
        for top in range(0, height, rows):
            if not isinstance(content, Image.Image):
                yield Image.fromarray(content[top : top + rows])
            elif height <= rows:
                yield content
            else:
                yield content.crop((0, top, width, min(height, top + rows)))

    # Pillow would clip 16-bit grey, not scale it.
    grey = isinstance(content, Image.Image) and content.mode.startswith("I")
    deep = grey and any(np.asarray(strip).max() > 255 for strip in strips())
    pixels = np.empty((-(-height // reduction), -(-width // reduction), 3), np.uint8)
    for number, strip in enumerate(strips()):
        if deep:
            strip = Image.fromarray((np.asarray(strip) >> 8).astype(np.uint8))
        if strip.has_transparency_data:
            white = Image.new("RGBA", strip.size, "white")
            strip = Image.alpha_composite(white, strip.convert("RGBA"))
        strip = strip if strip.mode == "RGB" else strip.convert("RGB")
        part = np.asarray(strip.reduce(reduction) if reduction > 1 else strip)
        if height <= rows:
            return part
        pixels[number * rows // reduction :][: len(part)] = part
    return pixels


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
