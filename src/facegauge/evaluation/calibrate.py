"""Fits a profile to the user's own labelled faces, or to distances that their app has logged."""

import math
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from facegauge.arrays import Floats, Metric
from facegauge.errors import FacegaugeError
from facegauge.evaluation import calibration_advice
from facegauge.evaluation.band_fitting import bands_of, with_bands
from facegauge.evaluation.calibration_result import Calibration
from facegauge.evaluation.dataset import Dataset, Source, log_in, model_of_table, open_dataset
from facegauge.evaluation.diagnosis import UNPROVEN, Diagnosis, diagnose, unproven_bands
from facegauge.evaluation.distance_log import DistanceLog, pairs_of
from facegauge.evaluation.fitter import Fitter
from facegauge.evaluation.labelled import omissions
from facegauge.evaluation.log_fitting import equivalent_people, fit_log
from facegauge.evaluation.own_distances import distances_to_templates
from facegauge.evaluation.pairs import Pairs, all_pairs
from facegauge.evaluation.population import Cohort
from facegauge.evaluation.roc import RocCurve
from facegauge.evaluation.validation import Comparison, validate
from facegauge.evaluation.verification import USUAL_THRESHOLD
from facegauge.files import StrPath
from facegauge.matching.forecast import check_size, forecast, measurable_gallery
from facegauge.matching.matcher import STRANGER_RATE, Strangers
from facegauge.matching.profile import FixedBands, MeasuredBands, Profile
from facegauge.models.spec import ModelSpec
from facegauge.people.profiles import profile_for
from facegauge.progress import Progress

LEAST_PEOPLE = 6  # to measure a threshold, with no measured profile to lean on
_LEAST_AUC = 0.75
_SIZES = (1, 10, 100, 1000, 10_000)


def calibrate(
    source: Source,
    *,
    model: StrPath | None = None,
    metric: Metric | None = None,
    profile: StrPath | Profile | None = None,
    people: int = 1,
    photos: int = 1,
    stranger_rate: float = STRANGER_RATE,
    name: str = "calibrated",
    models: StrPath | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    seed: int = 0,
) -> Calibration:
    """Fits a profile to a model and camera, and says what to ship for a gallery of a given size.

    With fewer than six people and no measured profile to lean on, it gives a diagnosis and
    fixed bands that are marked as unproven.

    Args:
        source: A folder per person, a gallery, a table of embeddings, a table of `distance` and
            `same`, `Labelled.of(...)` or `DistanceLog.of(...)`.
        model: The model to run on photos, or the name of the one that made a table.
        metric: How a table's embeddings are compared; by default as `profile` says, else cosine.
        profile: The profile to start from and compare with; by default the model's own, if any.
        people: How many people your gallery will hold. The profile serves any size; this and
            the next two choose what `threshold` and `forecast` are given for.
        photos: How many photos each of them will have.
        stranger_rate: At most this share of strangers may get a name.
        name: What the new profile is called.
        models: A folder of model files; by default FACEGAUGE_MODELS, else they are downloaded.
        cluster: A Dask scheduler's address, to embed photos there.
        progress: Wraps the photos as they are read, as `tqdm` does.
        seed: For drawing galleries and pairs.

    Returns:
        A `Calibration`. Save its `profile`, let a gallery adopt that, or ship its `forecast`.

    Raises:
        FacegaugeError: The source cannot be read, or its distances do not tell people apart.

    Example:
        >>> result = calibrate("distances.csv", people=50)
        >>> print(result.forecast.constants)
    """
    check_size(people, photos)
    wanted = _Wanted(name, people, photos, Strangers(rate=stranger_rate).rate)
    rng = np.random.default_rng(seed)
    if log := log_in(source):
        chosen = None if profile is None else Profile.load(profile)
        spec = model_of_table(model, metric, chosen)
        result = _from_log(log, spec, profile_for(spec, chosen) or _usual_rule(spec), wanted, rng)
    else:
        with open_dataset(
            source,
            model=model,
            metric=metric,
            profile=profile,
            models=models,
            cluster=cluster,
            progress=progress,
        ) as dataset:
            # An adopted profile may come from these very faces, so it is no ground to lean on.
            base = dataset.profile if profile is not None else profile_for(dataset.model)
        result = _from_faces(dataset, base or _usual_rule(dataset.model), wanted, rng)
    doubts = () if result.unproven else result.forecast.warnings
    standing = calibration_advice.standing(result)
    return replace(result, advice=(*result.advice, *doubts, *standing))


class _Wanted(NamedTuple):
    name: str
    people: int
    photos: int
    stranger_rate: float


