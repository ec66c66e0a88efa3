"""`export` and `import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.cli import options
from facegauge.cli.output import count, emit, note, show

if TYPE_CHECKING:
    from facegauge.people.export import ExportSummary


def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The ZIP file to write.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE.")] = False,
    gallery: options.GalleryFile = None,
    json: options.Json = False,
) -> None:
    """Save the whole gallery in one file, to keep or to move."""
    from facegauge.people.export import export_gallery

    _report(
        "Exported", export_gallery(options.gallery_path(gallery), file, overwrite=overwrite), json
    )
    note(f"{file} holds faces, unencrypted, and `forget` does not reach it; keep it safe.")


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file that `export` wrote.")],
    gallery: options.GalleryFile = None,
    json: options.Json = False,
) -> None:
    """Add everyone in an export to the gallery, all or nothing."""
    from facegauge.people.export import import_gallery

    _report("Imported", import_gallery(file, options.gallery_path(gallery)), json)


def _report(action: str, summary: "ExportSummary", json: bool) -> None:
    for old, new in summary.renamed.items():
        note(f"{old} is enrolled here as {new}, and keeps that name.")
    if json:
        emit({"model": summary.model, "people": summary.people, "photos": summary.photos})
    elif not summary.photos:
        show("Nothing new: the gallery has all these photos")
    else:
        people = "1 person" if summary.people == 1 else f"{summary.people:,} people"
        show(f"{action} {count(summary.photos, 'photo')} of {people} ({summary.model})")
