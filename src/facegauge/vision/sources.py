"""Turns what a user points at, folders included, into single photos."""

import errno
import os
import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image

from facegauge.errors import FacegaugeError, PhotoError
from facegauge.files import StrPath
from facegauge.vision import decode
from facegauge.vision.photo import Photo, PhotoSource

Photos = PhotoSource | Iterable[PhotoSource]  # a path may be a folder

_SUFFIXES = re.compile(r"\.(jpe?g|jfif|mpo|png|hei[cf]|avif|webp|tiff?|bmp|gif|p[gp]m)$", re.I)
# Hidden files, and the bins, snapshots and thumbnails that systems keep among a user's files.
_SYSTEM = re.compile(
    r"\..*|@(eaDir|Recycle.*|Recently-Snapshot|.*snap.*|tmp|Transcode|__thumb|GMT-.*)"
    r"|\$(RECYCLE\.BIN|AVG|SysReset|Windows.*|WinREAgent)"
    r"|#(recycle|snapshots?)|~snapshot|__MACOSX|lost\+found|found\.\d{3}|recycle[rd]"
    r"|(network )?recycle[ _]?bin( \d+)?|trashbox|System Volume Information"
    r"|Network Trash Folder|Temporary Items|TheVolumeSettingsFolder|TheFindByContentFolder",
    re.I | re.S,
)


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


def expand(
    path: StrPath, *, also: Callable[[str], bool] | None = None, homes: Container[Path] = ()
) -> Iterator[str]:
    """A file as given, or the photos at any depth in a folder, in order of name.

    Other files in the folder count too if `also` accepts their path. A folder that has none, or
    cannot be listed, is yielded itself and so fails as a photo. `homes` are the real paths of
    people's folders: no link is followed from one of them into another.
    """
    given, empty = os.fspath(path), True
    if os.path.isdir(given):  # noqa: PTH112 (Path would respell what the user gave)
        own = _real(given)

        def is_others(folder: Path) -> bool:
            return next((each for each in (folder, *folder.parents) if each in homes), own) != own

        for file in _walk(given, also, is_others, _around(Path(given).absolute().parent), set()):
            empty = False
            yield file
    if empty:
        yield given


def by_person(root: StrPath) -> list[tuple[str, str]]:
    """The name and path of each person's folder in `root`."""
    try:
        entries = _entries(root)
    except OSError as error:
        raise FacegaugeError(f"{root}: {error.strerror}") from error
    outside = _around(root)
    # A link to another person's folder would enrol them twice.
    taken = outside | {_real(e) for e in entries if not e.is_symlink()}
    folders = [
        (e.name, e.path)
        for e in entries
        if _is_folder(e) and _real(e) not in (taken if e.is_symlink() else outside)
    ]
    if not folders:
        raise FacegaugeError(f"{root}: no folders in it; give each person a folder of photos")
    return folders


def files_by_person(
    root: StrPath, *, also: Callable[[str], bool] | None = None
) -> list[tuple[str, list[str]]]:
    """The name of each person's folder in `root`, and its files as `expand` gives them."""
    folders = by_person(root)
    homes = {_real(folder) for _, folder in folders}
    return [(name, list(expand(folder, also=also, homes=homes))) for name, folder in folders]


def photos_by_person(root: StrPath) -> list[tuple[str, str]]:
    """The person and path of every photo. A folder that gives none stands in their place."""
    return [(name, file) for name, files in files_by_person(root) for file in files]


def _walk(
    folder: str,
    also: Callable[[str], bool] | None,
    is_others: Callable[[Path], bool],
    outside: set[Path],
    visited: set[Path],
) -> Iterator[str]:
    """Follows links, but never back up into a folder in `outside`, which holds other people."""
    visited.add(_real(folder))
    outside = outside | _around(folder)
    try:
        entries = _entries(folder)
    except OSError:
        yield folder
        return
    for entry in entries:
        if _is_folder(entry):
            if (
                (real := _real(entry)) not in outside
                and real not in visited
                and not is_others(real)
            ):
                yield from _walk(entry.path, also, is_others, outside, visited)
        elif _SUFFIXES.search(entry.name) or (also and also(entry.path)) or _is_image(entry):
            yield entry.path


def _real(path: StrPath) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises an error on a loop of links


def _around(folder: StrPath) -> set[Path]:
    """The folder and all that hold it."""
    real = _real(folder)
    return {real, *real.parents}


def _entries(folder: StrPath) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        return sorted((e for e in listing if not _SYSTEM.fullmatch(e.name)), key=lambda e: e.name)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError as error:  # a link that may not be followed is reported; a loop holds nothing
        return error.errno != errno.ELOOP


def _is_image(entry: os.DirEntry[str]) -> bool:
    """Whether a file under some other name is a photo all the same."""
    # Camera RAW files are TIFFs too, and often lie beside a JPEG of the same picture.
    with suppress(OSError, PhotoError):
        if entry.is_file():
            with Path(entry).open("rb") as file:
                return decode.open_file(file).format != "TIFF"
    return False
