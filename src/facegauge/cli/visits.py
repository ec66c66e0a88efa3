"""`visits`."""

import re
from datetime import datetime, timedelta
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.cli import options
from facegauge.cli.output import count, emit, note, show, styled
from facegauge.errors import UsageError

if TYPE_CHECKING:
    from facegauge.people.visits.results import Visit

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_When = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="Such as 2027-03-01, '2027-03-01 18:00', 90m, 2h or 3d."),
]


class _VerdictChoice(StrEnum):  # as matching's, which would load NumPy for --help
    KNOWN = "known"
    UNCLEAR = "unclear"
    STRANGER = "stranger"


def visits(
    camera: Annotated[
        str | None, typer.Option("--camera", metavar="NAME", help="Only at this camera.")
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Only this person's.")
    ] = None,
    verdict: Annotated[_VerdictChoice | None, typer.Option(help="Only with this verdict.")] = None,
    since: _When = None,
    until: _When = None,
    review: Annotated[
        bool, typer.Option("--review", help="Only unclear visits and repeated strangers.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the newest N.")
    ] = None,
    label: Annotated[
        tuple[int, str] | None,
        typer.Option(metavar="ID NAME", help="Say who a visitor was, and enrol its best frames."),
    ] = None,
    reject: Annotated[
        int | None, typer.Option(metavar="ID", help="Say that a visitor was nobody enrolled.")
    ] = None,
    undo: Annotated[int | None, typer.Option(metavar="ID", help="Take a correction back.")] = None,
    gallery: options.GalleryFile = None,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """List the visits that `serve --config` has kept, newest first, or correct one."""
    from facegauge.people.visits.log import VisitLog

    if sum(each is not None for each in (label, reject, undo)) > 1:
        raise UsageError("give only one of --label, --reject and --undo")
    with options.open_gallery(gallery, models) as opened:
        log = VisitLog(opened)
        log.expire()
        if label:
            found = [log.label(*label)]
        elif reject is not None:
            found = [log.label(reject, None)]
        elif undo is not None:
            found = [visit] if (visit := log.undo(undo)) else []
        else:
            found = log.visits(
                camera=camera,
                name=name,
                verdict=verdict,
                since=_time_of(since),
                until=_time_of(until),
                review=review or None,
                limit=limit,
            )
            if not found:
                unset = "No visits. `serve --config` keeps them if keep_days is set under [visits]."
                note("No visit matches." if log.visits(limit=1) else unset)
    width = max((len(visit.camera) for visit in found), default=0)
    for visit in found:
        emit(visit) if json else _show(visit, width)


def _time_of(text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        if ago := re.fullmatch(r"([0-9.]+) ?([mhdw])", text.strip()):
            return datetime.now().astimezone() - timedelta(**{_UNITS[ago[2]]: float(ago[1])})
        return datetime.fromisoformat(text.strip()).astimezone()
    except (ValueError, OverflowError):
        raise UsageError(
            f"expected a time like 2027-03-01 or '2027-03-01 18:00', or an age like 2h: {text!r}"
        ) from None


def _show(visit: "Visit", camera_width: int) -> None:
    seconds = round((visit.end - visit.start).total_seconds())
    details = [visit.reason or ""]
    if visit.corrected:
        details.append(
            f"corrected, {count(visit.learnt, 'frame')} enrolled" if visit.name else "corrected"
        )
    elif visit.nearest and visit.verdict != "stranger":
        details.append(f"{visit.confidence:.2f}" if visit.name else f"nearest {visit.nearest}")
    if visit.repeats > 1:
        details.append(f"seen {visit.repeats} times")
    show(
        styled(f"{visit.id:>5}  ", "dim"),
        f"{visit.start:%Y-%m-%d %H:%M:%S} {visit.time_zone}  {seconds:>4} s  ",
        f"{visit.camera:<{camera_width}}  ",
        styled(visit.name or visit.verdict, "bold"),
        styled("  " + ", ".join(filter(None, details)), "dim"),
    )
