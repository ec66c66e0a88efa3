"""A round picture for every animal: its portrait, or its initial if it has none."""

import re
import zlib

from facegauge.animals import Animal
from facegauge.reports.templating import data_uri, render

_BACKDROPS = ("#cfe6c4", "#b9cdea", "#ffe2a0", "#a9dbd8", "#f6cfa4", "#e6c3e0")


def portrait_svg(animal: Animal) -> str:
    return animal.svg or render("initial.svg", name=animal.name, backdrop=backdrop_of(animal))


def portrait_uri(animal: Animal) -> str:
    return data_uri(portrait_svg(animal).encode(), "image/svg+xml")


def backdrop_of(animal: Animal) -> str:
    """The colour behind the animal."""
    drawn = re.search(r'<circle r="100" fill="(#\w{6})"', animal.svg or "")
    return drawn[1] if drawn else _BACKDROPS[zlib.crc32(animal.name.encode()) % len(_BACKDROPS)]
