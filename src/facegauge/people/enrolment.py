"""Decides which photos join a person, and what to tell the user about each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from facegauge.arrays import Floats
from facegauge.errors import PhotoError
from facegauge.matching.match import Probe
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import Profile
from facegauge.people import names
from facegauge.people.records import Sample
from facegauge.people.store import Store
from facegauge.vision import FaceFinder, Photo, PhotoSource, dominant
from facegauge.vision.batch import apply
from facegauge.vision.crop import crop_of
from facegauge.vision.face import NO_FACE
from facegauge.vision.sources import file_of

ENOUGH_PHOTOS = 3
_COPY_SIMILARITY = 0.99  # copies of a file stay above this; two shots in a row fall below it
_COPY_GAP = (2 - 2 * _COPY_SIMILARITY) ** 0.5  # the same, as a straight line between unit vectors
_BLOCK = 128  # photos compared with the rest at once
_LEAST_SIZE = 24  # pixels; smaller faces resemble each other more than their owners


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
    """A photo that does not join."""

    code: Skip
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class EnrolledPhoto:
    """What became of one photo."""

    file: str | None
    name: str
    kept: bool
    id: int | None = None  # in the gallery, if kept
    code: Skip | None = None
    reason: str | None = None  # why it was skipped
    error: str | None = None  # set if it could not be read, or if its person ends up unenrolled
    advice: tuple[str, ...] = ()

    def __str__(self) -> str:
        notes = "; ".join(self.advice) if self.kept else self.reason
        outcome = f"{self.file or 'photo'}: {'kept' if self.kept else 'skipped'}"
        return f"{outcome}: {notes}" if notes else outcome


@dataclass(frozen=True, slots=True)
class Enrolment:
    """The outcome for one person."""

    name: str
    photos: list[EnrolledPhoto]
    total: int  # photos that the person now has
    advice: tuple[str, ...] = ()

    @property
    def kept(self) -> int:
        return sum(photo.kept for photo in self.photos)

    def __str__(self) -> str:
        head = f"{self.name}: kept {self.kept} of {len(self.photos)}, {self.total} in all"
        return "\n  ".join([head, *map(str, self.photos), *self.advice])


def take_sample(finder: FaceFinder, source: PhotoSource) -> Sample | Skipped:
    """What a gallery would keep of this photo, or why it is of no use."""
    try:
        photo = Photo.of(source)
        outlines = finder.locate(photo)
    except PhotoError as error:
        return Skipped(Skip.UNREADABLE, str(error))
    if not outlines:
        return Skipped(Skip.NO_FACE, NO_FACE)
    try:
        outline = dominant(outlines)
    except PhotoError as error:
        return Skipped(Skip.AMBIGUOUS, str(error))
    quality = outline.quality_in(photo)
    if quality.size < _LEAST_SIZE:
        return Skipped(Skip.UNUSABLE, f"the face is only {quality.size} px high; move closer")
    if outline.is_side_view:  # profiles match strangers' profiles, which would break the promise
        return Skipped(Skip.UNUSABLE, "seen from the side; use a photo that shows both eyes")
    embedding = finder.describe(photo, outline).embedding
    return Sample(file_of(source), embedding, crop_of(photo, outline), quality)


def take_samples(
    finder: FaceFinder, sources: Iterable[PhotoSource], cluster: str | None = None
) -> Iterator[tuple[str | None, Sample | Skipped]]:
    """Each photo's file and sample, in order, on all cores."""
    for file, taken in apply(finder, take_sample, sources, cluster):
        yield file, Skipped(Skip.UNREADABLE, str(taken)) if isinstance(taken, PhotoError) else taken


