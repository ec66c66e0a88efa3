"""Makes the round portraits that a user's cast carries inside its file."""

import base64
import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from facegauge.animals.landmarks import MarkedFace
from facegauge.animals.stored import CastError
from facegauge.errors import PhotoError
from facegauge.files import StrPath
from facegauge.vision import Photo
from facegauge.vision.sources import expand

Portraits = StrPath | Mapping[str, StrPath]  # a folder of NAME.png and the like, or files by name

_SIDE = 420  # as on the card
_HEAD_OVER_POINTS = 3.0  # a head is about this much larger than its eyes, nose and mouth


def portrait_files(portraits: Portraits) -> dict[str, Path]:
    """Each portrait's file, by the name that it is for."""
    if isinstance(portraits, Mapping):
        return {name: Path(file) for name, file in portraits.items()}
    folder = Path(portraits)
    if not folder.is_dir():
        raise CastError(f"{folder}: not a folder; give one with a picture for each name: fox.png")
    files = [*map(Path, expand(folder)), *sorted(folder.glob("[!.]*.svg"))]
    return {file.stem: file for file in files if file != folder}


def portrait_from_file(file: Path) -> str:
    """The middle of a picture, as a data address."""
    try:
        if file.suffix.lower() == ".svg":
            import resvg_py

            photo = Photo(resvg_py.svg_to_bytes(svg_path=str(file), width=_SIDE))
        else:
            photo = Photo(file)
    except (PhotoError, ValueError) as error:
        raise CastError(f"{file}: {error}") from error
    return _round(Image.fromarray(photo.fitted(4 * _SIDE)))


def portrait_from_face(face: MarkedFace) -> str | None:
    """The head around the marked points, if the face's picture is at hand and readable."""
    try:
        content = face.read_picture() if face.read_picture else None
        if content is None:
            return None
        picture = Image.fromarray(Photo(content).pixels)
    except (PhotoError, OSError):
        return None
    side = min(_HEAD_OVER_POINTS * np.ptp(face.points, axis=0).max(), *picture.size)
    corner = face.points.mean(axis=0) - side / 2
    left, top = corner.clip(0, np.subtract(picture.size, side)).tolist()
    return _round(picture.crop((left, top, left + max(side, 1), top + max(side, 1))))


def _round(picture: Image.Image) -> str:
    # Faces are more often above the middle of a tall picture than below it.
    square = ImageOps.fit(picture, (_SIDE, _SIDE), Image.Resampling.LANCZOS, centering=(0.5, 0.3))
    disc = Image.new("L", (4 * _SIDE, 4 * _SIDE))  # drawn large, for a smooth edge
    ImageDraw.Draw(disc).ellipse((0, 0, *disc.size), fill=255)
    square.putalpha(disc.reduce(4))
    encoded = io.BytesIO()
    square.save(encoded, "WEBP", quality=85)
    return f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}"
