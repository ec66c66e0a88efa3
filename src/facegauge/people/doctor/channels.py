"""Detects red and blue swapped between the enrolment and the probes."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from facegauge.people.doctor.finding import Code, Finding
from facegauge.people.doctor.person_photos import PersonPhotos
from facegauge.people.doctor.thresholds import DoctorThresholds
from facegauge.people.gallery import Gallery
from facegauge.people.records import Sample
from facegauge.vision import Photo
from facegauge.vision.crop import frame_of_crop

_CHECKED = 12  # photos; one source has one channel order
_TINT = 3  # levels by which blue must exceed red; grey photos have no order


def channel_order(
    gallery: Gallery, person: PersonPhotos, thresholds: DoctorThresholds, probes: Sequence[Sample]
) -> Iterator[Finding]:
    """Reports a swap if undoing it brings the probes nearer, and one side's skin looks blue.

    The first sign alone is not enough, as a swap moves an embedding very little.
    """
    crops = _crops(probes)
    stored = (gallery._store.photos(id=photo.id, crops=True) for photo in person.own[:_CHECKED])
    enrolled = _crops([photo.sample for found in stored for photo in found])
    if not crops or _is_blue(crops) == _is_blue(enrolled):
        return

    def distance(crops: list[bytes]) -> float:
        points = thresholds.space.points(np.array([gallery.finder.embed_crop(c) for c in crops]))
        return float(thresholds.space.distances(thresholds.template(person.own), points).mean())

    given, swapped = distance(crops), distance([_swapped(crop) for crop in crops])
    if swapped >= min(given, thresholds.matcher.stranger_distance):
        return
    blue, then = "probes", ""
    if not _is_blue(crops):
        blue, then = "enrolled photos", f" Then enrol {person.name} again."
    yield Finding(
        code=Code.CHANNEL_ORDER,
        people=[person.name],
        message=f"The probes match {person.name} better with red and blue swapped ({swapped:.2f} "
        f"against {given:.2f}), and the face is blue in the {blue}.",
        advice=f"Mend the program that made the {blue}: OpenCV's frames are BGR, so pass them as "
        f'Photo.from_array(frame, order="BGR").{then}',
    )


def _crops(samples: Sequence[Sample]) -> list[bytes]:
    return [sample.crop for sample in samples if sample.crop][:_CHECKED]


def _is_blue(crops: list[bytes]) -> bool:
    """Skin of every tone holds more red than blue."""
    colours = [frame_of_crop(crop)[56:96, 36:76].mean(axis=(0, 1)) for crop in crops]
    return 2 * sum(bool(blue > red + _TINT) for red, _, blue in colours) > len(crops)


def _swapped(crop: bytes) -> bytes:
    file = io.BytesIO()
    Image.fromarray(Photo(crop).pixels[..., ::-1]).save(file, "BMP")
    return file.getvalue()
