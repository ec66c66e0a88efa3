"""Takes photos from a video, a camera or a stream: the best for enrolment, or a plain sample."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from facegauge.arrays import Floats
from facegauge.errors import PhotoError, VideoError
from facegauge.live.address import Source, is_live, is_video, label_of
from facegauge.live.candidates import is_dark
from facegauge.live.video import Video
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import Profile
from facegauge.matching.space import EmbeddingSpace
from facegauge.people.enrolment import Skip
from facegauge.people.gallery import Gallery
from facegauge.vision import DetectedFace, FaceFinder, Photo, Quality, dominant

__all__ = ["UnfitVideoError", "is_live", "is_video", "label_of", "pick", "sample"]

FEWEST, MOST = 5, 7
POSING = 6.0  # seconds for which a camera is watched, once it shows a face
_WAITING = 20.0  # seconds for which it may show none
_CANDIDATES = 120
_CROP_SIDE = 640  # pixels kept around a face, at most
_COPY, _NEAR_COPY = 0.985, 0.96  # similarities of two frames
_ONE_PERSON = 0.86  # of the threshold for a gallery of one: look-alikes stay further off


class UnfitVideoError(VideoError):
    """A video can be read, but does not show one person to enrol."""

    def __init__(self, source: Source, code: Skip, reason: str) -> None:
        super().__init__(f"{label_of(source)}: {reason}")
        self.code = code


@dataclass(frozen=True, slots=True, eq=False)
class _UsableFrame:
    time: float
    photo: Photo
    embedding: Floats
    quality: Quality
    score: float  # the detector's, which falls when something hides the face


def pick(gallery: Gallery, source: Source) -> list[Photo]:
    """Five to seven sharp, varied frames of the one person in a video, for `Gallery.enroll`.

    There are fewer only if it has no more that differ. Raises VideoError if it shows nobody
    clearly, or two people for a similar time.
    """
    candidates = list(_candidates(gallery.finder, source))
    if not candidates:
        reason = "no frame shows one face clearly; face the camera, alone"
        raise UnfitVideoError(source, Skip.NO_FACE, reason)
    person, rest = _one_person(candidates, gallery.profile)
    if rest and len(_one_person(rest, gallery.profile)[0]) > len(person) / 2:
        raise UnfitVideoError(source, Skip.AMBIGUOUS, "it shows several people; film one alone")
    return [each.photo for each in sorted(_varied(_sharpest(person)), key=lambda each: each.time)]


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


def _candidates(finder: FaceFinder, source: Source) -> Iterator[_UsableFrame]:
    """Frames with one clear face; the longer a video runs, the further apart they are."""
    found, first, due = 0, math.inf, 0.0
    with closing(_frames(source, 0.1)) as frames:
        for photo, time in frames:
            if is_live(source) and time > (first + POSING if found else _WAITING):
                return
            if photo is None or time < due:
                continue
            try:
                outline = dominant(finder.locate(photo))
            except PhotoError:
                due = time + min(time / 20, 0.5)
                continue
            if outline.mesh_fits and not outline.is_side_view:
                found, first = found + 1, min(first, time)
                embedding = finder.describe(photo, outline).embedding
                quality = outline.quality_in(photo)
                yield _UsableFrame(time, _cut(photo, outline), embedding, quality, outline.score)
                due = time + (time - first) / 30
            if found == _CANDIDATES:
                return


def _cut(photo: Photo, outline: DetectedFace) -> Photo:
    """The face and its surroundings, so that the frames need not all stay in memory."""
    x0, y0, x1, y1 = outline.box
    reach, centre = 1.5 * max(x1 - x0, y1 - y0), outline.box.centre
    times = 2 ** max(0, math.ceil(math.log2(min(2 * reach, max(photo.size)) / _CROP_SIDE)))
    rows, columns = (
        slice(max(0, round((middle - reach) / times)), round((middle + reach) / times))
        for middle in (centre.imag, centre.real)
    )
    pixels = photo.reduced(times)[rows, columns].copy()
    return Photo.from_array(pixels, order="RGB", file=photo.file)


def _one_person(
    candidates: list[_UsableFrame], profile: Profile | None
) -> tuple[list[_UsableFrame], list[_UsableFrame]]:
    """The frames of whoever is seen most, the most typical first, and those of anyone else."""
    space = profile.space if profile else EmbeddingSpace()
    embeddings = np.stack([each.embedding for each in candidates])
    points = space.points(embeddings)
    between = space.distances(points, points)
    # A model that is not calibrated has no scale but the video's own.
    unit = Matcher(profile=profile).threshold if profile else 2 * float(np.median(between))
    near = between <= _ONE_PERSON * unit + 1e-4
    core = near[np.exp(-between / (unit + 1e-4) * 4).sum(axis=1).argmax()]
    distances = space.distances(space.template(embeddings[core]), points)
    return (
        [candidates[row] for row in distances.argsort() if core[row]],
        [each for each, inside in zip(candidates, core, strict=True) if not inside],
    )


def _sharpest(person: list[_UsableFrame]) -> list[list[_UsableFrame]]:
    """Ever wider choices of frames, from the sharp, lit and typical ones to all of them."""
    sound = [each for each in person if not each.quality.faults] or person
    typical = sound[: math.ceil(0.85 * len(sound))]  # the oddest have a hand over the face
    usual = np.percentile([each.score for each in typical], 75)
    clear = [each for each in typical if each.score >= usual - 0.02]
    # Against the middle ones and not the sharpest, as fingers and hair also count as detail.
    least = 0.85 * np.percentile([each.quality.sharpness for each in clear], 60)
    sharp = [[e for e in some if e.quality.sharpness >= least] for some in (clear, typical)]
    return [*sharp, sound]


def _varied(choices: list[list[_UsableFrame]]) -> list[_UsableFrame]:
    """Starts from the most typical, and keeps adding the frame least like those it has."""
    chosen = [choices[0][0]]
    for choice in choices:
        embeddings = np.stack([each.embedding for each in choice])
        while len(chosen) < (MOST if choice is choices[0] else FEWEST):
            likeness = (embeddings @ np.stack([each.embedding for each in chosen]).T).max(axis=1)
            if likeness.min() > (_COPY if len(chosen) < FEWEST else _NEAR_COPY):
                break
            chosen.append(choice[int(likeness.argmin())])
    return chosen
