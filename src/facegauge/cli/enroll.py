"""`enroll`."""

import os
import shlex
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.cli import options
from facegauge.cli.enroll_tables import enroll_tables, tables_among
from facegauge.cli.evaluate import InputMetric, metric_of
from facegauge.cli.output import count, emit, finish, note, progress, show, styled
from facegauge.errors import UsageError

if TYPE_CHECKING:
    from facegauge.people.enrolment import Choice, Enrolment


def enroll(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Who this is.")] = None,
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATH...",
            help="Photos, folders, videos, VIDEO@SECONDS, a camera's index, a stream's address, "
            "or tables of embeddings.",
        ),
    ] = None,
    from_folder: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="SOURCE", help="Enrol everyone from a folder per person, or a table."
        ),
    ] = None,
    face: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Take the Nth largest face of each photo."),
    ] = None,
    force: Annotated[
        bool,
        typer.Option("--force", help="Keep duplicates and photos that look like someone else."),
    ] = False,
    cluster: options.Cluster = None,
    gallery: options.GalleryFile = None,
    model: options.ModelName = None,
    metric: InputMetric = None,
    profile: options.ProfileName = None,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Add a person, or more photos of one. Enrol only people who have agreed."""
    from facegauge.live.address import is_live, label_of
    from facegauge.live.enrolling import enroll_all

    if tables := tables_among(name, paths or [], from_folder):
        if face:
            raise UsageError("--face chooses among the faces of a photo, not in a table")
        whose = name if paths else None
        enrolled = enroll_tables(
            tables,
            name=whose,
            gallery=gallery,
            model=model,
            metric=metric_of(metric),
            profile=profile,
            force=force,
        )
        _report(enrolled, json=json)
        return
    if metric or profile:
        raise UsageError("--metric and --profile describe a table of embeddings, not photos")
    if from_folder and name is None:
        people, misnamed = _people_in(from_folder)
    elif name is not None and paths and not from_folder:
        if Path(name).suffix and os.path.isfile(name):  # noqa: PTH113 (Path's fails on long names)
            raise UsageError(f"{name} is a file; give the person's NAME first, then the photos")
        people, misnamed = [(name, paths)], []
    else:
        raise UsageError("give NAME and at least one PATH, or --from DIR alone")
    with options.open_gallery(gallery, models, model=model, cluster=cluster, create=True) as opened:
        for camera in filter(is_live, paths or ()):
            note(f"{label_of(camera)}: look at it, smile, then turn a little to each side.")
        results = enroll_all(opened, people, force=force, face=face)
        _report(chain(misnamed, progress(results, "Enrolling", people.__len__)), json=json)


def _report(results: Iterable["Enrolment"], *, json: bool) -> None:
    failed = False
    for result in results:
        failed |= any(photo.error for photo in result.photos)
        if json:
            for photo in result.photos:
                emit(photo)
        else:
            show_enrolment(result)
        for advice in result.advice:
            note(f"{result.name}: {advice}")
        for choice in result.choices:
            note(_command_for(result.name, choice))
    finish(failed=failed)


def _command_for(name: str, choice: "Choice") -> str:
    """A line that enrols one of the people who could be meant, and says where they are."""
    words = ["facegauge", "enroll", name, choice.file or "PHOTO"]
    where = ""
    if choice.box:
        words += ["--face", str(choice.face)]
        where = f"at x={choice.box.centre.real:.0f}, y={choice.box.centre.imag:.0f}; "
    return f"  {shlex.join(words)}  # {where}in {count(choice.votes, 'file')}"


def _people_in(root: Path) -> tuple[list[tuple[str, list[str]]], list["Enrolment"]]:
    """Each person's files, and a failed enrolment for each folder whose name is no person's."""
    from facegauge.live.address import is_video
    from facegauge.people.album_folders import is_unnamed
    from facegauge.people.enrolment import EnrolledPhoto, Enrolment
    from facegauge.people.examining import Skip
    from facegauge.people.names import folder_fault
    from facegauge.vision.sources import files_by_person

    people, misnamed = [], []
    folders = files_by_person(root, also=is_video)
    named = [(name, files) for name, files in folders if not is_unnamed(name)]
    if not named:
        raise UsageError(f"{root}: first rename the folder of each person who has agreed")
    if left := len(folders) - len(named):
        note(f"Left out: {count(left, 'folder')} from `discover` without a name.")
    for name, files in named:
        if fault := folder_fault(name):
            line = EnrolledPhoto(
                file=str(root / name),
                name=name,
                kept=False,
                code=Skip.UNREADABLE,
                reason=fault,
                error=fault,
            )
            misnamed.append(Enrolment(name, [line], 0))
        else:
            people.append((name, sorted(files, key=is_video)))
    return people, misnamed


def show_enrolment(result: "Enrolment") -> None:
    from facegauge.people.examining import Skip

    standing = f"{count(result.total, 'photo')} enrolled" if result.total else "not enrolled"
    show(styled(result.name, "bold"), f": {standing}")
    for photo in result.photos:
        if photo.kept:
            outcome, remark = styled("kept   ", "green"), "; ".join(photo.advice)
        else:
            outcome, remark = (
                styled("skipped", "red" if photo.error else "yellow"),
                photo.reason or "",
            )
            remark += " (--force keeps it)" * (photo.code in (Skip.DUPLICATE, Skip.OTHER_PERSON))
        show("  ", outcome, f" {photo.file}", styled(remark and f": {remark}", "dim"))
