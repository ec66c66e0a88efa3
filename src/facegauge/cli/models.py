"""`adopt` and `switch`."""

from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.cli import options
from facegauge.cli.output import count, emit, note, progress, show, styled
from facegauge.errors import UsageError

if TYPE_CHECKING:
    from facegauge.models.spec import ModelSpec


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
        spec, name = opened.spec, opened.profile.name if opened.profile else None
    if json:
        emit({"model": spec.name, "profile": name})
    else:
        _show_standing(spec, name)


def switch(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="sface, facenet, or a TOML card.")],
    profile: options.ProfileName = None,
    gallery: options.GalleryFile = None,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Re-embed the gallery with another model, all or nothing."""
    from facegauge.models.registry import find_model
    from facegauge.people.switching import switch_model

    done = switch_model(
        options.gallery_path(gallery),
        model,
        profile=profile,
        models=models,
        progress=lambda ids: progress(ids, "Re-embedding", ids.__len__),
    )
    if json:
        emit({"model": done.model, "profile": done.profile, "photos": done.photos})
    else:
        show(f"Re-embedded {count(done.photos, 'photo')}" if done.photos else "Nothing to re-embed")
        _show_standing(find_model(model), done.profile)
    if done.saved_profile:
        note(f"The old profile is saved in {done.saved_profile}, in case you switch back.")


def _show_standing(spec: "ModelSpec", profile: str | None) -> None:
    from facegauge.people.profiles import no_profile

    show("Model ", styled(spec.name, "bold"), ", profile ", styled(profile or "none yet", "bold"))
    if not profile:
        note(f"Next: {no_profile(spec)}.")
