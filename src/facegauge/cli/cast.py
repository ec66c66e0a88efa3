"""`cast audit` and `cast build`."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.cli import options
from facegauge.cli.animal import CastFile
from facegauge.cli.output import count, emit, note, progress, show, styled
from facegauge.errors import UsageError
from facegauge.files import check_output, write_file

if TYPE_CHECKING:
    from facegauge.reports.audit_tables import Grid

commands = typer.Typer(name="cast", help="Audit a cast of animals, or build your own.")


@commands.command()
def audit(
    people: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A folder for each person; adds a true retest."),
    ] = None,
    groups: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of people and their groups.")
    ] = None,
    group_by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that holds the groups.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the HTML report goes.")] = Path(
        "cast-audit.html"
    ),
    seed: Annotated[int, typer.Option(help="Of the simulated people.")] = 0,
    size: Annotated[int, typer.Option(help="People in each simulated population.")] = 20_000,
    cast: CastFile = None,
    overwrite: options.Overwrite = False,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Measure how fair and how repeatable the animal match is, and write a report."""
    from facegauge.animals import CAVEAT, AnimalMatcher, audit_cast
    from facegauge.reports import audit_tables as tables
    from facegauge.reports.audit import audit_report
    from facegauge.reports.saved import check_report_path
    from facegauge.tables import read_groups
    from facegauge.vision.sources import by_person

    if (groups and not people) or (group_by and not groups):
        raise UsageError("--groups needs a folder of people, and --group-by needs --groups")
    check_report_path(out, "cast audit", overwrite=overwrite, inputs=[cast, groups])
    matcher = AnimalMatcher(cast=cast, models=models)
    faces = grouping = None
    if people:
        if groups:
            names = [name for name, _ in by_person(people)]
            grouping = read_groups(groups, names, column=group_by)
            if ungrouped := len(names) - len(grouping):
                note(f"{groups} gives no group for {ungrouped:,} of the {len(names):,} people.")
        faces = progress(matcher.find_people(people), "Measuring")
    result = audit_cast(matcher.cast, seed=seed, size=size, faces=faces, groups=grouping)
    write_file(out, audit_report(result))

    if json:
        figures = {field.name: getattr(result, field.name) for field in fields(result)}
        emit(figures | {"cast": result.cast.name, "animals": result.cast.names, "report": str(out)})
    else:
        shown = (tables.wins, tables.spreads, tables.entropies, tables.sweep, tables.steadiness)
        for table in (*shown, tables.percentages, tables.ranges):
            _show_grid(table(result))
        if result.retest:
            _show_grid(tables.retests(result.retest))
        show(styled(f"{CAVEAT} So no figure here is an accuracy.", "dim"))
    note(f"Saved {out}.")


@commands.command()
def build(
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="[SOURCE]",
            help="COCO keypoints (JSON or zip), a table of landmarks, or a cast; by default, ours.",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default SOURCE-cast.json, here.")
    ] = None,
    portraits: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A picture for each name, such as fox.png.")
    ] = None,
    weight: Annotated[
        list[str] | None,
        typer.Option(
            "--weight",
            "--weights",
            metavar="TRAIT=N",
            help="How much a trait counts, such as eye_tilt=2; repeat it for each.",
        ),
    ] = None,
    people: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Balance for these people: a photo or a folder each."),
    ] = None,
    species: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Take only these; repeat it for each.")
    ] = None,
    min_faces: Annotated[
        int, typer.Option(help="Leave out species with fewer near-frontal faces.")
    ] = 1,
    overwrite: options.Overwrite = False,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Make a cast of your own animals or characters, each with an equal share of people.

    Mark nine points on each face: eye_left_outer, eye_left_inner, eye_right_inner,
    eye_right_outer, nose, mouth_left, mouth_right, lip_upper and lip_lower. A table needs a
    column `species`, and POINT_x and POINT_y in pixels. Left and right are the picture's.
    """
    from facegauge.animals import Cast, build_cast
    from facegauge.reports import audit_tables

    out = out or Path(f"{source.resolve().stem if source else 'my'}-cast.json")
    check_output(out, "a cast", Cast.load, overwrite=overwrite, inputs=[source])
    built = build_cast(
        source,
        species=species or (),
        min_faces=min_faces,
        portraits=portraits,
        weights=_parse_weights(weight or []),
        people=people,
        models=models,
    )
    built.cast.save(out)
    if json:
        animals = [animal.model_dump(exclude={"picture"}) for animal in built.cast.animals]
        cast = {"file": str(out), "traits": built.cast.traits, "weights": built.cast.weights}
        emit(cast | {"animals": animals, "left_out": built.left_out, "warnings": built.warnings})
    else:
        _show_grid(audit_tables.animals(built.cast))
    for each in built.left_out:
        note(f"Left out {each}.")
    for warning in built.warnings:
        note(f"Warning: {warning}")
    pictures = sum(bool(animal.picture) for animal in built.cast.animals)
    saved = count(len(built.cast.animals), "animal")
    saved += f" and {count(pictures, 'portrait')}" if pictures else ""
    note(f"Saved {saved} to {out}; try `facegauge animal PHOTO --cast {out}`.")


def _parse_weights(given: list[str]) -> dict[str, float]:
    """From `eye_tilt=2`, or several of those with commas between."""
    weights = {}
    for pair in ",".join(given).split(",") if given else []:
        trait, _, number = pair.partition("=")
        try:
            weights[trait] = float(number)
        except ValueError as error:
            raise UsageError(f"expected a weight such as eye_tilt=1.5, got {pair!r}") from error
    return weights


def _show_grid(grid: "Grid") -> None:
    lines = [grid.headers, *grid.rows]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    show(styled(grid.title, "bold"))
    for cells in lines:
        text = "  ".join([cells[0].ljust(first), *map(str.rjust, cells[1:], widths)])
        show("  ", styled(text, "dim" if cells is grid.headers else ""))
    show()
