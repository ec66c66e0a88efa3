"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.files import path_of

if TYPE_CHECKING:
    from facegauge.people.gallery import Gallery

GalleryFile = Annotated[
    Path | None,
    typer.Option(
        "--gallery",
        envvar="FACEGAUGE_GALLERY",
        metavar="FILE",
        help="The gallery; by default, the one in your data folder.",
    ),
]
Models = Annotated[
    Path | None,
    typer.Option(
        "--models",
        envvar="FACEGAUGE_MODELS",
        metavar="DIR",
        help="A folder of model files; by default they are downloaded to your cache folder.",
    ),
]
ModelName = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="NAME_OR_CARD",
        help="sface, facenet, or a TOML card. A gallery remembers its own; the default is sface.",
    ),
]
ProfileName = Annotated[
    str | None,
    typer.Option("--profile", metavar="NAME_OR_FILE", help="sface, djl, dlib, or a profile file."),
]
StrangerRate = Annotated[
    float,
    typer.Option("--stranger-rate", metavar="SHARE", help="Name at most this share of strangers."),
]
People = Annotated[
    int | None, typer.Option("--people", metavar="N", help="How many people your gallery holds.")
]
PhotosEach = Annotated[
    int | None, typer.Option("--photos", metavar="K", help="How many photos each of them has.")
]
StrangerShare = Annotated[
    float,
    typer.Option(
        "--stranger-share",
        metavar="SHARE",
        help="The share of faces that are strangers'; moves only the probability.",
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option("--cluster", metavar="ADDRESS", help="Send the photos to this Dask scheduler."),
]
Overwrite = Annotated[
    bool,
    typer.Option(
        "--overwrite", help="Replace the output file even if this command did not write it."
    ),
]
Cache = Annotated[
    Path | None,
    typer.Option(
        "--cache",
        metavar="FILE",
        help="Remember each photo's faces in this private file, so that the next pass is quick.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Write JSON Lines to standard output.")]


def gallery_path(chosen: Path | None) -> Path:
    """The chosen gallery, or the user's own."""
    import platformdirs

    return path_of(chosen or platformdirs.user_data_path("facegauge") / "gallery.db")


def open_gallery(
    path: Path | None,
    models: Path | None = None,
    *,
    model: str | None = None,
    profile: str | None = None,
    stranger_rate: float = 0.01,
    stranger_share: float = 0.5,
    cluster: str | None = None,
    create: bool = False,
    optional: bool = False,
    photos: bool = True,
) -> "Gallery":
    """Without `create`, a named gallery must exist, and a missing default one reads as empty.

    With `optional`, for a command that can do without one, any missing gallery reads as empty.
    Without `photos`, the model may be one that only another program runs.
    """
    from facegauge.models.registry import runnable_model
    from facegauge.people.gallery import Gallery

    if model is not None and photos:  # so that a model which cannot run is never remembered
        runnable_model(model, models)
    return Gallery(
        gallery_path(path),
        model=model,
        models=models,
        profile=profile,
        stranger_rate=stranger_rate,
        stranger_share=stranger_share,
        cluster=cluster,
        if_missing="create" if create else "refuse" if path and not optional else "empty",
    )
