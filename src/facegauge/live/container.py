"""Whether a video file is shorter than it says it is.

Its stated duration cannot tell, as that also counts sound which outlasts the picture, and frames
which an editor has trimmed away. So this reads the length in bytes that each container states.
"""

import os
from pathlib import Path
from typing import BinaryIO

_TAIL = 4096  # bytes of zeros, as a download leaves in the space that it reserved


def is_cut_off(path: Path) -> bool:
    """For MP4, MOV, Matroska, WebM and AVI; other files and pipes are taken to be whole."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head, size = file.read(8), file.seek(0, os.SEEK_END)
        if head.startswith(b"\x1a\x45\xdf\xa3"):
            end_of = _end_of_element
        elif head.startswith(b"RIFF"):
            end_of = _end_of_chunk
        elif head[4:] in (b"ftyp", b"moov", b"wide", b"mdat"):
            end_of = _end_of_box
        else:
            return False
        file.seek(max(0, size - _TAIL))
        if not any(file.read()):
            return True
        file.seek(0)
        while (end := end_of(file)) and end < size:
            file.seek(end)
        return end is not None and end > size


# Each reads the head of one outermost part, and returns None unless that states where it ends.


def _end_of_box(file: BinaryIO) -> int | None:
    start, length, kind = file.tell(), int.from_bytes(file.read(4)), file.read(4)
    if length == 1:
        length = int.from_bytes(file.read(8))
    return start + length if length >= 8 and kind.isalnum() else None


def _end_of_chunk(file: BinaryIO) -> int | None:
    kind, length = file.read(4), int.from_bytes(file.read(4), "little")
    return file.tell() + length if kind == b"RIFF" and length != 2**32 - 1 else None


def _end_of_element(file: BinaryIO) -> int | None:
    if file.read(4) not in (b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"):  # the header, a segment
        return None
    first = file.read(1)
    width = 9 - int.from_bytes(first).bit_length()
    unstated = 2 ** (7 * width) - 1
    length = int.from_bytes(first + file.read(width - 1)) & unstated
    return None if length == unstated else file.tell() + length
