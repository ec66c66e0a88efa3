"""Enrols from any mix of photos, videos, cameras and streams."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from facegauge.errors import VideoError
from facegauge.live.address import Source, is_live, is_video, label_of
from facegauge.live.picking import examine_video, frame_at
from facegauge.people import names
from facegauge.people.enrolment import Enrolment
from facegauge.people.examining import (
    ExaminedFile,
    Skip,
    Skipped,
    check_face_number,
    examine_photo,
    examine_photos,
)
from facegauge.people.gallery import Gallery
from facegauge.vision.sources import expand

_TIME = re.compile(r"((?:\d{1,3}:){0,2}(?:\d{1,7}(?:\.\d*)?|\.\d+))s?")  # 12.5, 12.5s or 1:02:03


def enroll_all(
    gallery: Gallery,
    people: Iterable[tuple[str, Sequence[Source]]],
    *,
    force: bool = False,
    face: int | None = None,
) -> Iterator[Enrolment]:
    """As `Gallery.enroll_all`, but it also takes videos, in folders too, and `VIDEO@SECONDS`."""
    check_face_number(face)
    listed = ((names.tidy(name), list(each_source(sources))) for name, sources in people)
    for filmed, group in groupby(listed, key=lambda person: any(map(_is_filmed, person[1]))):
        if not filmed:
            photos = ((name, map(str, sources)) for name, sources in group)
            yield from gallery.enroll_all(photos, force=force, face=face)
            continue
        for name, sources in group:
            yield gallery.enroll_examined(name, list(_examine(gallery, sources, face)), force=force)


def each_source(sources: Iterable[Source]) -> Iterator[Source]:
    """Each source in turn; a folder gives its photos, and then its videos."""
    for source in sources:
        if isinstance(source, int):
            yield source
        else:
            yield from sorted(expand(source, also=is_video), key=is_video)


def _moment_of(source: Source) -> tuple[str, str] | None:
    """The two parts of VIDEO@SECONDS. A file that really has such a name comes first."""
    video, _, time = str(source).rpartition("@")
    exists = os.path.lexists(str(source))
    return (video, time) if is_video(video) and not (is_live(video) or exists) else None


def _is_filmed(source: Source) -> bool:
    return bool(_moment_of(source)) or is_video(source)


def _examine(
    gallery: Gallery, sources: Sequence[Source], face: int | None
) -> Iterator[ExaminedFile]:
    for filmed, group in groupby(sources, key=_is_filmed):
        if filmed:
            yield from (_examine_filmed(gallery, source, face) for source in group)
        else:
            yield from examine_photos(gallery.finder, map(str, group), face=face)


def _examine_filmed(gallery: Gallery, source: Source, face: int | None) -> ExaminedFile:
    moment = _moment_of(source)
    try:
        if not moment:
            return examine_video(gallery, source, face)
        return examine_photo(gallery.finder, frame_at(moment[0], _seconds(moment[1])), face)
    except VideoError as error:
        label = label_of(moment[0] if moment else source)
        problem = Skipped(Skip.UNREADABLE, str(error).removeprefix(f"{label}: "))
        return ExaminedFile(f"{label}@{moment[1]}" if moment else label, problem=problem)


def _seconds(text: str) -> float:
    if not (time := _TIME.fullmatch(text)):
        raise VideoError(f"{text!r} is not a time; write seconds, as in @12.5, or @1:30")
    return float(sum(float(part) * 60**n for n, part in enumerate(reversed(time[1].split(":")))))
