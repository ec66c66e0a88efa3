"""The faces of an upload, and whom they resemble, in CompreFace's shapes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, model_validator

from facegauge.matching.match import Probe
from facegauge.matching.matcher import Matcher
from facegauge.people.examining import Skipped, take_sample
from facegauge.people.gallery import Gallery
from facegauge.people.identify import probe_of
from facegauge.people.records import Sample, StoredPhoto
from facegauge.vision import DetectedFace, Face, FaceFinder, Photo
from facegauge.vision.face import NO_FACE
from facegauge.web.compreface.codes import CodedError, ErrorCode
from facegauge.web.uploads import Upload

_DECIMALS = 5
_EVERYONE = -1


class Options(BaseModel):
    """Which faces to answer for, and what to say about each."""

    limit: int = Field(0, ge=0, description="Only this many of the largest faces; 0 is all")
    det_prob_threshold: float = Field(0, ge=0, le=1, description="The detector's least score")
    prediction_count: int = Field(1, description="Subjects for each face; -1 is all")
    face_plugins: str = Field("", description="`landmarks`, `calculator`; others are ignored")
    status: bool = Field(False, description="Adds timings and the models' names")

    @model_validator(mode="before")
    @classmethod
    def _blank_is_default(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value != ""}

    def wants(self, plugin: str) -> bool:
        return plugin in map(str.strip, self.face_plugins.split(","))


@dataclass(frozen=True, slots=True)
class FaceBox:
    """In the upright photo's pixels, with the detector's score."""

    probability: float
    x_min: int
    y_min: int
    x_max: int
    y_max: int


@dataclass(frozen=True, slots=True)
class Prediction:
    """A subject, with the gauge's confidence as `similarity`."""

    subject: str
    similarity: float


@dataclass(frozen=True, slots=True, kw_only=True)
class FoundFace:
    """Fields that were not asked for are left out."""

    box: FaceBox
    subjects: list[Prediction] | None = None  # when recognising
    subject: str | None = None  # when verifying
    similarity: float | None = None  # when verifying
    landmarks: list[tuple[int, int]] | None = None
    embedding: list[float] | None = None
    execution_time: dict[str, float] | None = None  # milliseconds


@dataclass(frozen=True, slots=True)
class FoundFaces:
    """Largest first."""

    result: list[FoundFace]
    plugins_versions: dict[str, str] | None = None


def recognise(gallery: Gallery, upload: Upload, options: Options) -> FoundFaces:
    """Each face with its nearest subjects, whether or not they are near enough for a name."""
    matcher = gallery.matcher()
    count = subjects_wanted(matcher, options.prediction_count)
    result = [
        replace(found, subjects=nearest(matcher, probe_of(face), count))
        for face, found in _faces(gallery.finder, upload, options)
    ]
    return FoundFaces(result, _versions(gallery, options))


def verify(gallery: Gallery, stored: StoredPhoto, upload: Upload, options: Options) -> FoundFaces:
    """Each face against one stored photo, as a gallery of that photo alone would answer."""
    matcher = gallery.matcher().against(stored.name, [probe_of(stored.sample)])
    result = [
        replace(
            found, subject=stored.name, similarity=nearest(matcher, probe_of(face), 1)[0].similarity
        )
        for face, found in _faces(gallery.finder, upload, options)
    ]
    return FoundFaces(result, _versions(gallery, options))


def examine(gallery: Gallery, upload: Upload, least_score: float) -> Sample | Skipped:
    """What the gallery would keep of a photo to enrol."""
    finder, photo = gallery.finder, upload.photo()
    if least_score:
        _locate(finder, photo, least_score)
    return take_sample(finder, photo)


def _locate(finder: FaceFinder, photo: Photo, least_score: float) -> list[DetectedFace]:
    located = finder.locate(photo)
    if not located:
        raise CodedError(ErrorCode.NO_FACE, NO_FACE)
    if (best := max(each.score for each in located)) < least_score:
        raise CodedError(
            ErrorCode.NO_FACE,
            f"no face reaches det_prob_threshold {least_score}; the best scores {best:.3f}, "
            "so lower it to 0.8",
        )
    return [each for each in located if each.score >= least_score]


def _faces(
    finder: FaceFinder, upload: Upload, options: Options
) -> Iterator[tuple[Face, FoundFace]]:
    started = time.perf_counter()
    photo = upload.photo()
    located = _locate(finder, photo, options.det_prob_threshold)
    detecting = _milliseconds_since(started)
    for detected in located[: options.limit or None]:
        started = time.perf_counter()
        face = finder.describe(photo, detected)
        times = {"detector": detecting, "calculator": _milliseconds_since(started)}
        marks = [(round(mark.real), round(mark.imag)) for mark in face.marks]
        found = FoundFace(
            box=FaceBox(round(face.score, _DECIMALS), *face.box),
            landmarks=marks if options.wants("landmarks") else None,
            embedding=face.embedding.tolist() if options.wants("calculator") else None,
            execution_time=times if options.status else None,
        )
        yield face, found


def subjects_wanted(matcher: Matcher, prediction_count: int) -> int:
    """How many subjects to list for each face."""
    if prediction_count < 1 and prediction_count != _EVERYONE:
        raise CodedError(
            ErrorCode.BAD_PREDICTION_COUNT,
            f"prediction_count must be 1 or more, or -1; got {prediction_count}",
        )
    everyone = prediction_count == _EVERYONE
    return matcher.people if everyone else min(prediction_count, matcher.people)


def nearest(matcher: Matcher, probe: Probe, count: int) -> list[Prediction]:
    """The nearest subjects, nearest first."""
    if not count:
        return []
    distances = matcher.search(probe).distances
    rows = np.argpartition(distances, count - 1)[:count]
    confidence = matcher.gauge.confidence
    return [
        Prediction(matcher.index.names[row], round(confidence(float(distances[row])), _DECIMALS))
        for row in rows[distances[rows].argsort()]
    ]


def _versions(gallery: Gallery, options: Options) -> dict[str, str] | None:
    models = {"detector": "facegauge.yunet", "calculator": f"facegauge.{gallery.model}"}
    return models if options.status else None


def _milliseconds_since(start: float) -> float:
    return round(1000 * (time.perf_counter() - start), 1)
