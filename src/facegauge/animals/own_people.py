"""Replaces a cast's human reference with a user's own people."""

from pathlib import Path

import numpy as np
from pydantic import ValidationError

from facegauge.animals.cast import Cast
from facegauge.animals.matcher import AnimalMatcher
from facegauge.animals.ranking import ARTICLE, Ranker
from facegauge.animals.reference import FEWEST_PEOPLE, Reference
from facegauge.animals.stored import CastError
from facegauge.arrays import Floats
from facegauge.errors import PhotoError
from facegauge.files import StrPath
from facegauge.vision.sources import expand

_ENOUGH_PEOPLE = 200  # for the balance to carry over to others like them


def with_people(cast: Cast, folder: StrPath, *, models: StrPath | None) -> tuple[Cast, list[str]]:
    """The cast with the folder's people as its reference, not yet balanced, and any warnings.

    Each folder inside is one person, and so is each loose photo.
    """
    if not Path(folder).is_dir():
        raise CastError(
            f"{folder}: not a folder; give one with a photo or a folder for each person"
        )
    files = [file for file in expand(folder) if Path(file) != Path(folder)]
    rankers = (Ranker(cast), Ranker(cast, ARTICLE))
    measured: dict[str, list[list[Floats]]] = {}
    for file, face in zip(files, AnimalMatcher(models=models).find_faces(files), strict=True):
        if not isinstance(face, PhotoError):
            person = Path(file).relative_to(folder).parts[0]
            measured.setdefault(person, []).append([ranker.measure(face) for ranker in rankers])
    used = sum(map(len, measured.values()))
    if len(measured) < FEWEST_PEOPLE:
        raise CastError(
            f"{folder}: a reference needs {FEWEST_PEOPLE} people who face the camera, and it has "
            f"{len(measured)} ({used} of {len(files)} photos can be used); add people, each as a "
            "photo or a folder"
        )

    people = [np.array(photos) for photos in measured.values()]
    try:
        steady, flat = (
            Reference.of(
                [photos[:, index] for photos in people],
                np.random.default_rng(0),
                spare_noise=ranker.reference.noise,
            )
            for index, ranker in enumerate(rankers)
        )
    except ValidationError as error:
        raise CastError(
            f"{folder}: the photos are all copies of one; use different ones"
        ) from error

    warnings = []
    if used < len(files):
        warnings.append(
            f"{len(files) - used:,} of {len(files):,} photos of people were left out: they are "
            "unreadable, or show no face or a turned one."
        )
    if len(people) < _ENOUGH_PEOPLE:
        warnings.append(
            f"The balance rests on {len(people)} people, so it is only rough for anyone else."
        )
    source = f"{len(people):,} people chosen by the cast's maker: one photo a person, shuffled."
    return cast.replace(steady=steady, flat=flat, human_source=source), warnings
