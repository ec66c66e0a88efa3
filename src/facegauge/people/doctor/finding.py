"""What the doctor reports. `dataclasses.asdict` gives its JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from facegauge.people.records import StoredPhoto

_NAMED = 3  # photos spelled out in one sentence


class Code(StrEnum):
    """The kinds of fault, gravest first."""

    WRONG_PERSON = "wrong-person"
    SAME_PERSON_TWICE = "same-person-twice"
    TOO_TIGHT = "too-tight"
    TOO_LOOSE = "too-loose"
    CHANNEL_ORDER = "channel-order"
    CAMERA_SHIFT = "camera-shift"
    LOOK_ALIKES = "look-alikes"
    BLURRY = "blurry"
    DARK = "dark"
    SMALL_FACE = "small-face"
    FEW_PHOTOS = "few-photos"


_SERIOUS = (Code.WRONG_PERSON, Code.SAME_PERSON_TWICE, Code.TOO_TIGHT, Code.TOO_LOOSE)


class Fix(StrEnum):
    """What a program can offer to do about a finding."""

    REMOVE = "remove"  # the photos in `photo_ids`, which are never all of a person's
    MERGE = "merge"  # people[1] into people[0]
    ADD_PHOTOS = "add-photos"  # of each of `people`


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One fault, and what to do about it.

    Attributes:
        code: The kind of fault.
        people: The names that it is about.
        photos: The files of the photos at fault, or "#id" for a photo without one.
        message: The cause.
        advice: The next step. It ends with `command`, if there is one.
        serious: Whether it can lead to a wrong name. This follows from `code`.
        photo_ids: The ids of the photos at fault.
        fix: What a program can offer to do; None if only the user can tell.
        command: A shell command that carries out the advice.
    """

    code: Code
    people: list[str]
    photos: list[str] = field(default_factory=list)
    message: str
    advice: str
    serious: bool = False
    photo_ids: list[int] = field(default_factory=list)
    fix: Fix | None = None
    command: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "serious", self.code in _SERIOUS)

    def __str__(self) -> str:
        return f"{self.code}: {self.message} {self.advice}"


def label(photo: StoredPhoto) -> str:
    return photo.sample.file or f"#{photo.id}"


def listed(photos: Sequence[StoredPhoto]) -> str:
    """Photos within a sentence, with the ids that `remove` takes."""
    named = [f"#{photo.id} {photo.sample.file or ''}".rstrip() for photo in photos[:_NAMED]]
    return ", ".join(named) + (f" and {len(photos) - _NAMED} more" if photos[_NAMED:] else "")
