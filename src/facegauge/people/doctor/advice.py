"""Pairs a fault with the exact command that mends it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from facegauge.people.doctor.finding import Code, Finding, Fix, label
from facegauge.people.records import StoredPhoto

VARIED = "neutral, smiling, turned a little left and right, in bright and dim light"


@dataclass(frozen=True, slots=True)
class Adviser:
    """Builds findings that end in a command.

    Every command names its gallery, as the same ids in another one are other people's photos.
    """

    gallery: Path

    @property
    def option(self) -> str:
        return shlex.join(["--gallery", str(self.gallery.absolute())])

    def remove(self, code: Code, photos: Sequence[StoredPhoto], message: str, step: str) -> Finding:
        command = self._command("remove", *(str(photo.id) for photo in photos))
        return _finding(code, [photos[0].name], photos, message, step, Fix.REMOVE, command)

    def merge(self, kept: str, other: str, message: str, step: str) -> Finding:
        command = self._command("rename --merge", other, kept)
        return _finding(
            Code.SAME_PERSON_TWICE, [kept, other], (), message, step, Fix.MERGE, command
        )

    def add_photos(
        self,
        code: Code,
        people: list[str],
        message: str,
        step: str,
        photos: Sequence[StoredPhoto] = (),
    ) -> Finding:
        command = self._command("enroll", people[0], "PHOTO...")
        return _finding(code, people, photos, message, step, Fix.ADD_PHOTOS, command)

    def start_again(self, photos: Sequence[StoredPhoto], message: str, step: str) -> Finding:
        """Offers no one-click fix, as only the user can tell which photos are the right ones."""
        name = photos[0].name
        command = self._command("forget", name)
        return _finding(Code.TOO_LOOSE, [name], photos, message, step, None, command)

    def _command(self, verb: str, *arguments: str) -> str:
        guard = ["--"] if any(each.startswith("-") for each in arguments) else []
        return f"facegauge {verb} {self.option} {shlex.join([*guard, *arguments])}"


def _finding(
    code: Code,
    people: list[str],
    photos: Sequence[StoredPhoto],
    message: str,
    step: str,
    fix: Fix | None,
    command: str,
) -> Finding:
    return Finding(
        code=code,
        people=people,
        photos=[label(photo) for photo in photos],
        photo_ids=[photo.id for photo in photos],
        message=message,
        advice=f"{step}: {command}",
        fix=fix,
        command=command,
    )
