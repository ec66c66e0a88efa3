"""`calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from facegauge.cli import evaluate, options
from facegauge.cli.output import emit, show
from facegauge.errors import UsageError
from facegauge.files import check_output


def calibrate(
    source: evaluate.Input = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where the profile goes, as JSON.")
    ] = None,
    adopt: Annotated[
        bool,
        typer.Option("--adopt", help="Let the gallery use it: INPUT if that is one, else yours."),
    ] = False,
    profile: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FILE", help="The profile to start from and compare with."),
    ] = None,
    people: options.People = None,
    photos: options.PhotosEach = None,
    stranger_rate: options.StrangerRate = 0.01,
    model: evaluate.InputModel = None,
    metric: evaluate.InputMetric = None,
    overwrite: options.Overwrite = False,
    cluster: options.Cluster = None,
    gallery: options.GalleryFile = None,
    models: options.Models = None,
    json: options.Json = False,
) -> None:
    """Fit a profile to your own camera or model, and give the constants to ship."""
    from facegauge.evaluation.calibrate import calibrate
    from facegauge.evaluation.dataset import is_gallery
    from facegauge.models.registry import BUILT_IN

    if not (out or adopt) and people is None:
        raise UsageError(
            "say where the profile goes (--out FILE.json, --adopt, or both), or ask for a "
            "gallery's constants with --people N"
        )
    source = source or evaluate.existing_gallery(gallery)
    if out:
        if out.suffix.lower() != ".json":
            raise UsageError(f"{out}: a profile is a JSON file; end its name with .json")
        inputs = [source, profile, options.gallery_path(gallery)]
        kind = "a profile from `calibrate`"
        check_output(out, kind, _is_calibrated, overwrite=overwrite, inputs=inputs)
    adopter = None
    if adopt:
        adopter = source if is_gallery(source) else options.gallery_path(gallery)
        if not adopter.exists():
            raise UsageError(
                f"{adopter}: no gallery there to adopt the profile; enrol someone first"
            )
        if source.is_dir() and model is None:
            with options.open_gallery(adopter, models) as opened:
                if opened.spec.weights and opened.model not in BUILT_IN:
                    raise UsageError(f"{adopter} uses a card; give that card with --model too")
                model = opened.model
    result = calibrate(
        source,
        model=model,
        metric=evaluate.metric_of(metric),
        profile=profile,
        people=1 if people is None else people,
        photos=1 if photos is None else photos,
        stranger_rate=stranger_rate,
        name=out.stem if out else "calibrated",
        models=models,
        cluster=cluster,
        progress=evaluate.reading,
    )
    if out:
        result.profile.save(out)
    advice = list(result.advice)
    if adopter:
        with options.open_gallery(adopter, models) as opened:
            opened.adopt(result.profile)
        advice.append(f"{adopter} now uses it; `facegauge adopt --reset` goes back.")
    if json:
        where = {"file": out and str(out), "adopted": adopter and str(adopter)}
        emit(evaluate.figures_of(result) | where)
    else:
        for line in str(result).splitlines():
            show(line)
    evaluate.conclude(advice, result.left_out, out)


def _is_calibrated(path: Path) -> bool:
    """Any other profile with fixed bands was written by hand."""
    from facegauge.evaluation.diagnosis import UNPROVEN
    from facegauge.matching.profile import FixedBands, Profile

    profile = Profile.load(path)
    return not isinstance(profile.bands, FixedBands) or profile.measured_on.startswith(UNPROVEN)
