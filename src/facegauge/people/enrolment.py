"""Stores the chosen person's photos, and tells the user what became of each file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from facegauge.matching.match import Probe
from facegauge.matching.matcher import Matcher
from facegauge.people import names
from facegauge.people.choosing import Decision, FacePlace, choose
from facegauge.people.duplicates import find_copies
from facegauge.people.examining import Appearance, ExaminedFile, Skip, Skipped
from facegauge.people.identify import probe_of
from facegauge.people.records import Sample
from facegauge.people.store import Store
from facegauge.vision import Box

ENOUGH_PHOTOS = 3
_NO_MATCH = "not a close match for the rest; check that it shows the same person"


@dataclass(frozen=True, slots=True, kw_only=True)
class EnrolledPhoto:
    """What became of one photo, or one frame of a video.

    Attributes:
        file: Its path as given, or None. A frame is named like `ada.mp4@1.2s`.
        name: The person whom it was given for.
        kept: Whether the gallery now holds it.
        id: Its number in the gallery, if it was kept.
        code: The kind of cause, if it was skipped.
        reason: The cause in words, if it was skipped.
        error: Set if it could not be read, or if its person ends up with no photo.
        advice: What would make a kept photo better.
        box: Where the face that was kept lies in the photo.
    """

    file: str | None
    name: str
    kept: bool
    id: int | None = None
    code: Skip | None = None
    reason: str | None = None
    error: str | None = None
    advice: tuple[str, ...] = ()
    box: Box | None = None

    def __str__(self) -> str:
        notes = "; ".join(self.advice) if self.kept else self.reason
        outcome = f"{self.file or 'photo'}: {'kept' if self.kept else 'skipped'}"
        return f"{outcome}: {notes}" if notes else outcome


@dataclass(frozen=True, slots=True, kw_only=True)
class Choice:
    """One of several people who could be the one meant.

    Attributes:
        file: A photo that shows them, or a frame such as `ada.mp4@1.2s`.
        photo: That file's place among those given, from 0.
        face: Their face in it; 1 is the largest.
        box: Where that face lies; None for a bare embedding.
        votes: In how many of the files they are.
    """

    file: str | None
    photo: int
    face: int
    box: Box | None
    votes: int


@dataclass(frozen=True, slots=True)
class Enrolment:
    """The outcome for one person.

    Attributes:
        name: The person's name, as the gallery spells it.
        photos: What became of each photo, in order.
        total: How many photos the person now has.
        advice: What to do next, if anything.
        choices: If the files leave open who is meant, the people to choose from. Nothing was
            kept then. Enrol one of them with `face=`, and give the other files again.
    """

    name: str
    photos: list[EnrolledPhoto]
    total: int
    advice: tuple[str, ...] = ()
    choices: tuple[Choice, ...] = ()

    @property
    def kept(self) -> int:
        """How many of the photos were kept."""
        return sum(photo.kept for photo in self.photos)

    def __str__(self) -> str:
        head = f"{self.name}: kept {self.kept} of {len(self.photos)}, {self.total} in all"
        return "\n  ".join([head, *map(str, self.photos), *self.advice])


@dataclass(frozen=True, slots=True)
class _Item:
    """A sample that may be stored, or a file that gives none."""

    file: str | None
    sample: Sample | None = None
    objection: Skipped | None = None
    box: Box | None = None
    is_unclear: bool = False


def enrol(
    store: Store,
    name: str,
    files: Sequence[ExaminedFile],
    matcher: Matcher | None,
    *,
    force: bool,
    pointed: FacePlace | None,
) -> Enrolment:
    """Stores the photos that belong, within the caller's write transaction.

    `matcher` is None without a profile. If it knows who is enrolled, a double is pointed out.
    """
    person = store.person(name)
    name = person.name if person else names.tidy(name)
    held = store.photos(name)
    decision = choose(files, [photo.sample for photo in held], matcher, pointed)
    items = list(_items(files, decision, force=force))
    if matcher and matcher.index:
        items = [_unless_someone_else(item, name, matcher) for item in items]
    copies = find_copies(
        [item.sample for item in items if item.sample and not item.objection],
        [photo.sample for photo in held],
        lambda row: store.photos(id=held[row].id, crops=True)[0].sample.crop,
    )
    items = [_unless_a_copy(item, copies) for item in items]
    kept = [item.sample for item in items if item.sample and (force or not item.objection)]
    ids: dict[Sample | None, int] = dict(
        zip(kept, store.add(name, kept) if kept else [], strict=True)
    )
    total = len(held) + len(kept)
    photos = [_report(item, name, ids.get(item.sample), total) for item in items]
    choices = () if kept else tuple(_choices(files, decision))
    advice = [_question(choices)] if choices else []
    if 0 < total < ENOUGH_PHOTOS:
        advice.append("add more photos: five to seven, in different light and poses, work best")
    if matcher and kept and not held:
        double = matcher.match(Probe(np.mean([sample.embedding for sample in kept], axis=0))).name
        advice += [f"looks like {double}, who is already enrolled"] if double else []
    return Enrolment(name, photos, total, tuple(advice), choices)


def _items(files: Sequence[ExaminedFile], decision: Decision, *, force: bool) -> Iterator[_Item]:
    for place, (file, outcome) in enumerate(zip(files, decision.faces, strict=True)):
        objection = outcome if isinstance(outcome, Skipped) else None
        face = file.main_face() if objection and force else outcome
        if isinstance(face, Appearance):
            for sample in face.samples:
                label = sample.file or file.file
                yield _Item(label, sample, objection, face.box, place in decision.unclear)
        else:
            yield _Item(file.file, objection=objection)


def _unless_someone_else(item: _Item, name: str, matcher: Matcher) -> _Item:
    """A face that only may be this person's is not, if the gallery gives it another name."""
    other = item.is_unclear and item.sample and matcher.match(probe_of(item.sample)).name
    if not other or other == name:
        return item
    return replace(item, objection=Skipped(Skip.OTHER_PERSON, f"it looks more like {other}"))


