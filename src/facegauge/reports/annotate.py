"""Draws names and gauges on a photo."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from facegauge.calibration.gauge import Band
from facegauge.files import StrPath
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
        label = f"{face.name} {face.confidence:.2f}" if face.name else "unknown"
        width, height = font.getlength(label) + 4 * line, size + 6 * line
        left = max(0, min((x0 + x1 - width) / 2, picture.width - width))
        top = min(y1 + line, picture.height - height)
        pen.rounded_rectangle((left, top, left + width, top + height), line * 2, _INK)
        pen.text((left + 2 * line, top + line), label, "white", font)
        start, level, span = left + 2 * line, top + height - 2 * line, width - 4 * line
        pen.line((start, level, start + span, level), "#555b66", line)
        pen.line((start, level, start + span * face.confidence, level), colour, line)


def save_annotated(file: StrPath, faces: Sequence[IdentifiedFace], folder: Path) -> Path:
    """Saves an annotated JPEG in `folder`, under a name that no file there has yet."""
    picture = Image.fromarray(Photo(file).pixels)
    annotate(picture, faces)
    stem = Path(file).stem
    names = (folder / (f"{stem}-{n}.jpg" if n > 1 else f"{stem}.jpg") for n in count(1))
    target = next(name for name in names if not name.exists())
    save_picture(picture, target)
    return target


@lru_cache(maxsize=32)
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file("DejaVuSans-Bold.ttf"), size)
