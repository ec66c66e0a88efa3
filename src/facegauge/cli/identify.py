"""`identify`, `verify` and `gauge`."""

from collections.abc import Iterable
from contextlib import suppress
from json import loads
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.cli import options
from facegauge.cli.output import (
    emit,
    finish,
    meter,
    note,
    percent,
    progress,
    show,
    show_path,
    styled,
)
from facegauge.errors import PhotoError, UsageError

if TYPE_CHECKING:
    from facegauge.matching.match import Match, Reading
    from facegauge.matching.matcher import Matcher
    from facegauge.people.results import IdentifiedPhoto, Verification
    from facegauge.people.table_input import IdentifiedRow


def identify(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Photos, folders, or tables of embeddings."),
    ],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="List only this person's photos, one a line."),
    ] = None,
    null: Annotated[
        bool, typer.Option("--null", "-0", help="With --name: end each path with a zero byte.")
    ] = False,
    cache: options.Cache = None,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save annotated copies here.")
    ] = None,
    stranger_rate: options.StrangerRate = 0.01,
    stranger_share: options.StrangerShare = 0.5,
    profile: options.ProfileName = None,
    cluster: options.Cluster = None,
    gallery: options.GalleryFile = None,
    model: options.ModelName = None,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Say who is in each photo, and how sure that is."""
    from facegauge.people.embedding_tables import is_table
    from facegauge.people.results import IdentifiedPhoto
    from facegauge.people.table_input import identify_table
    from facegauge.vision.sources import each_photo

    tables = list(filter(is_table, paths))
    if tables and (draw or len(tables) < len(paths)):
        raise UsageError("give tables of embeddings on their own, without photos or --draw")
    if null and (name is None or json):
        raise UsageError("--null is for the list that --name prints, without --json")
    failed, drawings = False, None
    if draw:
        from facegauge.reports.annotate import AnnotatedFolder

        drawings = AnnotatedFolder(draw)
    with options.open_gallery(
        gallery,
        models,
        model=model,
        profile=profile,
        stranger_rate=stranger_rate,
        stranger_share=stranger_share,
        cluster=cluster,
        photos=not tables,
    ) as opened:
        wanted = None if name is None else opened.person(name).name
        advise_on(opened.matcher(), opened.path)
        results: Iterable[IdentifiedPhoto | IdentifiedRow]
        if tables:
            results = (row for table in tables for row in identify_table(opened, table))
        else:
            files = list(each_photo(paths))  # listed first, so drawn copies are never read back
            results = progress(
                opened.identify_all(files, cache=cache), "Identifying", files.__len__
            )
        for result in results:
            failed |= result.error is not None
            if wanted and all(face.name != wanted for face in result.faces):
                if result.error:
                    note(f"error: {result.file}: {result.error}")
                continue
            if json:
                emit(result)
            elif wanted:
                show_path(result.file or "", end="\0" if null else "\n")
            else:
                show_photo(result)
            if (
                drawings
                and isinstance(result, IdentifiedPhoto)
                and result.file
                and not result.error
            ):
                drawings.save(result.file, result.faces)
    finish(failed=failed)


def verify(
    first: Annotated[
        str, typer.Argument(metavar="A", help="A photo, or an embedding: a file, or [0.1, ...].")
    ],
    second: Annotated[str, typer.Argument(metavar="B", help="Another.")],
    stranger_rate: options.StrangerRate = 0.01,
    stranger_share: options.StrangerShare = 0.5,
    profile: options.ProfileName = None,
    model: options.ModelName = None,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Say whether two photos, or two embeddings, show the same person."""
    from dataclasses import asdict, fields

    from facegauge.people.results import Verification
    from facegauge.people.verify import verify

    try:
        result = verify(
            _typed_in(first),
            _typed_in(second),
            model=model,
            models=models,
            profile=profile,
            stranger_rate=stranger_rate,
            stranger_share=stranger_share,
        )
    except PhotoError as error:
        if json:
            emit({field.name: None for field in fields(Verification)} | {"error": str(error)})
        raise
    if json:
        emit(asdict(result) | {"error": None})
    else:
        verdict = styled(_answer(result, "The same person", "Not the same person"), "bold")
        details = _details(result.distance, result.probability, "the same")
        show(meter(result.confidence, result.band), " ", verdict, styled(details, "dim"))


def gauge(
    distance: Annotated[
        float | None, typer.Argument(metavar="[DISTANCE]", help="From any face model.")
    ] = None,
    profile: options.ProfileName = None,
    people: options.People = None,
    photos: options.PhotosEach = None,
    stranger_rate: options.StrangerRate = 0.01,
    stranger_share: options.StrangerShare = 0.5,
    json: options.Json = False,
) -> None:
    """Turn a distance into a reading, or give the constants for a gallery. Needs no model."""
    from facegauge.matching.forecast import forecast, gauge

    sized = distance is None or people is not None or photos is not None
    people, photos = (1 if count is None else count for count in (people, photos))
    expected = forecast(profile, people=people, photos=photos, stranger_rate=stranger_rate)
    reading = None
    if distance is not None:
        reading = gauge(
            distance,
            profile=profile,
            people=people,
            photos=photos,
            stranger_rate=stranger_rate,
            stranger_share=stranger_share,
        )
    if json:
        emit(expected if reading is None else reading)
    elif reading is not None:
        verdict = styled(_answer(reading, "Match", "No match"), "bold")
        details = _details(distance, reading.probability, "the same")
        show(meter(reading.confidence, reading.band), " ", verdict, styled(details, "dim"))
    if sized:
        for line in [] if json else str(expected).splitlines():
            show(line)
        for warning in expected.warnings:
            note(warning)


def _answer(result: "Reading | Verification", yes: str, no: str) -> str:
    if result.reason:
        return f"Unclear: {result.reason}"
    return yes if result else no


def _typed_in(argument: str) -> str | list[float]:
    """The embedding, if the argument is a JSON list and so no file's name."""
    with suppress(ValueError):
        if isinstance(values := loads(argument), list):
            return values
    return argument


def advise_on(matcher: "Matcher", path: Path) -> None:
    """Says so if the gallery is empty, or too large for the promise to have been measured."""
    if not matcher.people:
        note(f"Nobody is enrolled in {path} yet; try `facegauge enroll NAME PHOTO...`.")
    elif matcher.is_extrapolated:
        note(f"With {matcher.people:,} enrolled, the stranger rate is extrapolated, not measured.")


def show_photo(result: "IdentifiedPhoto | IdentifiedRow") -> None:
    show(styled(result.file or "photo", "underline"))
    if result.error:
        show("  ", styled(f"error: {result.error}", "red"))
    elif not result.faces:
        show("  no face found")
    for face in result.faces:
        show_match(face)


def show_match(match: "Match") -> None:
    from facegauge.matching.match import label

    who = styled(label(match.name, match.verdict, match.reason), "bold")
    details = _details(match.distance, match.probability, match.nearest)
    show("  ", meter(match.confidence, match.band), " ", who, styled(details, "dim"))


def _details(distance: float | None, probability: float | None, claim: str | None) -> str:
    if distance is None:
        return ""
    odds = "" if probability is None else f", {percent(probability)} likely {claim}"
    return f"  distance {distance:.2f}{odds}"
