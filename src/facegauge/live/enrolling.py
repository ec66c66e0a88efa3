"""Enrols from any mix of photos, videos, cameras and streams."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from facegauge.errors import VideoError
from facegauge.live.address import Source, is_video, label_of
from facegauge.live.picking import UnfitVideoError, pick
from facegauge.people import names
from facegauge.people.enrolment import Enrolment, Skip, Skipped, take_sample
from facegauge.people.gallery import Gallery
from facegauge.people.records import Sample
from facegauge.vision import PhotoSource
from facegauge.vision.sources import expand, file_of

_Taken = tuple[str | None, Sample | Skipped]


def enroll_all(
    gallery: Gallery, people: Iterable[tuple[str, Sequence[Source]]], *, force: bool = False
) -> Iterator[Enrolment]:
    """As `Gallery.enroll_all`, with a few frames picked from each video, in folders too."""
    listed = ((names.tidy(name), list(each_source(sources))) for name, sources in people)
    for filmed, group in groupby(listed, key=lambda person: any(map(is_video, person[1]))):
        if not filmed:
            photos = ((name, map(str, sources)) for name, sources in group)
            yield from gallery.enroll_all(photos, force=force)
            continue
        for name, sources in group:
            taken = [each for source in sources for each in _take(gallery, source)]
            yield gallery.enroll_samples(name, taken, force=force)


def each_source(sources: Iterable[Source]) -> Iterator[Source]:
    """Each source in turn; a folder gives its photos, and then its videos."""
    for source in sources:
        if isinstance(source, int):
            yield source
        else:
            yield from sorted(expand(source, also=is_video), key=is_video)


def _take(gallery: Gallery, source: Source) -> list[_Taken]:
    try:
        photos: Sequence[PhotoSource] = pick(gallery, source) if is_video(source) else [str(source)]
    except VideoError as error:
        label = label_of(source)
        code = error.code if isinstance(error, UnfitVideoError) else Skip.UNREADABLE
        return [(label, Skipped(code, str(error).removeprefix(f"{label}: ")))]
    return [(file_of(photo), take_sample(gallery.finder, photo)) for photo in photos]
