"""Turns what a user points at, folders included, into single photos."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image

from facegauge.errors import FacegaugeError
from facegauge.files import StrPath
from facegauge.vision.decode import FORMATS
from facegauge.vision.photo import Photo, PhotoSource

Photos = PhotoSource | Iterable[PhotoSource]  # a path may be a folder

_SUFFIXES = re.compile(r"\.(jpe?g|jfif|mpo|png|hei[cf]|avif|webp|tiff?|bmp|gif|p[gp]m)$", re.I)
_LITTER = (".", "__MACOSX", "@eaDir")  # hidden files, and what archives and NAS boxes leave about


def each_photo(photos: Photos) -> Iterator[PhotoSource]:
    """Each photo in turn, with folders opened."""
    # A bare array counts as one photo, so that Photo can explain what it lacks.
    if isinstance(photos, str | os.PathLike | bytes | Image.Image | Photo | np.ndarray):
        photos = [cast(PhotoSource, photos)]
    for source in photos:
        yield from expand(source) if isinstance(source, str | os.PathLike) else [source]


def file_of(source: PhotoSource) -> str | None:
    """The path as given, if the photo is a file."""
    if isinstance(source, Photo):
        return source.file
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


def expand(path: StrPath) -> Iterator[str]:
    """A file as given, or the photos at any depth in a folder, in order of name.

    A folder that has none, or cannot be listed, is yielded itself and so fails as a photo.
    """
    given, count = os.fspath(path), 0
    if os.path.isdir(given):  # noqa: PTH112 (Path would respell what the user gave)
        for count, file in enumerate(_walk(given, set()), 1):  # noqa: B007
            yield file
    if not count:
        yield given


def by_person(root: StrPath) -> list[tuple[str, str]]:
    """The name and path of each person's folder in `root`."""
    try:
        folders = [(entry.name, entry.path) for entry in _entries(root) if entry.is_dir()]
    except OSError as error:
        raise FacegaugeError(f"{root}: {error.strerror}") from error
    if not folders:
        raise FacegaugeError(f"{root}: no folders in it; give each person a folder of photos")
    return folders


def _walk(folder: str, visited: set[Path]) -> Iterator[str]:
    if (real := Path(folder).resolve()) in visited:
        return
    visited.add(real)
    try:
        entries = _entries(folder)
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.is_dir():
            yield from _walk(entry.path, visited)
        elif _SUFFIXES.search(entry.name) or _is_image(entry):
            yield entry.path


def _entries(folder: StrPath) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        return sorted((e for e in listing if not e.name.startswith(_LITTER)), key=lambda e: e.name)


def _is_image(entry: os.DirEntry[str]) -> bool:
    """Whether a file under some other name is a photo all the same."""
    # Camera RAW files are TIFFs that hold only a thumbnail which Pillow can read.
    formats = [each for each in FORMATS if each != "TIFF"]
    with suppress(OSError, ValueError, Image.DecompressionBombError):
        if entry.is_file():
            Image.open(entry.path, formats=formats).close()
            return True
    return False
