"""Saves a picture whole or not at all."""

import io
from pathlib import Path

from PIL import Image

from facegauge.files import StrPath, write_file


def save_picture(picture: Image.Image, path: StrPath, *, exif: bytes = b"") -> None:
    """In the format that the file's name asks for."""
    encoded = io.BytesIO()  # Pillow overlooks a short write to a real file, as on a full disk
    kind = Image.registered_extensions()[Path(path).suffix.lower()]
    picture.save(encoded, kind, quality=92, exif=exif)
    write_file(path, encoded.getvalue())