def enrol(
    store: Store,
    name: str,
    taken: Sequence[tuple[str | None, Sample | Skipped]],
    profile: Profile | None,
    others: Matcher | None,
    *,
    force: bool,
) -> Enrolment:
    """Stores the photos that belong, within the caller's write transaction."""
    person = store.person(name)
    name = person.name if person else names.tidy(name)
    held = [photo.sample for photo in store.photos(name)]
    offered = [outcome for _, outcome in taken if isinstance(outcome, Sample)]
    doubts = dict(zip(offered, screen(offered, held, profile) if offered else [], strict=True))
    kept = [sample for sample in offered if force or not doubts[sample]]
    ids = dict(zip(kept, store.add(name, kept) if kept else [], strict=True))
    total = len(held) + len(kept)

    def report(file: str | None, outcome: Sample | Skipped) -> EnrolledPhoto:
        skip = outcome if isinstance(outcome, Skipped) else doubts[outcome]
        if isinstance(outcome, Sample) and outcome in ids:
            advice = [*(outcome.quality.faults.values() if outcome.quality else ())]
            advice += [f"kept by force: {skip.reason}"] if skip else []
            return EnrolledPhoto(
                file=file, name=name, kept=True, id=ids[outcome], advice=(*advice,)
            )
        assert skip is not None
        error = skip.reason if skip.code is Skip.UNREADABLE or not total else None
        return EnrolledPhoto(
            file=file, name=name, kept=False, code=skip.code, reason=skip.reason, error=error
        )

    advice = []
    if 0 < total < ENOUGH_PHOTOS:
        advice.append("add more photos: five to seven, in different light and poses, work best")
    if others and kept and not held:
        double = others.match(Probe(np.mean([sample.embedding for sample in kept], axis=0))).name
        advice += [f"looks like {double}, who is already enrolled"] if double else []
    return Enrolment(name, [report(*each) for each in taken], total, tuple(advice))


def screen(
    offered: Sequence[Sample], held: Sequence[Sample], profile: Profile | None
) -> list[Skipped | None]:
    """For each offered photo, why it should not join those held; None if it should."""
    everything = [*held, *offered]
    embeddings = np.stack([sample.embedding for sample in everything])
    verdicts: dict[int, Skipped] = {}
    for row, twin in _nearest_earlier(embeddings, max(1, len(held))):
        # Other programs' embeddings may all lie close together, so only equal ones are copies.
        limit = _COPY_GAP if everything[row].crop else 1e-6 * np.linalg.norm(embeddings[row])
        if np.linalg.norm(embeddings[twin] - embeddings[row]) <= limit:
            original = everything[twin].file or "an enrolled photo"
            verdicts[row] = Skipped(Skip.DUPLICATE, f"a duplicate of {original}")
    if profile:
        distinct = [row for row in range(len(held), len(everything)) if row not in verdicts]
        for row in _outsiders(embeddings, list(range(len(held))), distinct, profile):
            verdicts[row] = Skipped(Skip.OTHER_PERSON, "plainly another person than the rest")
    return [verdicts.get(row) for row in range(len(held), len(everything))]


def _nearest_earlier(embeddings: Floats, first: int) -> Iterator[tuple[int, int]]:
    """Each row from `first` on, with the nearest row before it."""
    exact = embeddings.astype(float)  # 32 bits would blur a copy with a close neighbour
    halves = (exact**2).sum(axis=1) / 2
    for start in range(first, len(exact), _BLOCK):
        stop = start + _BLOCK
        nearness = exact[start:stop] @ exact[:stop].T
        nearness -= halves[:stop]
        nearness[:, start:][np.triu_indices(len(nearness))] = -np.inf
        yield from enumerate(nearness.argmax(axis=1).tolist(), start)


def plainly_other(profile: Profile) -> float:
    """Beyond this distance, two good photos show two people."""
    matcher = Matcher(profile=profile)
    return max(matcher.threshold, matcher.stranger_distance)


def _outsiders(
    embeddings: Floats, members: list[int], waiting: list[int], profile: Profile
) -> list[int]:
    """Grows the person from the photos that match, and returns the rows left over.

    A new person starts from the photo that most others agree with; in a tie, the first.
    """
    space = profile.space
    limit = plainly_other(profile)
    points = space.points(embeddings)
    if waiting and not members:
        voters = points[waiting[:500]]
        members = [waiting[int((space.distances(voters, voters) <= limit).sum(axis=1).argmax())]]
        waiting = [row for row in waiting if row != members[0]]
    while waiting:
        distances = space.distances(space.template(embeddings[members]), points[waiting])
        if distances.min() > limit:
            break
        members = members + [row for row, d in zip(waiting, distances, strict=True) if d <= limit]
        waiting = [row for row, d in zip(waiting, distances, strict=True) if d > limit]
    return waiting
