"""The figures of comparing two photos: error rates, and whether scores mean what they say."""

from dataclasses import dataclass

import numpy as np

from facegauge.arrays import Floats
from facegauge.evaluation import scores
from facegauge.evaluation.intervals import Estimate, resampled
from facegauge.evaluation.pairs import Pairs
from facegauge.evaluation.roc import RocCurve
from facegauge.evaluation.scores import Bin
from facegauge.matching.gauge import GREEN_FROM, YELLOW_FROM
from facegauge.matching.matcher import Matcher

USUAL_THRESHOLD = 0.6  # of the usual formula, 1 - distance / 0.6
_LEAST_FALSE_MATCHES = 10  # behind any false match rate that is reported
_LEAST_IN_BIN = 10


@dataclass(frozen=True, slots=True)
class OperatingPoint:
    """What it costs to keep false matches to one rate.

    Attributes:
        false_matches: The false match rate (FMR).
        threshold: The distance that gives that rate.
        missed: The share of one person's pairs that are missed there (FNMR).
    """

    false_matches: float
    threshold: float
    missed: Estimate


@dataclass(frozen=True, slots=True, kw_only=True)
class Separation:
    """How well the distances tell people apart, whatever the profile.

    Attributes:
        equal_error: The error rate at which misses and false matches are equally common (EER).
        equal_error_threshold: The distance that gives it.
        auc: The area under the ROC curve.
        least_cllr: The lowest Cllr that any calibration of these distances could reach.
        operating_points: The misses at several false match rates.
    """

    equal_error: Estimate
    equal_error_threshold: float
    auc: Estimate
    least_cllr: float
    operating_points: tuple[OperatingPoint, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Errors:
    """The two error rates at one threshold. A rate is None if there is no pair of that kind.

    Attributes:
        threshold: The distance.
        missed: The share of one person's pairs that are taken for two people (FNMR).
        false_matches: The share of two people's pairs that are taken for one person (FMR).
    """

    threshold: float
    missed: Estimate | None
    false_matches: Estimate | None


@dataclass(frozen=True, slots=True, kw_only=True)
class CalibrationMetrics:
    """How well a score from 0 to 1 works as a probability, when half of all pairs are one person.

    Attributes:
        calibration_error: The mean gap between the score and how often it came true.
        cllr: The log-likelihood-ratio cost: 0 is perfect, and 1 is useless. None for a gauge.
        worst_bin: The bin with the largest gap.
        bins: The pairs, grouped by their score.
        own_green: The share of one person's pairs that it shows green.
        strangers_red: The share of two people's pairs that it shows red.
    """

    calibration_error: Estimate
    cllr: Estimate | None
    worst_bin: Bin
    bins: tuple[Bin, ...]
    own_green: float
    strangers_red: float


def separation(pairs: Pairs, rng: np.random.Generator) -> Separation:
    curve = RocCurve.of(pairs.distance, pairs.same, pairs.weight)
    strangers = pairs[~pairs.same].count
    rates = [10.0**-n for n in range(1, 8) if strangers >= _LEAST_FALSE_MATCHES * 10**n]

    def figures(weights: Floats) -> dict[str, float]:
        each = RocCurve.of(pairs.distance, pairs.same, weights)
        missed = {str(rate): each.misses[each.step_at(rate)] for rate in rates}
        return {"equal_error": each.equal_error, "auc": each.auc, **missed}

    found = resampled(figures, pairs.weight, pairs.people, rng)
    people = _couples(pairs[pairs.same])
    thresholds = curve.thresholds[[curve.step_at(rate) for rate in rates]].tolist()
    return Separation(
        equal_error=found["equal_error"].from_only(people),
        equal_error_threshold=curve.equal_error_threshold,
        auc=found["auc"],
        least_cllr=scores.least_cllr(pairs.distance, pairs.same, pairs.weight),
        operating_points=tuple(
            OperatingPoint(rate, threshold, found[str(rate)].from_only(people))
            for rate, threshold in zip(rates, thresholds, strict=True)
        ),
    )


def errors_at(threshold: float, pairs: Pairs, rng: np.random.Generator) -> Errors:
    def rate(kind: Pairs) -> Estimate | None:
        if not kind.count:
            return None
        wrong = ((kind.distance <= threshold) != kind.same).astype(float)
        found = resampled(lambda w: {"rate": w @ wrong / w.sum()}, kind.weight, kind.people, rng)
        return found["rate"].from_only(_couples(kind))

    missed, false_matches = rate(pairs[pairs.same]), rate(pairs[~pairs.same])
    return Errors(threshold=threshold, missed=missed, false_matches=false_matches)


def calibration_metrics(
    score: Floats, pairs: Pairs, rng: np.random.Generator, *, is_probability: bool = False
) -> CalibrationMetrics:
    def figures(weights: Floats) -> dict[str, float]:
        error = scores.calibration_error(score, pairs.same, scores.balanced(pairs.same, weights))
        loss = {"cllr": scores.cllr(score, pairs.same, weights)} if is_probability else {}
        return {"error": error, **loss}

    found = resampled(figures, pairs.weight, pairs.people, rng)
    even = scores.balanced(pairs.same, pairs.weight)
    bins = scores.reliability(score, pairs.same, even)
    own = pairs[pairs.same]
    least = min(_LEAST_IN_BIN, own.count // 10)  # a bin of fewer pairs is only noise
    return CalibrationMetrics(
        calibration_error=found["error"].from_only(_couples(own)),
        cllr=found.get("cllr"),
        worst_bin=max(bins, key=lambda each: (each.count >= least, each.gap)),
        bins=tuple(bins),
        own_green=float(np.mean(score[pairs.same] >= GREEN_FROM)),
        strangers_red=float(np.average(score < YELLOW_FROM, weights=even * ~pairs.same)),
    )


def confidences(matcher: Matcher, distances: Floats) -> Floats:
    """What the gauge shows at each distance."""
    return np.interp(distances, matcher.gauge.distances, matcher.gauge.confidences)


def usual_formula(distances: Floats) -> Floats:
    """The score that most tutorials give; here only as a baseline."""
    return np.clip(1 - distances / USUAL_THRESHOLD, 0, 1)


def _couples(pairs: Pairs) -> int:
    """The independent cases among these pairs: each person, or each two people, counts once."""
    firsts = np.unique(pairs.couple, return_index=True)[1]
    people = len(np.union1d(*pairs.people))
    return min(round(pairs.weight[firsts].sum()), max(people, people * (people - 1) // 2))
