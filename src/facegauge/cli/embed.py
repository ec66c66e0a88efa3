"""`embed`."""

from typing import Annotated

import typer

from facegauge.cli import options
from facegauge.cli.output import emit, finish, note, progress


def embed(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Photos or folders.")],
    cluster: options.Cluster = None,
    model: options.ModelName = None,
    models: options.Models = None,
    json: Annotated[bool, typer.Option("--json", help="The output is JSON Lines anyway.")] = False,
) -> None:
    """Write each face's box and embedding, as one line of JSON for each photo."""
    from facegauge.people.embed import embed_each
    from facegauge.vision.sources import each_photo

    files, failed = list(each_photo(paths)), False
    photos = embed_each(files, model=model, models=models, cluster=cluster)
    for photo in progress(photos, "Embedding", files.__len__):
        emit(photo)
        if photo.error:
            failed = True
            note(f"{photo.file}: {photo.error}")
    finish(failed=failed)
