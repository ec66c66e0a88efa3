"""`evaluate`, and the options that it shares with `calibrate`."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.cli import options
from facegauge.cli.output import emit, finish, note, progress, show
from facegauge.files import write_file

if TYPE_CHECKING:
    from facegauge.arrays import Metric
    from facegauge.evaluation.labelled import LeftOut


class MetricName(StrEnum):
    COSINE = "cosine"
    EUCLIDEAN = "euclidean"


Input = Annotated[
    Path | None,
    typer.Argument(
        metavar="INPUT",
        help="A folder per person, a gallery, or a table of embeddings or of `distance,same`; "
        "by default, your gallery.",
    ),
]
InputModel = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="NAME_OR_CARD",
        help="For photos: sface, facenet or a TOML card. For a table: any name for what made it.",
    ),
]
InputMetric = Annotated[
    MetricName | None,
    typer.Option("--metric", help="How a table's embeddings are compared; by default, cosine."),
]


def evaluate(
    source: Input = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Where the HTML report goes; by default facegauge-evaluation.html, or with "
            "--json nowhere.",
        ),
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Compare only these, as in LFW's pairs.txt.")
    ] = None,
    groups: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of people and their groups.")
    ] = None,
    group_by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that holds the groups.")
    ] = None,
    faces: Annotated[
        bool, typer.Option(help="Show the hardest pairs' faces in the report.")
    ] = True,
    profile: options.ProfileName = None,
    stranger_rate: options.StrangerRate = 0.01,
    model: InputModel = None,
    metric: InputMetric = None,
    overwrite: options.Overwrite = False,
    cluster: options.Cluster = None,
    gallery: options.GalleryFile = None,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Measure error rates on your own photos or embeddings, and write a report."""
    from facegauge.evaluation.evaluate import evaluate
    from facegauge.reports.saved import check_report_path

    source = source or existing_gallery(gallery)
    out = out or (None if json else Path("facegauge-evaluation.html"))
    if out:
        check_report_path(out, "evaluate", overwrite=overwrite, inputs=[source, pairs, groups])
    result = evaluate(
        source,
        model=model,
        metric=metric_of(metric),
        profile=profile,
        stranger_rate=stranger_rate,
        pairs=pairs,
        groups=groups,
        group_by=group_by,
        models=models,
        cluster=cluster,
        progress=reading,
    )
    if out:
        from facegauge.reports.evaluation import evaluation_report

        write_file(out, evaluation_report(result, faces=faces), private=True)  # it shows faces
    if json:
        emit(figures_of(result) | {"report": out and str(out)})
    else:
        for line in str(result).splitlines():
            show(line)
    conclude(result.advice, result.left_out, out)


def existing_gallery(chosen: Path | None) -> Path:
    """The gallery as the input. There is nothing to measure if it is missing."""
    with options.open_gallery(options.gallery_path(chosen)) as gallery:
        return gallery.path


def metric_of(name: MetricName | None) -> "Metric | None":
    if name is None:
        return None
    return "cosine" if name is MetricName.COSINE else "euclidean"


def reading(photos: Sequence[object]) -> Iterable[object]:
    return progress(photos, "Reading", photos.__len__)


def figures_of(result: object) -> dict[str, object]:
    """A result's fields at any depth, less the bulky ones that its repr leaves out too."""
    from dataclasses import fields, is_dataclass

    def plain(value: object) -> object:
        if isinstance(value, tuple):
            return [plain(each) for each in value]
        return figures_of(value) if is_dataclass(value) else value

    assert is_dataclass(result)
    return {each.name: plain(getattr(result, each.name)) for each in fields(result) if each.repr}


def conclude(advice: Iterable[str], left_out: Iterable["LeftOut"], written: Path | None) -> None:
    """Ends with the advice, and with status 1 if some photo could not be read."""
    unreadable = [each for each in left_out if each.unreadable]
    for each in unreadable:
        note(f"error: {each.file}: {each.reason}")
    for sentence in advice:
        note(sentence)
    if written:
        note(f"Wrote {written}")
    finish(failed=bool(unreadable))
