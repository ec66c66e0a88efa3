"""`doctor`."""

from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import TYPE_CHECKING, Annotated

import typer

from facegauge.cli import options
from facegauge.cli.output import count, emit, finish, meter, note, progress, show, styled
from facegauge.errors import UsageError, VideoError

if TYPE_CHECKING:
    from facegauge.people.doctor import Finding, Probing
    from facegauge.people.gallery import Gallery
    from facegauge.vision import PhotoSource

_SHOWN = 10  # findings of one code, in a report on everyone
_NEAREST = 200  # people in the table of distances


def doctor(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Examine only this person.")
    ] = None,
    more_probes: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="The rest of the paths after --probe."),
    ] = None,
    probes: Annotated[
        list[str] | None,
        typer.Option(
            "--probe",
            metavar="PATH...",
            help="Fresh photos of NAME, folders, a video, a stream or a camera's index.",
        ),
    ] = None,
    profile: options.ProfileName = None,
    gallery: options.GalleryFile = None,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Find what is wrong with the enrolments, and how to mend it."""
    from facegauge.people.doctor import examine
    from facegauge.people.doctor.examination import in_order

    if more_probes and not probes:
        raise UsageError("give one NAME, in quotes if it has spaces; photos go after --probe")
    if probes and name is None:
        raise UsageError("say who the probes show: facegauge doctor NAME --probe PATH...")
    with options.open_gallery(gallery, models, profile=profile) as opened:
        findings, failed = examine(opened, name), False
        if name is not None and probes:
            probed, failed = _probe(opened, name, [*probes, *(more_probes or ())], json)
            findings = in_order([*probed, *findings])
        if json:
            for finding in findings:
                emit(finding)
        else:
            _show_findings(findings, opened, plain_commands=gallery is None)
        _conclude(findings, opened, note if json else show)
    finish(failed=failed)


def _probe(
    gallery: "Gallery", name: str, sources: list[str], json: bool
) -> tuple[list["Finding"], bool]:
    """Prints the distances. Returns the findings, and whether some source could not be read."""
    from facegauge.live import picking
    from facegauge.people.doctor import probe
    from facegauge.people.examining import Skip

    dead = []

    def photos() -> Iterator["PhotoSource"]:
        for source in progress(sources, "Probing", sources.__len__):
            if picking.is_live(source):
                note(f"Watching {picking.label_of(source)} for five seconds; look at the camera.")
            try:
                yield from picking.sample(source) if picking.is_video(source) else [source]
            except VideoError as error:
                if len(sources) == 1:
                    raise
                dead.append(source)
                note(f"error: {error}")

    probing = probe(gallery, name, photos())
    for file, why in probing.skipped:
        note(f"{'error:' if why.code is Skip.UNREADABLE else 'Skipped'} {file}: {why.reason}")
    _show_distances(probing, gallery, json)
    unreadable = any(why.code is Skip.UNREADABLE for _, why in probing.skipped)
    return probing.findings, bool(dead) or unreadable


def _show_distances(probing: "Probing", gallery: "Gallery", json: bool) -> None:
    say = (lambda *parts: note("".join(map(str, parts)))) if json else show
    matcher, limits = gallery.matcher(), probing.limits
    say(f"Median distance from {count(probing.photos, 'probe')} of {probing.name}:")
    rows = dict(islice(probing.distances.items(), _NEAREST)) | {probing.name: probing.own}
    for name, distance in rows.items():
        reading = matcher.read(distance)
        who = styled(name, "bold" if name == probing.name else "")
        say(f"  {distance:.2f}  ", meter(reading.confidence, reading.band), " ", who)
    if rest := [distance for name, distance in probing.distances.items() if name not in rows]:
        say(f"  and {len(rest):,} more, from {rest[0]:.2f} to {rest[-1]:.2f}")
    for what, value, side, limit in (
        ("True distance", probing.own, "under", limits.own),
        ("Nearest other", probing.others, "over", limits.others),
        ("Gap", probing.gap, "over", limits.gap),
    ):
        if value is not None:
            fine = value < limit if side == "under" else value > limit
            verdict = styled("healthy", "green") if fine else styled("poor   ", "red")
            say(f"{what:<13} {value:5.2f}  ", verdict, styled(f"  wants {side} {limit:.2f}", "dim"))
    say("")


def _show_findings(findings: list["Finding"], gallery: "Gallery", *, plain_commands: bool) -> None:
    from facegauge.people.doctor.advice import Adviser

    option = f" {Adviser(gallery.path).option}" if plain_commands else ""
    for code, group in groupby(findings, lambda finding: finding.code):
        kind = list(group)
        for finding in kind[:_SHOWN]:
            show(styled(code, "bold red" if finding.serious else "yellow"), "  ", finding.message)
            show("  ", finding.advice.removesuffix(f" {finding.command}"))
            if finding.command:
                show("    ", styled(finding.command.replace(option, "", 1), "cyan"))
            show()
        if rest := {name for finding in kind[_SHOWN:] for name in finding.people}:
            more = f"  also about {len(rest):,} more; see `facegauge doctor NAME` or --json"
            show(styled(code, "dim"), styled(more, "dim"))
            show()


def _conclude(findings: list["Finding"], gallery: "Gallery", say: Callable[[str], None]) -> None:
    if not gallery.people():
        note(f"Nobody is enrolled in {gallery.path} yet.")
        return
    if gallery.profile is None:
        note(
            f"The model {gallery.model!r} has no profile, so only copies, photo quality and the "
            "number of photos were checked; `facegauge calibrate` makes one."
        )
    if not findings:
        say("No faults found.")
    elif not any(finding.serious for finding in findings):
        say("Nothing serious.")
