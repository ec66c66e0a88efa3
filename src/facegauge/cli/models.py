"""`adopt`."""

from typing import Annotated

import typer

from facegauge.cli import options
from facegauge.cli.output import emit, show, styled
from facegauge.errors import UsageError


def adopt(
    profile: Annotated[
        str | None, typer.Argument(metavar="[PROFILE]", help="A profile file, sface, djl or dlib.")
    ] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Drop the adopted profile.")] = False,
    gallery: options.GalleryFile = None,
    json: options.Json = False,
) -> None:
    """Make a profile the gallery's own. With none, show its model and profile."""
    if reset and profile is not None:
        raise UsageError("give PROFILE or --reset, not both")
    with options.open_gallery(gallery) as opened:
        if reset or profile is not None:
            opened.adopt(profile)
        model, name = opened.model, opened.profile.name if opened.profile else None
    if json:
        emit({"model": model, "profile": name})
    else:
        show("Model ", styled(model, "bold"), ", profile ", styled(name or "none yet", "bold"))
