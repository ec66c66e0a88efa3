"""Draws names and gauges on a photo."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from facegauge.files import StrPath
from facegauge.matching.gauge import Band
from facegauge.people.results import IdentifiedFace
from facegauge.reports.fonts import font_file
from facegauge.reports.pictures import save_picture
from facegauge.vision import Photo

COLOURS = {Band.RED: "#f2555a", Band.YELLOW: "#ffc53d", Band.GREEN: "#3dd68c"}
_INK = "#14171c"


def annotate(picture: Image.Image, faces: Sequence[IdentifiedFace]) -> None:
    """Frames each face in its band's colour, with a label and a gauge; changes `picture`."""
    pen = ImageDraw.Draw(picture)
    for face in reversed(faces):
        x0, _, x1, y1 = face.box
        size = max(11, min((x1 - x0) // 7, max(picture.size) // 30))
        line, colour, font = max(2, size // 6), COLOURS[face.band], _font(size)
        pen.rounded_rectangle(face.box, line * 3, outline=colour, width=line)
        label = f"{face.name} {face.confidence:.2f}" if face.name else str(face.verdict)
        width, height = font.getlength(label) + 4 * line, size + 6 * line
        left = max(0, min((x0 + x1 - width) / 2, picture.width - width))
        top = min(y1 + line, picture.height - height)
        pen.rounded_rectangle((left, top, left + width, top + height), line * 2, _INK)
        pen.text((left + 2 * line, top + line), label, "white", font)
        start, level, span = left + 2 * line, top + height - 2 * line, width - 4 * line
        pen.line((start, level, start + span, level), "#555b66", line)
        pen.line((start, level, start + span * face.confidence, level), colour, line)


class AnnotatedFolder:
    """Saves annotated JPEGs, each under a name that no file in the folder has yet."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Kept, so that a thousand people's 1.jpg do not each try every name before theirs.
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))

    def save(self, file: StrPath, faces: Sequence[IdentifiedFace]) -> None:
        picture = Image.fromarray(Photo(file).pixels)
        annotate(picture, faces)
        stem = Path(file).stem
        names = (f"{stem}-{n}.jpg" if n > 1 else f"{stem}.jpg" for n in self._numbers[stem])
        paths = (self.folder / name for name in names)
        save_picture(picture, next(path for path in paths if not os.path.lexists(path)))


@lru_cache(maxsize=32)
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file("DejaVuSans-Bold.ttf"), size)
