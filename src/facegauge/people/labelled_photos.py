"""Labelled embeddings from a folder per person."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from facegauge.arrays import Floats
from facegauge.errors import PhotoError
from facegauge.files import StrPath
from facegauge.people.labelled import Labelled, LeftOut, Progress, short_name
from facegauge.vision import FaceFinder, Outline, Photo, dominant
from facegauge.vision.crop import crop_of
from facegauge.vision.sources import by_person, expand


def photos_by_person(root: StrPath) -> list[tuple[str, str]]:
    """The person and path of every photo."""
    found = ((name, folder, file) for name, folder in by_person(root) for file in expand(folder))
    return [(name, file) for name, folder, file in found if file != folder]


def embed_photos(
    root: StrPath,
    photos: Sequence[tuple[str, str]],
    finder: FaceFinder,
    *,
    centred: bool = False,
    progress: Progress | None = None,
) -> Labelled:
    """Takes the main face of each (person, path); if `centred`, as in LFW, the middle one."""

    def subject(outlines: Sequence[Outline]) -> Outline:
        if centred and outlines:
            middle = complex(*outlines[0].photo_size) / 2
            return min(outlines, key=lambda each: abs(each.box.centre - middle))
        return dominant(outlines, clearly=False)

    def embed(job: tuple[str, str]) -> tuple[Floats, bool] | LeftOut:
        outlines = None
        try:
            photo = Photo.of(job[1])
            outlines = finder.locate(photo)
            outline = subject(outlines)
            return finder.describe(photo, outline).embedding, outline.in_profile
        except PhotoError as error:
            return LeftOut(*job, str(error), unreadable=outlines is None)

    def crop(row: int) -> bytes | None:
        with suppress(PhotoError):
            photo = Photo.of(kept[row][1])
            return crop_of(photo, subject(finder.locate(photo)))
        return None

    results = finder.map(embed, photos)
    outcomes = list(progress(results, len(photos)) if progress else results)
    faces = [each for each in outcomes if isinstance(each, tuple)]
    kept = [photo for photo, each in zip(photos, outcomes, strict=True) if isinstance(each, tuple)]
    return Labelled(
        source=short_name(root),
        embeddings=np.array([embedding for embedding, _ in faces]),
        labels=[name for name, _ in kept],
        files=[file for _, file in kept],
        side_on=np.array([side_on for _, side_on in faces], bool),
        left_out=tuple(each for each in outcomes if isinstance(each, LeftOut)),
        crop=crop,
    )
