"""What decoding a photo costs in memory, and the budget that all threads share for it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import ExifTags, Image

BUDGET = 1_250_000_000  # bytes for all decoding under way; it keeps a server under 2 GB

# The decoders' measured peak, in bytes for each pixel. Pillow's own picture takes 4.
_PEAKS = {"AVIF": 14, "HEIF": 14, "WEBP": 13, "GIF": 9}
_PHONE_HEIF_PEAK = 5


def decoding_cost(image: Image.Image, reduction: int) -> int:
    """The peak bytes for decoding an opened photo to pixels that are `reduction` times smaller."""
    pixels = image.width * image.height
    result = 3 * pixels // reduction**2
    if image.format in ("JPEG", "MPO"):
        held = 0
        if image.info.get("progressive"):  # every coefficient is kept until the last scan
            shares = [across * down for _, across, down, _ in getattr(image, "layer", ())]
            held = 2 * pixels * sum(shares) // max([1, *shares])
        return held + 4 * pixels // reduction**2 + result
    if tags := getattr(image, "tag_v2", None):  # a TIFF is unpacked a strip at a time
        rows = tags.get(ExifTags.Base.RowsPerStrip) or tags.get(ExifTags.Base.TileLength)
        strip = 8 * image.width * min(rows or image.height, image.height)
        copies = 1 if tags.get(ExifTags.Base.Orientation, 1) == 1 else 2
        return 4 * copies * pixels + strip + result
    layout = image.format, image.mode, image.info.get("bit_depth"), image.info.get("chroma")
    if layout == ("HEIF", "RGB", 8, 420):
        return _PHONE_HEIF_PEAK * pixels + result
    return _PEAKS.get(image.format or "", 4) * pixels + result


class MemoryBudget:
    """Makes threads wait until what they need fits beside what the others hold."""

    def __init__(self, size: int) -> None:
        self._size = self._free = size
        self._changed = threading.Condition()
        self._queue = threading.Lock()  # so that small photos cannot keep a large one waiting

    @contextmanager
    def holding(self, amount: int) -> Iterator[None]:
        """More than the whole budget waits until it is alone."""
        amount = min(amount, self._size)
        with self._queue, self._changed:
            self._changed.wait_for(lambda: self._free >= amount)
            self._free -= amount
        try:
            yield
        finally:
            with self._changed:
                self._free += amount
                self._changed.notify()


decoding = MemoryBudget(BUDGET)
