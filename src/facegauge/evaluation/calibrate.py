"""Fits a profile to the user's own labelled faces."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np

from facegauge.arrays import Metric
from facegauge.errors import FacegaugeError
from facegauge.evaluation.calibration_result import Calibration
from facegauge.evaluation.dataset import Dataset, Source, open_dataset
from facegauge.evaluation.fitter import OWN_TAIL_FROM, Fitter
from facegauge.evaluation.intervals import share
from facegauge.evaluation.labelled import Labelled, omissions
from facegauge.evaluation.pairs import Pairs, all_pairs
from facegauge.evaluation.population import Cohort, Population
from facegauge.evaluation.roc import RocCurve
from facegauge.evaluation.trials import gallery_sizes
from facegauge.evaluation.validation import Comparison, validate
from facegauge.evaluation.verification import USUAL_THRESHOLD
from facegauge.files import StrPath
from facegauge.matching.matcher import STRANGER_RATE, Matcher
from facegauge.matching.profile import FixedBands, MeasuredBands, Profile
from facegauge.people.profiles import profile_for
from facegauge.progress import Progress

_LEAST_PEOPLE = 6  # with no measured profile to lean on
_LEAST_AUC = 0.75
_MANY_MISSED = 0.1


def calibrate(
    source: Source,
    *,
    model: StrPath | None = None,
    metric: Metric | None = None,
    profile: StrPath | Profile | None = None,
    name: str = "calibrated",
    models: StrPath | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    seed: int = 0,
) -> Calibration:
    """A profile for these faces' model and camera; save `.profile`, or let a gallery adopt it.

    Args:
        source: A folder per person, a gallery, a table of embeddings, or `Labelled.of(...)`.
        model: The model to run on photos, or the name of the one that made a table.
        metric: How a table's embeddings are compared; by default as `profile` says, else cosine.
        profile: The profile to start from and compare with; by default the model's own, if any.
        name: What the new profile is called.
    """
    with open_dataset(
        source,
        model=model,
        metric=metric,
        profile=profile,
        models=models,
        cluster=cluster,
        progress=progress,
    ) as dataset:
        faces, rng = dataset.faces, np.random.default_rng(seed)
    before = dataset.profile or _usual_rule(dataset)
    # A gallery's adopted profile may come from these very faces, so it is no ground to lean on.
    base = before if profile is not None else profile_for(dataset.model) or _usual_rule(dataset)
    everyone = faces.population(base.space)
    pairs = all_pairs(everyone, base.space, rng, kept=20_000)
    population = everyone.only(np.flatnonzero(everyone.enrollable))
    _check_enough(dataset, base, population, pairs)

    fitted, lean = Fitter([Cohort([population])], base, rng).fit()
    photos, people = len(population.person), population.people
    origin = f"{photos:,} photos of {people:,} people in {faces.source}"
    origin += f", leaning on the profile {base.name}." if lean else "."
    labels = {"name": name, "model": dataset.model.identity, "measured_on": origin}
    fitted = fitted.model_copy(update=labels)
    loosened = _loosened(before, fitted, population) if dataset.profile else None
    validation = validate(population, before, base, rng, lean=lean)
    result = Calibration(
        profile=Profile.parse(fitted.model_dump_json(), faces.source),  # as its file will read
        source=faces.source,
        model=dataset.model.name,
        metric=dataset.model.metric,
        people=people,
        photos=photos,
        left_out=faces.left_out,
        before=before.name,
        leans_on=base.name if lean else None,
        threshold=Matcher(profile=fitted).threshold,
        loosened=loosened is not None,
        proven_people=max((row.after.people for row in takewhile(_proves, validation)), default=0),
        validation=validation,
        advice=(),
    )
    advice = (*_doubles(faces, pairs), *filter(None, [loosened]), *_standing(result))
    return replace(result, advice=(*advice, *omissions(faces.left_out)))


def _usual_rule(dataset: Dataset) -> Profile:
    """What people use for want of a profile; never more than a baseline."""
    return Profile(
        name="the usual 1 - distance / 0.6",
        model=dataset.model.name,
        measured_on="",
        metric=dataset.model.metric,
        bands=FixedBands(strong=0, reject=USUAL_THRESHOLD, threshold=USUAL_THRESHOLD),
    )


def _proves(row: Comparison) -> bool:
    return row.after.strangers_named.high <= STRANGER_RATE


def _check_enough(dataset: Dataset, base: Profile, population: Population, pairs: Pairs) -> None:
    source = dataset.faces.source
    if not isinstance(base.bands, MeasuredBands) and population.people < _LEAST_PEOPLE:
        raise FacegaugeError(
            f"{source}: the model {dataset.model.name!r} has no measured profile to lean on, so "
            f"calibrating needs at least {_LEAST_PEOPLE} people, and {OWN_TAIL_FROM} are better; "
            f"got {population.people}. One photo each is enough for the extra ones"
        )
    if RocCurve.of(pairs.distance, pairs.same, pairs.weight).auc < _LEAST_AUC:
        raise FacegaugeError(
            f"{source}: one person's photos lie hardly closer than strangers' do; check that the "
            "names belong to the faces, with `facegauge evaluate`"
        )


def _loosened(before: Profile, after: Profile, population: Population) -> str | None:
    """Says where the threshold has grown most, if anywhere."""

    def threshold(profile: Profile, size: int) -> float:
        space = profile.space
        spacing = (
            space.spacing(population.templates(space, population.rows[:500])) if size > 1 else None
        )
        return Matcher(profile=profile, people=size, spacing=spacing).threshold

    sizes = gallery_sizes(population.people)
    changes = [(threshold(before, size), threshold(after, size), size) for size in sizes]
    old, new, size = max(changes, key=lambda change: change[1] - change[0])
    if new <= old * 1.001:
        return None
    return (
        f"The threshold is looser than before: {new:.3g} against {old:.3g}, with {size:,} "
        "enrolled. That suits strangers like these people, on this camera, and may not suit others."
    )


def _doubles(faces: Labelled, pairs: Pairs) -> Iterator[str]:
    """One person under two names passes for a look-alike, and tightens the threshold for all."""
    nearest = int(np.argmin(pairs.same))
    if pairs.distance[nearest] < np.median(pairs.distance[pairs.same]):
        first, second = sorted(faces.names[each[nearest]] for each in pairs.people)
        yield (
            f"{first} and {second} lie closer than most photos of one person do. If a photo has "
            "the wrong name, mend that and calibrate again; `facegauge evaluate` lists such pairs."
        )


def _standing(result: Calibration) -> Iterator[str]:
    """What this much data can and cannot prove."""
    rate, people = share(STRANGER_RATE), f"{result.people:,} people"
    if result.leans_on:
        yield (
            f"{people} cannot justify a looser threshold than that of {result.leans_on}, so it is "
            "kept, or tightened where they ask for it. The gauge and the probability are adapted."
        )
    rests = f"the profile {result.leans_on}" if result.leans_on else "a cautious extrapolation"
    if result.proven_people:
        yield (
            f"{people} prove the stranger rate of {rate} for galleries of up to "
            f"{result.proven_people:,}; for larger ones it rests on {rests}."
        )
    else:
        yield f"{people} are too few to prove a stranger rate of {rate}; it rests on {rests}."
    rows = [each.after for each in result.validation]
    if not rows:
        yield "With fewer than four people none could be held out, so the fit was not validated."
    elif (named := max(row.strangers_named.value for row in rows)) > STRANGER_RATE:
        yield (
            f"Up to {share(named)} of held-out strangers were named. The profile was then fitted "
            "on everyone, so it allows for those look-alikes, but perhaps not for new ones: add "
            "more people, or lower --stranger-rate."
        )
    if (missed := max((r.missed.value for r in rows if r.missed), default=0)) > _MANY_MISSED:
        yield (
            f"Keeping strangers out cost up to {share(missed)} of true matches. More people to "
            "calibrate on, or clearer photos, would lower that."
        )
