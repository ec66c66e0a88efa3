"""Writes the groups that `discover` found as a folder per person, ready for `enroll --from`."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from facegauge.errors import FacegaugeError, PhotoError, UsageError
from facegauge.files import StrPath, path_of, write_file
from facegauge.people.discovery import FaceGroup, GroupedFace
from facegauge.progress import Progress
from facegauge.vision import Box, FaceFinder, Photo

_UNNAMED = re.compile(r"unnamed-\d{3,}")
# What some system refuses in a folder's name, or what would make `enroll --from` pass it over.
_UNFIT = re.compile(r'[\\/:*?"<>|]|^[.@#$~]|\.$|^(con|prn|aux|nul|com\d|lpt\d)$', re.I)
_REACH = 1.1  # of a face's size: how far the picture goes from its centre
_SIDE = 640  # pixels, at most


def is_unnamed(folder: str) -> bool:
    """Whether a folder still has the name that it was given here."""
    return _UNNAMED.fullmatch(folder) is not None


def check_folder(folder: StrPath) -> Path:
    """Raises UsageError unless the folder is missing or empty."""
    path = path_of(folder)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UsageError(f"{folder}: it exists and is not an empty folder; choose another name")
    return path


def save_groups(
    groups: Sequence[FaceGroup],
    folder: StrPath,
    *,
    min_faces: int = 1,
    progress: Progress | None = None,
) -> list[tuple[str | None, str]]:
    """Writes a folder for each group, with a picture of each face that only you can read.

    A folder has its person's name if they are enrolled, and else one like `unnamed-003`. Rename
    the folders of those who have agreed: `facegauge enroll --from` leaves out the rest.

    Args:
        groups: All the groups from `discover`, which must have been given files.
        folder: Where the folders go. It must be missing or empty.
        min_faces: Leave out groups with fewer faces.
        progress: Wraps the list of photos, as `tqdm` does.

    Returns:
        For each photo that could not be read again, its file and the cause.

    Raises:
        UsageError: `folder` holds something, or the photos were not files.
        FacegaugeError: A file cannot be written.
    """
    root, width = check_folder(folder), max(3, len(str(len(groups))))
    photos: dict[int, list[tuple[GroupedFace, Path | None]]] = defaultdict(list)
    for group in groups:
        name = group.name or ""
        fits = 0 < len(name.encode()) < 200 and not _UNFIT.search(name)
        target = root / (name if fits else f"unnamed-{group.group:0{width}}")
        for face in group.faces:
            if face.file is None:
                raise UsageError("only photos that were given as files can be saved in folders")
            photos[face.photo].append((face, target if len(group.faces) >= min_faces else None))
    jobs = [faces for _, faces in sorted(photos.items()) if any(target for _, target in faces)]
    pictures = FaceFinder.shared().map(lambda faces: list(_pictures(faces)), jobs)
    errors = []
    for faces, result in zip((progress or iter)(jobs), pictures, strict=True):
        if isinstance(result, PhotoError):
            errors.append((faces[0][0].file, str(result)))
            continue
        for path, jpeg in result:
            try:
                for each in (root, path.parent):
                    each.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise FacegaugeError(f"{root}: cannot write there: {error.strerror}") from error
            write_file(path, jpeg, private=True)
    return errors


def _pictures(faces: list[tuple[GroupedFace, Path | None]]) -> Iterator[tuple[Path, bytes]]:
    """The file and the JPEG for each face of one photo that has a folder."""
    source = Path(faces[0][0].file or "")
    photo, stem = Photo(source), source.stem.lstrip(".")[:40]
    for face, target in faces:
        if target:
            others = [other.box for other, _ in faces if other is not face]
            name = f"{face.photo + 1:05}-{stem}-face{face.face}.jpg"
            yield target / name, _portrait(photo, face.box, others)


def _portrait(photo: Photo, box: Box, others: list[Box]) -> bytes:
    """The head alone. Other faces are painted out, so that the folder shows one person."""
    reach, centre = _REACH * max(box.x1 - box.x0, box.y1 - box.y0), box.centre
    pixels = photo.fitted(round(max(photo.size) * min(1.0, _SIDE / (2 * reach))))
    scale = pixels.shape[1] / photo.size[0]
    around = [centre.real - reach, centre.imag - reach, centre.real + reach, centre.imag + reach]
    origin = np.maximum(np.round(np.array(around[:2]) * scale), 0)

    def region(edges: Sequence[float], start: Sequence[float] = (0, 0)) -> tuple[slice, slice]:
        x0, y0, x1, y1 = np.maximum(np.round(np.array(edges) * scale) - np.tile(start, 2), 0)
        return slice(int(y0), int(y1)), slice(int(x0), int(x1))

    cut = pixels[region(around)]
    painted = cut.copy()
    for other in others:
        painted[region(other, list(origin))] = 128
    painted[region(box, list(origin))] = cut[region(box, list(origin))]
    file = io.BytesIO()
    Image.fromarray(painted).save(file, "JPEG", quality=95)
    return file.getvalue()
