"""Takes photos from a video, a camera or a stream: the best for enrolment, or a plain sample."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from facegauge.errors import VideoError
from facegauge.live.address import Source, is_live, is_video, label_of
from facegauge.live.candidates import is_dark
from facegauge.live.video import Video
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import FixedBands, Profile
from facegauge.matching.space import EmbeddingSpace
from facegauge.people.crowd import Crowd, Individual
from facegauge.people.examining import (
    SEVERAL_IN_VIDEO,
    Appearance,
    ExaminedFile,
    Skip,
    Skipped,
    main_of,
    sample_of,
    why_unusable,
)
from facegauge.people.gallery import Gallery
from facegauge.people.records import Sample
from facegauge.vision import DetectedFace, FaceFinder, Photo, Quality

__all__ = ["examine_video", "frame_at", "is_live", "is_video", "label_of", "pick", "sample"]

FEWEST, MOST = 5, 7  # frames that are kept of a person
POSING = 6.0  # seconds for which a camera is watched, once it shows a face
_WAITING = 20.0  # seconds for which it may show none
_MOST_FRAMES = 120  # that are looked at closely
_MOST_FACES = 6  # in one frame, the largest
_CROP_SIDE = 640  # pixels kept around a face, at most
_COPY, _NEAR_COPY = 0.985, 0.96  # similarities of two frames

_NOBODY = Skipped(Skip.NO_FACE, "no frame shows a face clearly; face the camera, from nearer")


@dataclass(frozen=True, slots=True, eq=False)
class _FrameFace:
    """A usable face in one frame."""

    time: float
    sample: Sample
    quality: Quality
    score: float  # the detector's, which falls when something hides the face
    mesh_fits: bool
    is_main: bool
    picture: Photo | None  # the face and its surroundings, for `pick`


def pick(gallery: Gallery, source: Source) -> list[Photo]:
    """Picks sharp, varied frames of the main person in a video, to give to `Gallery.enroll`.

    Args:
        gallery: Its model looks at the frames. Nothing is stored in it.
        source: A video file, a camera's index or a stream's address.

    Returns:
        Five to seven frames, in order and named like `ada.mp4@1.2s`. There are fewer only if the
        video has no more that differ.

    Raises:
        VideoError: It cannot be read, shows nobody clearly, or shows two people for about as long.

    Example:
        >>> gallery.enroll("Ada", pick(gallery, "ada.mp4"))  # doctest: +SKIP
    """
    frames = list(_frames_with_faces(gallery.finder, source, None, pictures=True))
    people, has_main = _people_in(frames, gallery.profile)
    own = [each for each in people[0] if each.picture] if has_main else []
    if not own:
        raise VideoError(f"{label_of(source)}: {(SEVERAL_IN_VIDEO if frames else _NOBODY).reason}")
    return [each.picture for each in _best(own) if each.picture]


def examine_video(gallery: Gallery, source: Source, face: int | None = None) -> ExaminedFile:
    """The best frames of each person in a video, or only of each frame's `face`th largest face.

    Raises:
        VideoError: It cannot be read.
    """
    frames = list(_frames_with_faces(gallery.finder, source, face, pictures=False))
    people, has_main = _people_in(frames, gallery.profile)
    faces = [
        Appearance([each.sample for each in _best(own)], is_main=has_main and own is people[0])
        for own in people
    ]
    return ExaminedFile(label_of(source), faces, None if faces else _NOBODY)


def frame_at(source: Source, seconds: float) -> Photo:
    """The first frame at or after a time. Raises VideoError if the video has none."""
    with Video(source, start=seconds) as video:
        for photo, _ in video:
            if photo:
                photo.file = f"{video.label}@{seconds:g}s"
                return photo
        length = f", after {video.frames / video.rate:.1f} s" if video.frames else ""
    raise VideoError(f"{video.label}: it ends before {seconds:g} s{length}")


def sample(source: Source, *, seconds: float = 5.0, count: int = 15) -> list[Photo]:
    """Up to `count` frames, spread evenly over the first `seconds` that are not dark."""
    photos: list[Photo] = []
    start = math.inf
    with closing(_frames(source, seconds / count)) as frames:
        for photo, time in frames:
            start = min(start, time if photo else math.inf)
            if time - start >= seconds or (not photos and time > _WAITING and is_live(source)):
                break
            photos += [photo] if photo else []
    if not photos:
        raise VideoError(f"{label_of(source)}: every frame is dark; uncover the lens or add light")
    return photos[:count]


def _frames(source: Source, step: float) -> Generator[tuple[Photo | None, float], None, None]:
    """A named frame every `step` seconds, with None for those that are dark or missing."""
    due = 0.0
    with Video(source) as video:
        for photo, time in video:
            if photo is None or is_dark(photo):
                yield None, time
            elif time >= due:
                due = time + 0.95 * step
                photo.file = f"{video.label}@{time:.1f}s"
                yield photo, time


def _frames_with_faces(
    finder: FaceFinder, source: Source, number: int | None, *, pictures: bool
) -> Iterator[list[_FrameFace]]:
    """The usable faces of some frames. The longer a video runs, the further apart these are."""
    count, first, due = 0, math.inf, 0.0
    with closing(_frames(source, 0.1)) as frames:
        for photo, time in frames:
            if is_live(source) and time > (first + POSING if count else _WAITING):
                return
            if photo is None or time < due:
                continue
            found = finder.locate(photo)
            found = found[number - 1 : number] if number else found
            main, faces = main_of(found), []
            for face in (each for each in found[:_MOST_FACES] if not why_unusable(each)):
                taken, is_main = sample_of(finder, photo, face), face is main
                assert taken.quality
                picture = _cut(photo, face) if pictures and is_main else None
                seen = (taken.quality, face.score, face.mesh_fits)
                faces.append(_FrameFace(time, taken, *seen, is_main, picture))
            if not faces:
                due = time + min(time / 20, 0.5)
                continue
            yield faces
            count, first = count + 1, min(first, time)
            due = time + (time - first) / 30
            if count == _MOST_FRAMES:
                return


def _cut(photo: Photo, face: DetectedFace) -> Photo:
    """The face and its surroundings, so that the frames need not all stay in memory."""
    reach, centre = 1.5 * face.box.side, face.box.centre
    times = 2 ** max(0, math.ceil(math.log2(min(2 * reach, max(photo.size)) / _CROP_SIDE)))
    rows, columns = (
        slice(max(0, round((middle - reach) / times)), round((middle + reach) / times))
        for middle in (centre.imag, centre.real)
    )
    pixels = photo.reduced(times)[rows, columns].copy()
    return Photo.from_array(pixels, order="RGB", file=photo.file)


def _people_in(
    frames: list[list[_FrameFace]], profile: Profile | None
) -> tuple[list[list[_FrameFace]], bool]:
    """Each person's faces, and whether the video is clearly of the first person.

    It is if they are the main face of over twice as many frames as anyone else.
    """
    if not frames:
        return [], False
    seen = {Appearance([f.sample], is_main=f.is_main): f for frame in frames for f in frame}
    each = iter(seen)
    files = [ExaminedFile(None, [next(each) for _ in frame]) for frame in frames]
    crowd = Crowd(files, Matcher(profile=profile or _own_scale(frames)))
    people, free = list[Individual](), crowd.groups
    while free and len(people) < 2 * _MOST_FACES:
        # One person's grainy frames may not match each other, and are no sign of a second person.
        people.append(crowd.around(free[0], free, lenient=not free[0].has_good))
        free = [group for group in free if group not in people[-1].groups]

    def frames_as_main(person: Individual) -> int:
        return sum(face.is_main for face in person.faces.values())

    people.sort(key=lambda person: -frames_as_main(person))
    most, *others = map(frames_as_main, people)
    # Only frames that match are kept, since the most varied ones would be any intruder's.
    sure = [[seen[f] for at, f in p.faces.items() if at not in p.unclear] for p in people]
    return sure, most > 2 * max(others, default=0)


def _own_scale(frames: list[list[_FrameFace]]) -> Profile:
    """For a model that is not calibrated: one person lies about as far apart as most frames do."""
    embeddings = np.stack([frame[0].sample.embedding for frame in frames])
    limit = 1.7 * float(np.median(EmbeddingSpace().distances(embeddings, embeddings))) + 1e-3
    bands = FixedBands(strong=0, threshold=limit, reject=limit)
    return Profile(name="video", model="any", measured_on="One video.", bands=bands)


def _best(person: list[_FrameFace]) -> list[_FrameFace]:
    """A few sharp, varied frames of one person, in order of time."""
    embeddings = np.stack([each.sample.embedding for each in person])
    typical_first = [person[row] for row in np.argsort(-embeddings @ embeddings.mean(axis=0))]
    return sorted(_varied(_sharpest(typical_first)), key=lambda each: each.time)


def _sharpest(person: list[_FrameFace]) -> list[list[_FrameFace]]:
    """Ever wider choices of frames, from the sharp, lit and typical ones to all of them."""
    # The mesh fits no covered face, but no grainy one either, so at night it must not be required.
    meshed = [each for each in person if each.mesh_fits]
    person = meshed if len(meshed) >= min(FEWEST, len(person) / 2) else person
    sound = [each for each in person if not each.quality.faults] or person
    typical = sound[: math.ceil(0.85 * len(sound))]  # the oddest have a hand over the face
    usual = np.percentile([each.score for each in typical], 75)
    clear = [each for each in typical if each.score >= usual - 0.02]
    # Against the middle ones and not the sharpest, as fingers and hair also count as detail.
    least = 0.85 * np.percentile([each.quality.sharpness for each in clear], 60)
    sharp = [[e for e in some if e.quality.sharpness >= least] for some in (clear, typical)]
    return [*sharp, sound]


def _varied(choices: list[list[_FrameFace]]) -> list[_FrameFace]:
    """Starts from the most typical, and keeps adding the frame least like those it has."""
    chosen = [choices[0][0]]
    for choice in choices:
        embeddings = np.stack([each.sample.embedding for each in choice])
        while len(chosen) < (MOST if choice is choices[0] else FEWEST):
            taken = np.stack([each.sample.embedding for each in chosen])
            similarity = (embeddings @ taken.T).max(axis=1)
            if similarity.min() > (_COPY if len(chosen) < FEWEST else _NEAR_COPY):
                break
            chosen.append(choice[int(similarity.argmin())])
    return chosen
