"""A round picture for every animal: its portrait, or its initial if it has none."""

import base64
import io
import re
import zlib

from PIL import Image

from facegauge.animals import Animal
from facegauge.reports.templating import data_uri, render

_BACKDROPS = ("#cfe6c4", "#b9cdea", "#ffe2a0", "#a9dbd8", "#f6cfa4", "#e6c3e0")


def portrait_uri(animal: Animal) -> str:
    if animal.picture:
        return animal.picture
    svg = animal.svg or render("initial.svg", name=animal.name, backdrop=backdrop_of(animal))
    return data_uri(svg.encode(), "image/svg+xml")


def thumbnail_uri(animal: Animal, side: int) -> str:
    """The portrait for showing small, where the card's renderer would leave a picture jagged."""
    if not animal.picture:
        return portrait_uri(animal)
    small = io.BytesIO()
    with Image.open(io.BytesIO(base64.b64decode(animal.picture.partition(",")[2]))) as picture:
        picture.resize((side, side), Image.Resampling.LANCZOS).save(small, "PNG")
    return data_uri(small.getvalue(), "image/png")


def backdrop_of(animal: Animal) -> str:
    """The colour behind the animal."""
    drawn = re.search(r'<circle r="100" fill="(#\w{6})"', animal.svg or "")
    return drawn[1] if drawn else _BACKDROPS[zlib.crc32(animal.name.encode()) % len(_BACKDROPS)]
