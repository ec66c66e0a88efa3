"""The figures of searching a gallery: strangers named and people missed, by its size."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from facegauge.arrays import Bools, Floats
from facegauge.evaluation.intervals import Estimate, resampled
from facegauge.evaluation.population import Population
from facegauge.evaluation.scores import balanced, calibration_error
from facegauge.evaluation.trials import Trial
from facegauge.evaluation.verification import confidences
from facegauge.matching.gauge import GREEN_FROM


@dataclass(frozen=True, slots=True, kw_only=True)
class Identification:
    """The error rates in galleries of one size. A rate is None if no enrolled person had a spare
    photo.

    Attributes:
        people: How many people each gallery held.
        photos: The most photos enrolled for each person.
        threshold: The mean threshold of the galleries.
        strangers_named: The share of strangers who got a name (FPIR).
        missed: The share of enrolled people's faces that did not get their own name (FNIR).
        green: The share of those faces that got their own name, in green.
        enrolled_called_stranger: The share of those faces whose verdict was `stranger`.
        strangers_called_stranger: The share of strangers whose verdict was `stranger`.
        calibration_error: The mean gap between the probability and how often it came true; None if
            the profile gives no probability.
    """

    people: int
    photos: int
    threshold: float
    strangers_named: Estimate
    missed: Estimate | None
    green: float | None
    enrolled_called_stranger: float | None
    strangers_called_stranger: float
    calibration_error: Estimate | None


def identification(
    drawn: Iterable[tuple[Population, list[Trial]]], rng: np.random.Generator, *, photos: int
) -> Identification:
    """Pools trials of one size. No two populations may share a person."""
    parts, thresholds, seen, couples = [], [], 0, 0
    for population, trials in drawn:
        for trial in trials:
            size, stated = trial.matcher.people, trial.probability
            thresholds.append(trial.matcher.threshold)
            parts.append(
                (
                    trial.named,
                    trial.ruled_out,
                    confidences(trial.matcher, trial.distance) >= GREEN_FROM,
                    np.zeros(0) if stated is None else stated,
                    *(trial.right, trial.stranger, trial.weights),
                    *(population.person[trial.probe] + seen, trial.nearest + seen),
                )
            )
        seen += population.people
        couples += population.people * (population.people - 1) // 2
    named, ruled_out, green, probability, right, stranger, weights, who, nearest = map(
        np.concatenate, zip(*parts, strict=True)
    )

    def among_enrolled(outcome: Bools) -> float | None:
        return float(np.average(outcome, weights=weights * ~stranger)) if enrolled else None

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
        green=among_enrolled(green & right),
        enrolled_called_stranger=among_enrolled(ruled_out),
        strangers_called_stranger=float(np.average(ruled_out, weights=weights * stranger)),
        calibration_error=found["error"].from_only(enrolled) if "error" in found else None,
    )
