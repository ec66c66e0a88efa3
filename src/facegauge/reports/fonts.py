"""Fonts that are there on every system."""

from importlib.util import find_spec
from pathlib import Path


def font_file(name: str) -> str:
    """One of Matplotlib's fonts, found without the half second that it takes to import."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return str(Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / name)
