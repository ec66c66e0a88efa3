"""`animal`."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.cli import options
from facegauge.cli.output import count, emit, finish, note, progress, show, styled
from facegauge.errors import PhotoError, UsageError

if TYPE_CHECKING:
    from facegauge.animals import AnimalMatcher, Resemblance
    from facegauge.animals.ranking import Method

    Results = Iterator[tuple[str, Resemblance | PhotoError]]

CastFile = Annotated[
    Path | None,
    typer.Option(
        "--cast", metavar="FILE", help="A cast from `cast build`; by default, our twelve."
    ),
]
_BAR_CELLS = 24


class Stage(StrEnum):
    BALANCED = "balanced"
    ARTICLE = "article"
    PERCENTILE = "percentile"
    RAW = "raw"


def animal(
    paths: Annotated[
        list[str], typer.Argument(metavar="PHOTO...", help="One person's photos, or their folder.")
    ],
    each: Annotated[bool, typer.Option("--each", help="Give a result for each photo.")] = False,
    card: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save a picture to share: PNG, JPEG or WebP."),
    ] = None,
    method: Annotated[
        Stage | None,
        typer.Option(
            help="Ours (balanced, the default), or a stage of the method in the article "
            "'Matching a face to twelve animals'."
        ),
    ] = None,
    alpha: Annotated[
        float | None, typer.Option(help="That article's method, with this α instead of 0.5.")
    ] = None,
    overwrite: options.Overwrite = False,
    cast: CastFile = None,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Say which of twelve animals a face resembles, for fun."""
    from facegauge.animals import CAVEAT, AnimalMatcher
    from facegauge.vision.sources import expand

    files = [file for path in paths for file in expand(path)]
    if card:
        from facegauge.reports.card import check_card_path, save_animal_card

        check_card_path(card, overwrite=overwrite, inputs=[*files, cast])
        if each and len(files) > 1:
            raise UsageError("a card shows one result; leave out --each or --card")
    matcher = AnimalMatcher(cast=cast, method=_method(method, alpha), models=models)

    failed = matched = False
    for file, result in (_each if each else _pooled)(matcher, files):
        (emit_result if json else show_result)(file, result)
        if isinstance(result, PhotoError):
            failed = True
            continue
        matched = True
        if result.mixed:
            note("These photos seem to show different people; --each gives a result for each.")
        if card:
            save_animal_card(result, file, card)
            note(f"Saved {card}.")
    if matched and not json:
        show(styled(CAVEAT, "dim"))
    finish(failed=failed)


def emit_result(file: str, result: "Resemblance | PhotoError") -> None:
    from facegauge.animals.record import AnimalRecord

    emit(AnimalRecord.of(result, file=file))


def show_result(file: str, result: "Resemblance | PhotoError") -> None:
    if isinstance(result, PhotoError):
        show(styled(file, "underline"))
        show("  ", styled(f"error: {result}", "red"))
        return
    others = f" and {count(len(result.used) - 1, 'other photo')}" if len(result.used) > 1 else ""
    show(styled(file, "underline"), others)
    width = max(len(match.animal) for match in result.matches)
    for match in result.matches:
        full, wins = round(match.percent / 100 * _BAR_CELLS), match is result.winner
        bar = styled("█" * full, "magenta" if wins else "") + styled(
            "░" * (_BAR_CELLS - full), "dim"
        )
        name = styled(f"{match.animal:<{width}}", "bold" if wins else "")
        show("  ", name, "  ", bar, f" {match.percent:.0f}%")
    show("  Why ", styled(result.winner.animal, "bold"), ":")
    for reason in result.winner.reasons:
        show(f"    {reason}")
    show("  ", result.steadiness)


def _each(matcher: "AnimalMatcher", files: list[str]) -> "Results":
    return zip(files, progress(matcher.match_each(files), "Matching", files.__len__), strict=True)


def _pooled(matcher: "AnimalMatcher", files: list[str]) -> "Results":
    """Each photo that failed, then one result from the rest, under the most frontal's name."""
    faces = list(progress(matcher.find_faces(files), "Measuring", files.__len__))
    failures = [(f, e) for f, e in zip(files, faces, strict=True) if isinstance(e, PhotoError)]
    yield from failures
    if len(failures) < len(files):
        pooled = matcher.match_faces(faces)
        yield files[pooled.used[0]], pooled


def _method(stage: Stage | None, alpha: float | None) -> "Method":
    from facegauge.animals.ranking import ARTICLE, BALANCED, Percentile, Raw

    if alpha is not None:
        if stage in (Stage.BALANCED, Stage.RAW):
            raise UsageError(f"--alpha corrects percentiles; leave out --method {stage}")
        return Percentile(alpha=alpha)
    methods: dict[Stage | None, Method] = {
        Stage.ARTICLE: ARTICLE,
        Stage.PERCENTILE: Percentile(),
        Stage.RAW: Raw(),
    }
    return methods.get(stage, BALANCED)
