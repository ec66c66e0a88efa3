"""Labelled embeddings from a folder per person."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from facegauge.errors import PhotoError
from facegauge.evaluation.labelled import Labelled, LeftOut, short_name
from facegauge.files import StrPath
from facegauge.matching.match import Probe
from facegauge.people.identify import probe_of
from facegauge.people.names import folder_fault
from facegauge.progress import Progress
from facegauge.vision import DetectedFace, FaceFinder, Photo, dominant
from facegauge.vision.batch import apply
from facegauge.vision.crop import crop_of
from facegauge.vision.decode import NO_PHOTOS


def embed_photos(
    root: StrPath,
    photos: Sequence[tuple[str, str]],
    finder: FaceFinder,
    *,
    centred: bool = False,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Labelled:
    """Takes the main face of each (person, path); if `centred`, as in LFW, the middle one."""

    def crop(row: int) -> bytes | None:
        with suppress(PhotoError):
            photo = Photo.of(kept[row][1])
            return crop_of(photo, _subject(finder.locate(photo), centred))
        return None

    results = apply(finder, partial(_embed, centred), (file for _, file in photos), cluster)
    kept, faces, left_out = [], [], []
    counted: Iterable[tuple[str, str]] = progress(photos) if progress else photos
    for photo, (_, outcome) in zip(counted, results, strict=True):
        if fault := folder_fault(photo[0]):
            left_out.append(LeftOut(*photo, fault, unreadable=True))
        elif isinstance(outcome, tuple):
            kept.append(photo)
            faces.append(outcome)
        else:
            unreadable = isinstance(outcome, PhotoError) and str(outcome) != NO_PHOTOS
            left_out.append(LeftOut(*photo, str(outcome), unreadable))
    return Labelled(
        source=short_name(root),
        embeddings=np.array([probe.embedding for probe, _ in faces]),
        probes=[probe for probe, _ in faces],
        labels=[name for name, _ in kept],
        files=[file for _, file in kept],
        side_view=np.array([side_view for _, side_view in faces], bool),
        left_out=tuple(left_out),
        crop=crop,
    )


def _subject(located: Sequence[DetectedFace], centred: bool) -> DetectedFace:
    if centred and located:
        middle = complex(*located[0].photo_size) / 2
        return min(located, key=lambda each: abs(each.box.centre - middle))
    return dominant(located, clearly=False)


def _embed(centred: bool, finder: FaceFinder, photo: Photo) -> tuple[Probe, bool] | str:
    """The subject's probe and whether it is a side view, or why there is no subject."""
    located = finder.locate(photo)
    try:
        detected = _subject(located, centred)
    except PhotoError as error:
        return str(error)
    return probe_of(finder.describe(photo, detected)), detected.is_side_view
