"""An evaluation's figures as plain sentences, each with what to do.

A command stands in a sentence of its own, which the web app leaves out.
"""

from collections.abc import Iterator
from itertools import permutations

from facegauge.evaluation.evaluation_result import Evaluation
from facegauge.evaluation.intervals import share
from facegauge.evaluation.labelled import omissions
from facegauge.evaluation.pairs import MOST_PHOTOS

_MANY_MISSED = 0.05
_FEW_GREEN = 0.8
_MISCALIBRATED = 0.03
_LEAST_GROUP = 5  # people; fewer say nothing about a group
_POORLY_SEPARATED = 0.15  # as an equal error rate


def advice_on(result: Evaluation) -> tuple[str, ...]:
    """The most pressing first."""
    topics = (_separation, _strangers, _misses, _probability, _groups, _input)
    return tuple(sentence for topic in topics for sentence in topic(result))


def _separation(result: Evaluation) -> Iterator[str]:
    if result.separation.equal_error.value > _POORLY_SEPARATED:
        yield (
            "These distances barely tell people apart, and no profile can mend that. Check the "
            "names on the hardest pairs, and that every embedding comes from one model."
        )
    if result.profile is None:
        yield (
            "No profile is known for this model, so only its distances are measured. Run "
            "`facegauge calibrate` to get a threshold and a gauge, or choose one with --profile."
        )


def _strangers(result: Evaluation) -> Iterator[str]:
    if not (worst := result.most_strangers_named):
        return
    named, asked = worst.strangers_named, share(result.stranger_rate)
    highest = max(row.strangers_named.high for row in result.identification)
    if named.value > result.stranger_rate:
        sure = "" if named.low > result.stranger_rate else ", though that may be chance"
        yield (
            f"Too many strangers get a name: {named.value:.2%} with {worst.people:,} enrolled, "
            f"against the {asked} asked for{sure}. Check the closest strangers for one person "
            "under two names. If there is none, run `facegauge calibrate` on these faces."
        )
    elif highest <= result.stranger_rate:
        yield f"Strangers stay unnamed: under {asked} at every gallery size tried, beyond doubt."
    else:
        seen = (
            f"At most {share(named.value)} of strangers were" if named.value else "No stranger was"
        )
        yield (
            f"{seen} named, which is within the {asked} asked for. But {result.people:,} people "
            f"cannot prove it at every size: the true rate could be as high as {share(highest)}."
        )


def _misses(result: Evaluation) -> Iterator[str]:
    row = result.most_missed
    if not (row and row.missed and row.green is not None):
        return
    where = f"with {row.people:,} enrolled from {row.photos} photo{'s' * (row.photos > 1)} each"
    if row.missed.value > _MANY_MISSED:
        yield (
            f"Enrolled people are missed {share(row.missed.value)} of the time {where}. Check the "
            "furthest pairs for wrong names, or enrol more photos from the camera in use. "
            "`facegauge calibrate` may help too."
        )
    elif row.green < _FEW_GREEN:
        yield (
            f"People are recognised, but only {share(row.green)} read green {where}. "
            "`facegauge calibrate` fits the gauge to this camera."
        )
    else:
        yield (
            f"Enrolled people were recognised {share(1 - row.missed.value)} of the time {where}; "
            f"the true share is likely above {share(1 - row.missed.high)}."
        )


def _probability(result: Evaluation) -> Iterator[str]:
    if result.probability and result.probability.calibration_error.low > _MISCALIBRATED:
        yield (
            f"The probability is off by {share(result.probability.calibration_error.value)} on "
            "average for these faces. `facegauge calibrate` fits it to them."
        )


def _groups(result: Evaluation) -> Iterator[str]:
    large = [group for group in result.groups if group.people >= _LEAST_GROUP]
    for kind, field in (("Misses", "missed"), ("False matches", "false_matches")):
        rates = [(g.name, rate) for g in large if (rate := getattr(g.errors, field))]
        apart = [(a, b) for a, b in permutations(rates, 2) if a[1].low > b[1].high]
        if apart:
            (worse, high), (better, low) = max(
                apart, key=lambda two: two[0][1].low - two[1][1].high
            )
            yield (
                f"{kind} are more common in the group {worse} ({share(high.value)}) than in "
                f"{better} ({share(low.value)}), by more than chance."
            )


def _input(result: Evaluation) -> Iterator[str]:
    yield from omissions(result.left_out)
    if result.photos is None:
        yield (
            "A log shows single comparisons. For the threshold and the misses in a gallery, run "
            "`facegauge calibrate` on it with --people."
        )
        if result.people is None:
            yield "The log names nobody, so the intervals take each row to be different people."
    elif result.photos > MOST_PHOTOS and not result.ten_fold:
        yield f"Strangers' pairs come from a random {MOST_PHOTOS:,} of the photos."
