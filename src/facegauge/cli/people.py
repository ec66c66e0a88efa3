"""`people`, `rename`, `remove` and `forget`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.cli import options
from facegauge.cli.output import count, emit, finish, note, show, styled
from facegauge.errors import GalleryError, UsageError

if TYPE_CHECKING:
    from facegauge.people.records import Person, StoredPhoto


def people(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="List this person's photos instead.")
    ] = None,
    gallery: options.GalleryFile = None,
    json: options.Json = False,
) -> None:
    """List who is enrolled, or one person's photos."""
    with options.open_gallery(gallery) as opened:
        if name is not None:
            for photo in opened.photos(name):
                _report_photo(photo, "", json)
        elif everyone := opened.people():
            for person in everyone:
                _report(person, "", json)
        else:
            note(f"Nobody is enrolled in {opened.path} yet.")


def rename(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The present name.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The new one.")],
    merge: Annotated[
        bool, typer.Option("--merge", help="NEW is already enrolled and is the same person.")
    ] = False,
    gallery: options.GalleryFile = None,
    json: options.Json = False,
) -> None:
    """Give a person another name."""
    with options.open_gallery(gallery) as opened:
        _report(opened.rename(old, new, merge=merge), "Renamed to ", json)


def remove(
    ids: Annotated[list[int], typer.Argument(metavar="ID...", help="As `people NAME` lists them.")],
    gallery: options.GalleryFile = None,
    json: options.Json = False,
) -> None:
    """Remove single photos. A person's last photo takes them with it."""
    failed = False
    with options.open_gallery(gallery) as opened:
        for id in ids:
            try:
                _report_photo(opened.remove_photo(id), "Removed ", json)
            except GalleryError as error:
                failed = True
                note(f"error: {error}")
                if json:
                    emit({"id": id, "name": None, "file": None, "error": str(error)})
    finish(failed=failed)


def forget(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Who to forget.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    gallery: options.GalleryFile = None,
    json: options.Json = False,
) -> None:
    """Erase a person from the gallery, for good."""
    with options.open_gallery(gallery) as opened:
        person = opened.person(name)
        if not yes:
            if not sys.stdin.isatty():
                raise UsageError("forgetting cannot be undone; add --yes to confirm")
            question = f"Forget {person.name} and {count(person.photos, 'photo')} for good?"
            typer.confirm(question, abort=True, err=True)
        _report(opened.forget(name), "Forgot ", json)


def _report(person: "Person", action: str, json: bool) -> None:
    if json:
        emit(person)
    else:
        show(
            action, styled(person.name, "bold"), styled(f"  {count(person.photos, 'photo')}", "dim")
        )


def _report_photo(photo: "StoredPhoto", action: str, json: bool) -> None:
    if json:
        emit({"id": photo.id, "name": photo.name, "file": photo.sample.file, "error": None})
    else:
        show(action, styled(f"#{photo.id}", "bold"), f" {photo.name}  {photo.sample.file or ''}")