def _from_faces(
    dataset: Dataset, base: Profile, wanted: _Wanted, rng: np.random.Generator
) -> Calibration:
    faces, before = dataset.faces, dataset.profile or base
    everyone = faces.population(base.space)
    pairs = all_pairs(everyone, base.space, rng, kept=20_000)
    population = everyone.only(np.flatnonzero(everyone.enrollable))
    origin = f"{len(population.person):,} photos of {population.people:,} people in {faces.source}"
    diagnosis, fitted, lean = None, None, False
    if population.people < LEAST_PEOPLE:
        own, others = distances_to_templates(population, base.space)
        diagnosis, fitted = _from_few(own, others, base, faces.source)
    validation: tuple[Comparison, ...] = ()
    loosened = None
    if fitted is None:
        _check_separation(pairs, faces.source)
        fitted, lean = Fitter([Cohort([population])], base, rng).fit()
        if not lean:  # a gallery can be drawn long before its stranger rate can be seen
            seen = measurable_gallery(math.comb(population.people, 2))
            fitted = with_bands(fitted, measured_people=min(seen, bands_of(fitted).measured_people))
        validation = validate(population, before, base, rng, lean=lean)
        if dataset.profile:
            loosened = calibration_advice.loosened(before, fitted, population)
    proven = takewhile(lambda row: row.after.strangers_named.high <= STRANGER_RATE, validation)
    doubles = calibration_advice.doubles(faces, pairs)
    return replace(
        _result(fitted, dataset.model, wanted, faces.source, origin, base.name if lean else None),
        people=population.people,
        photos=len(population.person),
        left_out=faces.left_out,
        before=before.name,
        loosened=loosened is not None,
        proven_people=max((row.after.people for row in proven), default=0),
        validation=validation,
        diagnosis=diagnosis,
        advice=(*doubles, *filter(None, [loosened]), *omissions(faces.left_out)),
    )


def _from_log(
    log: DistanceLog, model: ModelSpec, base: Profile, wanted: _Wanted, rng: np.random.Generator
) -> Calibration:
    diagnosis, fitted = None, None
    own, others = log.distance[log.same], log.distance[~log.same]
    if equivalent_people(log) < LEAST_PEOPLE:
        diagnosis, fitted = _from_few(own, others, base, log.source)
    elif log.people is None:  # it may be of two people all the same
        diagnosis = diagnose(own, others, base.metric, base.limits)
    if fitted is None:
        pairs = pairs_of(log, rng)
        _check_separation(pairs, log.source)
        fitted = fit_log(log, pairs, base)
    leans_on = base.name if isinstance(base.bands, MeasuredBands) else None
    origin = f"{len(log.same):,} distances in {log.source}"
    return replace(
        _result(fitted, model, wanted, log.source, origin, leans_on),
        people=log.people,
        distances=len(log.same),
        before=base.name,
        diagnosis=diagnosis,
    )


def _from_few(
    own: Floats, others: Floats, base: Profile, source: str
) -> tuple[Diagnosis, Profile | None]:
    """The diagnosis, and unproven bands unless there is a measured profile to lean on."""
    if np.median(own) >= np.median(others):
        raise _not_separated(source)
    diagnosis = diagnose(own, others, base.metric, base.limits)
    if isinstance(base.bands, MeasuredBands):
        return diagnosis, None
    return diagnosis, base.model_copy(update={"bands": unproven_bands(own, others)})


def _result(
    fitted: Profile,
    model: ModelSpec,
    wanted: _Wanted,
    source: str,
    origin: str,
    leans_on: str | None,
) -> Calibration:
    """What every calibration has, whatever it was fitted on."""
    if unproven := isinstance(fitted.bands, FixedBands):
        origin = f"{UNPROVEN} only {origin}"
    origin += f", leaning on the profile {leans_on}." if leans_on else "."
    labels = {"name": wanted.name, "model": model.identity, "measured_on": origin}
    # Parsed again, so that it is exactly what its file will hold.
    profile = Profile.parse(fitted.model_copy(update=labels).model_dump_json(), source)
    chosen, *sizes = (
        forecast(profile, people=size, photos=wanted.photos, stranger_rate=wanted.stranger_rate)
        for size in (wanted.people, *(() if unproven else _SIZES))
    )
    return Calibration(
        profile=profile,
        source=source,
        model=model.name,
        metric=model.metric,
        leans_on=leans_on,
        threshold=chosen.threshold,
        forecast=chosen,
        sizes=tuple(sizes),
        unproven=unproven,
    )


def _usual_rule(model: ModelSpec) -> Profile:
    """What people use for want of a profile; never more than a baseline."""
    return Profile(
        name="the usual 1 - distance / 0.6",
        model=model.name,
        measured_on="",
        metric=model.metric,
        bands=FixedBands(strong=0, reject=USUAL_THRESHOLD, threshold=USUAL_THRESHOLD),
    )


def _check_separation(pairs: Pairs, source: str) -> None:
    if RocCurve.of(pairs.distance, pairs.same, pairs.weight).auc < _LEAST_AUC:
        raise _not_separated(source)


def _not_separated(source: str) -> FacegaugeError:
    return FacegaugeError(
        f"{source}: one person's photos lie hardly closer than strangers' do; check that the "
        "names belong to the faces, with `facegauge evaluate`, and that no similarity was "
        "logged as a distance"
    )
