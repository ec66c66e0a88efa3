"""The figures of searching a gallery: strangers named and people missed, by its size."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from facegauge.arrays import Floats
from facegauge.evaluation.intervals import Estimate, resampled
from facegauge.evaluation.scores import balanced, calibration_error
from facegauge.evaluation.trials import Population, Trial
from facegauge.evaluation.verification import confidences
from facegauge.matching.gauge import GREEN_FROM
from facegauge.matching.matcher import Matcher, Strangers
from facegauge.matching.profile import Profile


@dataclass(frozen=True, slots=True, kw_only=True)
class Identification:
    """What happened in galleries of one size. Null where no enrolled person had a spare photo."""

    people: int
    photos: int  # enrolled for each, at most
    threshold: float  # the mean over the galleries drawn
    strangers_named: Estimate
    missed: Estimate | None  # enrolled people who were unknown, or given another's name
    green: float | None  # enrolled people who were named rightly and shown green
    calibration_error: Estimate | None  # also null under a profile that has no probability


@dataclass(frozen=True, slots=True, eq=False)
class TrialSet:
    """Galleries drawn from some people, and the profile that judges them."""

    profile: Profile
    population: Population
    trials: list[Trial]


def identification(
    cases: Iterable[TrialSet], rng: np.random.Generator, *, photos: int, strangers: Strangers
) -> Identification:
    """Pools trials of one size. No two cases may share a person."""
    parts, thresholds, seen, couples = [], [], 0, 0
    for case in cases:
        for trial in case.trials:
            size, spacing = trial.people, trial.spacing
            matcher = Matcher(
                profile=case.profile, people=size, spacing=spacing, strangers=strangers
            )
            stated = matcher.probability(trial.distance, photos=trial.photos)
            thresholds.append(matcher.threshold)
            parts.append(
                (
                    trial.distance <= matcher.threshold,
                    confidences(matcher, trial.distance) >= GREEN_FROM,
                    np.zeros(0) if stated is None else stated,
                    *(trial.right, trial.stranger, trial.weights),
                    *(case.population.person[trial.probe] + seen, trial.nearest + seen),
                )
            )
        seen += case.population.people
        couples += case.population.people * (case.population.people - 1) // 2
    named, green, probability, right, stranger, weights, who, nearest = map(
        np.concatenate, zip(*parts, strict=True)
    )
    enrolled = len(np.unique(who[~stranger]))

    def figures(weight: Floats) -> dict[str, float]:
        found = {"named": weight @ (named & stranger) / (weight @ stranger)}
        if enrolled:
            found["missed"] = weight @ ~(named & right | stranger) / (weight @ ~stranger)
            if len(probability):
                found["error"] = calibration_error(probability, right, balanced(stranger, weight))
        return found

    # A miss is one person's doing, whoever happened to be nearest.
    found = resampled(figures, weights, (who, np.where(stranger, nearest, who)), rng)
    return Identification(
        people=size,
        photos=photos,
        threshold=float(np.mean(thresholds)),
        # Each stranger uses up one couple of people per person enrolled.
        strangers_named=found["named"].from_only(min(couples / size, stranger.sum())),
        missed=found["missed"].from_only(enrolled) if enrolled else None,
        green=float(np.average(green & right, weights=weights * ~stranger)) if enrolled else None,
        calibration_error=found["error"].from_only(enrolled) if "error" in found else None,
    )
