"""What a calibration's data can and cannot prove, as plain sentences."""

from collections.abc import Iterator

import numpy as np

from facegauge.evaluation.band_fitting import bands_of
from facegauge.evaluation.calibration_result import Calibration
from facegauge.evaluation.intervals import share
from facegauge.evaluation.labelled import Labelled
from facegauge.evaluation.pairs import Pairs
from facegauge.evaluation.population import Population
from facegauge.evaluation.trials import gallery_sizes
from facegauge.matching.forecast import MANY_MISSED
from facegauge.matching.matcher import STRANGER_RATE, Matcher
from facegauge.matching.profile import Profile


def loosened(before: Profile, after: Profile, population: Population) -> str | None:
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


def doubles(faces: Labelled, pairs: Pairs) -> Iterator[str]:
    """One person under two names passes for a look-alike, and tightens the threshold for all."""
    nearest = int(np.argmin(pairs.same))
    if pairs.distance[nearest] < np.median(pairs.distance[pairs.same]):
        first, second = sorted(faces.names[each[nearest]] for each in pairs.people)
        yield (
            f"{first} and {second} lie closer than most photos of one person do. If a photo has "
            "the wrong name, mend that and calibrate again; `facegauge evaluate` lists such pairs."
        )


def standing(result: Calibration) -> Iterator[str]:
    """What this much data can and cannot prove."""
    if result.diagnosis and result.diagnosis.health != "healthy":
        yield result.diagnosis.advice
    if result.unproven:
        yield (
            "These bands are unproven. So few people cannot show how near a stranger may come, so "
            "they promise no stranger rate for any gallery. Calibrating on 6 people gives a "
            "cautious threshold, and 30 a useful one; one photo each is enough for the extra ones."
        )
    elif result.distances is None:
        yield from _standing_of_faces(result)
    else:
        yield from _standing_of_log(result)


def _standing_of_log(result: Calibration) -> Iterator[str]:
    if result.leans_on:
        yield f"A log can tighten the threshold of {result.leans_on}, but never loosens it."
    if result.people is None:
        yield (
            "The log names nobody, so each row was taken to be a different couple of people. If "
            "the same few people fill it, the threshold is too loose: add the columns person "
            "and other."
        )
    if result.forecast.photos > 1:
        yield "The misses are those of the log, with as many photos as were enrolled then."


def _standing_of_faces(result: Calibration) -> Iterator[str]:
    rate, people = share(STRANGER_RATE), f"{result.people:,} people"
    if result.leans_on:
        yield (
            f"{people} cannot justify a looser threshold than that of {result.leans_on}, so it is "
            "kept, or tightened where they ask for it. The gauge and the probability are adapted."
        )
    rests = f"the profile {result.leans_on}" if result.leans_on else "a cautious extrapolation"
    measured = 0 if result.leans_on else bands_of(result.profile).measured_people
    if measured or result.proven_people:
        confirmed = (
            f"The people left out of the fit confirm it for up to {result.proven_people:,}."
            if result.proven_people
            else "The people left out of the fit are too few to confirm it."
        )
        yield (
            f"{people} support a stranger rate of {rate} for galleries of up to "
            f"{max(measured, result.proven_people):,}; for larger ones it rests on {rests}. "
            + confirmed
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
    if (missed := max((r.missed.value for r in rows if r.missed), default=0)) > MANY_MISSED:
        yield (
            f"Keeping strangers out cost up to {share(missed)} of true matches. More people to "
            "calibrate on, or clearer photos, would lower that."
        )
