"""`discover`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.cli import options
from facegauge.cli.output import count, emit, finish, note, progress, show, styled

if TYPE_CHECKING:
    from facegauge.people.discovery import FaceGroup

_SHOWN = 3  # photos of each group
_SINGLES = 10  # unnamed people with one face are listed up to this number, and else only counted


def discover(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Photos or folders.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a folder for each group, for `enroll --from`."),
    ] = None,
    min_faces: Annotated[
        int, typer.Option(metavar="N", min=1, help="Leave out groups with fewer faces.")
    ] = 1,
    cache: options.Cache = None,
    profile: options.ProfileName = None,
    cluster: options.Cluster = None,
    gallery: options.GalleryFile = None,
    model: options.ModelName = None,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Group the faces in an album by person, commonest first. Stores nothing unless asked."""
    from facegauge.people import album_folders, discovery

    if out:
        album_folders.check_folder(out)
    with options.open_gallery(
        gallery, models, model=model, profile=profile, cluster=cluster, optional=True
    ) as opened:
        if gallery and not opened.path.exists():
            note(f"There is no gallery at {opened.path}, so no group gets a name.")
        album = discovery.discover(
            opened,
            paths,
            cache=cache,
            progress=lambda work: progress(work, "Looking", work.__len__),
        )
    groups, errors = [each for each in album.groups if len(each.faces) >= min_faces], album.errors
    if json:
        for group in groups:
            emit(group)
    else:
        _show_groups(groups)
    faces = sum(len(group.faces) for group in album.groups)
    found = f"{count(faces, 'face')} in {count(album.photos - len(errors), 'photo')}"
    note(f"{found}, in {count(len(album.groups), 'group')}.")
    if out and groups:
        errors += album_folders.save_groups(
            album.groups,
            out,
            min_faces=min_faces,
            progress=lambda work: progress(work, "Saving", work.__len__),
        )
        note(f"Rename the folders in {out} of those who have agreed, and then run:")
        note(f"  facegauge enroll --from {shlex.quote(str(out))}")
    for file, cause in errors:
        note(f"error: {file}: {cause}")
    finish(failed=bool(errors))


def _show_groups(groups: list["FaceGroup"]) -> None:
    singles = {each.group for each in groups if len(each.faces) == 1 and not each.name}
    hidden = singles if len(singles) > _SINGLES else set()
    for group in (each for each in groups if each.group not in hidden):
        name = styled(f"  {group.name}" if group.name else "", "bold green")
        show(styled(f"Group {group.group}", "bold"), f"  {count(len(group.faces), 'face')}", name)
        for face in group.faces[:_SHOWN]:
            show(f"  {face.file}", styled(f"  face {face.face}" * (face.face > 1), "dim"))
        if rest := len(group.faces[_SHOWN:]):
            show(styled(f"  and {rest:,} more", "dim"))
    if hidden:
        show(f"{len(hidden):,} more faces are in no group with another; --json lists them.")
