"""Looks at one file for enrolment: which faces it shows, and what a gallery would keep of each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from typing import Self

from facegauge.errors import PhotoError, UsageError
from facegauge.people.records import Sample
from facegauge.vision import Box, DetectedFace, FaceFinder, Photo, PhotoSource, dominant
from facegauge.vision.batch import apply
from facegauge.vision.crop import crop_of
from facegauge.vision.face import NO_FACE
from facegauge.vision.sources import file_of

_LEAST_SIZE = 24  # pixels; smaller faces resemble each other more than their owners
_FRAME_TIME = re.compile(r"@[0-9.]+s$")  # ends the name of a video's frame


class Skip(StrEnum):
    """Why a photo was not kept."""

    UNREADABLE = "unreadable"
    NO_FACE = "no-face"
    AMBIGUOUS = "ambiguous"
    UNUSABLE = "unusable"
    DUPLICATE = "duplicate"
    OTHER_PERSON = "other-person"


@dataclass(frozen=True, slots=True)
class Skipped:
    """Why a file gives nothing to keep.

    Attributes:
        code: The kind of cause.
        reason: The cause and the way out, in words.
    """

    code: Skip
    reason: str


_SEVERAL_FACES = Skipped(Skip.AMBIGUOUS, "it shows several faces, and none stands out")
SEVERAL_IN_VIDEO = Skipped(
    Skip.AMBIGUOUS, "it shows several people; film one alone, or give a moment as VIDEO@SECONDS"
)


@dataclass(frozen=True, slots=True, eq=False)
class Appearance:
    """One person in one file: a face in a photo, or the best frames of someone in a video."""

    samples: Sequence[Sample]  # empty if it is unusable
    box: Box | None = None  # in a photo
    is_main: bool = True  # the file is clearly of this person
    unusable: Skipped | None = None


@dataclass(frozen=True, slots=True, eq=False)
class ExaminedFile:
    """The people in one photo or video, the largest face first; or why there are none."""

    file: str | None
    faces: Sequence[Appearance] = ()
    problem: Skipped | None = None

    @classmethod
    def of(cls, file: str | None, outcome: Sample | Skipped) -> Self:
        """For a file whose one face is already known."""
        if isinstance(outcome, Skipped):
            return cls(file, problem=outcome)
        return cls(file, [Appearance([outcome])])

    def main_face(self) -> Appearance | Skipped:
        """The face that the file is clearly of, or why it has none that can be used."""
        if self.problem:
            return self.problem
        for face in self.faces:
            if face.is_main:
                return face.unusable or face
        usable = any(face.samples for face in self.faces)
        several = _SEVERAL_FACES if self.faces[0].box else SEVERAL_IN_VIDEO
        return several if usable else self.faces[0].unusable or several

    def narrowed_to(self, face: Appearance) -> Self:
        """As if the file showed only this one of its faces."""
        return replace(self, faces=[replace(face, is_main=True)])


def video_of(file: str | None) -> str | None:
    """The video from which a photo was taken, if the photo's name says so."""
    video, is_frame = _FRAME_TIME.subn("", file or "")
    return video if is_frame else None


def check_face_number(face: int | None) -> None:
    """Raises UsageError unless it is None, or counts from 1."""
    if face is not None and face < 1:
        raise UsageError(f"faces are counted from 1, the largest; got {face}")


def why_unusable(face: DetectedFace) -> Skipped | None:
    """Such faces match strangers who are seen as badly, which would break the stranger rate."""
    if (size := face.box.side) < _LEAST_SIZE:
        return Skipped(Skip.UNUSABLE, f"the face is only {size} px high; move closer")
    if face.is_side_view:
        return Skipped(Skip.UNUSABLE, "seen from the side; use a photo that shows both eyes")
    return None


def main_of(faces: Sequence[DetectedFace]) -> DetectedFace | None:
    """The face that is clearly the largest and most central, if one is."""
    with suppress(PhotoError):
        return dominant(faces)
    return None


def sample_of(finder: FaceFinder, photo: Photo, found: DetectedFace) -> Sample:
    """What a gallery would keep of one face."""
    face = finder.describe(photo, found)
    return Sample(photo.file, face.embedding, crop_of(photo, found), face.quality, face.magnitude)


def examine_photo(
    finder: FaceFinder, source: PhotoSource, face: int | None = None, *, only_main: bool = False
) -> ExaminedFile:
    """Every face in a photo, or only the `face`th largest. A bad photo has a `problem`.

    With `only_main`, the faces beside the main one are left out, which is quicker.
    """
    check_face_number(face)
    file = file_of(source)
    try:
        photo = Photo.of(source)
        found = finder.locate(photo)
    except PhotoError as error:
        return ExaminedFile(file, problem=Skipped(Skip.UNREADABLE, str(error)))
    if not found:
        return ExaminedFile(file, problem=Skipped(Skip.NO_FACE, NO_FACE))
    if face is not None:
        if face > len(found):
            reason = f"it has no face {face}; the number of faces found is {len(found)}"
            return ExaminedFile(file, problem=Skipped(Skip.NO_FACE, reason))
        found = [found[face - 1]]
    main, faces = main_of(found), []
    if only_main and not main:
        return ExaminedFile(
            file, problem=Skipped(Skip.AMBIGUOUS, "two faces of similar size; crop to one")
        )
    for each in [main] if only_main and main else found:
        unusable = why_unusable(each)
        samples = [] if unusable else [sample_of(finder, photo, each)]
        faces.append(Appearance(samples, each.box, each is main, unusable))
    return ExaminedFile(file, faces)


def examine_photos(
    finder: FaceFinder,
    sources: Iterable[PhotoSource],
    cluster: str | None = None,
    face: int | None = None,
) -> Iterator[ExaminedFile]:
    """As `examine_photo`, for many photos in order, on all cores."""
    for file, result in apply(finder, partial(examine_photo, face=face), sources, cluster):
        if isinstance(result, PhotoError):
            yield ExaminedFile(file, problem=Skipped(Skip.UNREADABLE, str(result)))
        else:
            yield result


def take_sample(finder: FaceFinder, source: PhotoSource) -> Sample | Skipped:
    """What a gallery would keep of a photo's main face, or why it is of no use."""
    face = examine_photo(finder, source, only_main=True).main_face()
    return face if isinstance(face, Skipped) else face.samples[0]