def _unless_a_copy(item: _Item, copies: dict[Sample, Sample]) -> _Item:
    if not item.sample or item.sample not in copies:
        return item
    original = copies[item.sample].file or "an enrolled photo"
    return replace(item, objection=Skipped(Skip.DUPLICATE, f"a duplicate of {original}"))


def _report(item: _Item, name: str, id: int | None, total: int) -> EnrolledPhoto:
    objection = item.objection
    if item.sample and id:
        advice = [*(item.sample.quality.faults.values() if item.sample.quality else ())]
        advice += [_NO_MATCH] if item.is_unclear else []
        advice += [f"kept by force: {objection.reason}"] if objection else []
        return EnrolledPhoto(
            file=item.file, name=name, kept=True, id=id, advice=tuple(advice), box=item.box
        )
    assert objection
    code, reason = objection.code, objection.reason
    error = reason if code is Skip.UNREADABLE or not total else None
    return EnrolledPhoto(
        file=item.file, name=name, kept=False, code=code, reason=reason, error=error
    )


def _choices(files: Sequence[ExaminedFile], decision: Decision) -> Iterator[Choice]:
    for (photo, number), votes in decision.tied.items():
        file, face = files[photo], files[photo].faces[number]
        label, number = face.samples[0].file or file.file, number if face.box else 0
        yield Choice(file=label, photo=photo, face=number + 1, box=face.box, votes=votes)


def _question(choices: Sequence[Choice]) -> str:
    def describe(choice: Choice) -> str:
        return f"{f'face {choice.face} in ' if choice.box else ''}{choice.file or 'a photo'}"

    options = " or ".join([*map(describe, choices[:3]), *["another"] * (len(choices) > 3)])
    return f"who is meant: {options}? Enrol that one face first, and then give the other files"
