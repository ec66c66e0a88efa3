"""Reads COCO keypoints, as CVAT and Label Studio export them: the JSON, its folder or the zip."""

import json
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np
from pydantic import BaseModel, ValidationError

from facegauge.animals.landmarks import MarkedFace, clean_name
from facegauge.animals.proportions import POINTS
from facegauge.animals.stored import CastError
from facegauge.arrays import Floats
from facegauge.formats import first_problem
from facegauge.tables import plain_name

Location = Path | zipfile.Path

_LARGEST_FILE = 200_000_000
_NAME_ATTRIBUTES = ("name", "character", "species", "animal")
_FILLER_WORDS = {"corner", "tip"}


class _CocoImage(BaseModel):
    id: int | str
    file_name: str


class _CocoCategory(BaseModel):
    id: int | str
    name: str
    keypoints: list[str | int] = []


class _CocoAnnotation(BaseModel):
    image_id: int | str
    category_id: int | str
    keypoints: list[float] = []  # x, y and visibility of each point
    bbox: list[float] = []  # left, top, width, height
    attributes: dict[str, object] = {}


class _CocoFile(BaseModel):
    annotations: list[_CocoAnnotation]
    categories: list[_CocoCategory]
    images: list[_CocoImage] = []


def read_coco(source: Path) -> list[MarkedFace]:
    """Every face that has keypoints, from a JSON file, or from an export's zip or folder."""
    try:
        root, files = _annotation_files(source)
        faces = [face for file in files for face in _faces(_parse(file), root)]
    except ValidationError as error:
        raise CastError(
            f"{source}: not COCO keypoints ({first_problem(error)}); export as "
            '"COCO Keypoints" from CVAT, or as "COCO" from Label Studio'
        ) from error
    except OSError as error:
        raise CastError(f"{source}: cannot read it: {error.strerror}") from error
    except (ValueError, RuntimeError, zipfile.BadZipFile) as error:
        raise CastError(f"{source}: cannot read it as COCO keypoints: {error}") from error
    if not faces:
        raise CastError(f"{source}: no keypoints in it; mark the nine points, and export again")
    return faces


def _annotation_files(source: Path) -> tuple[Location, list[Location]]:
    """The export's top folder, and its JSON files."""
    if source.suffix.lower() == ".json":
        folder = source.resolve().parent
        return folder.parent if folder.name == "annotations" else folder, [source]
    root: Location = source if source.is_dir() else zipfile.Path(source)
    folder_of_cvat = root / "annotations"
    if folder_of_cvat.is_dir():
        return root, [each for each in _children(folder_of_cvat) if each.suffix == ".json"]
    if (root / "result.json").is_file():
        return root, [root / "result.json"]
    raise ValueError("it holds neither result.json nor a folder called annotations")


def _parse(file: Location) -> _CocoFile:
    fields = json.loads(_read(file))
    return _CocoFile.model_validate(fields if isinstance(fields, dict) else {})


def _faces(coco: _CocoFile, root: Location) -> Iterator[MarkedFace]:
    categories = {category.id: category for category in coco.categories}
    files = {image.id: PureWindowsPath(image.file_name).as_posix() for image in coco.images}
    if unknown := {each.category_id for each in coco.annotations} - set(categories):
        raise ValueError(f"an annotation has the category {unknown.pop()}, which is not listed")
    marked = [each for each in coco.annotations if each.keypoints]
    boxes: dict[int | str, list[_CocoAnnotation]] = {}
    for each in coco.annotations:
        if not each.keypoints and len(each.bbox) == 4:
            boxes.setdefault(each.image_id, []).append(each)
    named_by_category = len({each.category_id for each in marked}) > 1
    named_by_folder = len({PurePosixPath(file).parent for file in files.values()}) > 1

    for annotation in marked:
        category = categories[annotation.category_id]
        points = _nine_points(annotation, category)
        file = PurePosixPath(files.get(annotation.image_id, ""))
        # The first of these names the face. Label Studio puts all points in one category, and
        # the label that the user chose on a box.
        names = [
            *(
                value
                for key, value in annotation.attributes.items()
                if plain_name(key) in _NAME_ATTRIBUTES and isinstance(value, str)
            ),
            category.name if named_by_category else "",
            *(
                categories[box.category_id].name
                for box in _nearest_first(boxes.get(annotation.image_id, []), points)
            ),
            file.parent.name if named_by_folder else "",
            file.stem,
        ]
        name = next(filter(str.strip, names), category.name)
        yield MarkedFace(clean_name(name), points, partial(_read_picture, root, file))


def _nine_points(annotation: _CocoAnnotation, category: _CocoCategory) -> Floats:
    """Our points, by their names; nine points with mere numbers for names are taken in order."""
    names = [str(name) for name in category.keypoints] or list(POINTS)
    if len(annotation.keypoints) != 3 * len(names):
        raise ValueError(
            f"a face of {category.name} has {len(annotation.keypoints)} keypoint values, "
            f"and its {len(names)} points need {3 * len(names)}"
        )
    if len(names) == len(POINTS) and all(map(str.isdecimal, names)):
        order = sorted(range(len(names)), key=lambda index: int(names[index]))
    else:
        position = {_words(name): index for index, name in enumerate(names)}
        if missing := [point for point in POINTS if _words(point) not in position]:
            raise ValueError(
                f"{category.name} has no point called {', '.join(missing)}; "
                f"it has {', '.join(names)[:300]}"
            )
        order = [position[_words(point)] for point in POINTS]
    values = np.reshape(annotation.keypoints, (-1, 3))[order]
    return np.where(values[:, 2:] > 0, values[:, :2], np.nan)


def _words(name: str) -> frozenset[str]:
    """So that "Left eye, outer corner" is eye_left_outer."""
    return frozenset(re.findall("[a-z]+", name.lower())) - _FILLER_WORDS


def _nearest_first(boxes: list[_CocoAnnotation], points: Floats) -> list[_CocoAnnotation]:
    def distance(box: _CocoAnnotation) -> float:
        left, top, width, height = box.bbox
        return float(np.nansum((points - (left + width / 2, top + height / 2)) ** 2))

    return sorted(boxes, key=distance)


def _read_picture(root: Location, file: PurePosixPath) -> bytes | None:
    """The picture, if it is in one of the places where the two tools put it."""
    images = root / "images"
    folders = [root, images, *(_children(images) if images.is_dir() else [])]
    stays_inside = not file.is_absolute() and ".." not in file.parts
    for name in [str(file), file.name] if stays_inside else [file.name]:
        for folder in folders:
            if (place := folder / name).is_file():
                return _read(place)
    return None


def _children(folder: Location) -> list[Location]:
    visible: list[Location] = [each for each in folder.iterdir() if not each.name.startswith(".")]
    return sorted(visible, key=lambda each: each.name)


def _read(file: Location) -> bytes:
    with file.open("rb") as opened:
        content = opened.read(_LARGEST_FILE + 1)
    if len(content) > _LARGEST_FILE:
        raise CastError(f"{file}: larger than the limit of {_LARGEST_FILE // 10**6} MB")
    return content
