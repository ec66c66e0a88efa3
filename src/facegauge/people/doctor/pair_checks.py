"""The checks between people: one person under two names, and look-alikes."""

from collections.abc import Callable, Iterator

import numpy as np

from facegauge.matching.matcher import Matcher
from facegauge.people.doctor.advice import Adviser
from facegauge.people.doctor.finding import Code, Finding
from facegauge.people.doctor.person_photos import PersonPhotos
from facegauge.people.doctor.thresholds import DoctorThresholds

_BLOCK = 8_000_000  # distances held at once
_NEIGHBOURS = 3  # reported for one person, so that findings grow no faster than people


def close_people(
    matcher: Matcher,
    thresholds: DoctorThresholds,
    photos_of: Callable[[str], PersonPhotos],
    adviser: Adviser,
    name: str | None,
) -> Iterator[Finding]:
    """Among everyone, or between `name` and the rest; the closest first."""
    # The larger the gallery, the closer its strangers come by chance, as its threshold knows.
    limits, threshold = thresholds.limits, matcher.threshold
    alike = min(limits.others, threshold + limits.gap)
    for _, *rows in sorted(_close_rows(matcher, alike, name)):
        first, second = (photos_of(matcher.index.names[row]) for row in rows)
        if not all(person.photos and person.has_clear_owner for person in (first, second)):
            continue
        # Someone's stray photo draws two people together, and merging them would be the wrong cure.
        ours, theirs = (thresholds.template(person.own) for person in (first, second))
        distance = float(thresholds.space.distances(ours, theirs[None])[0])
        both = f"{first.name} and {second.name}"
        if distance <= min(threshold, _same_limit(thresholds, first, second)):
            message = f"{both} lie only {distance:.2f} apart, as photos of one person do."
            yield adviser.merge(first.name, second.name, message, "If they are one, merge them")
        elif distance <= alike:
            message = f"{both} look alike, {distance:.2f} apart, and may be taken for each other."
            step = "Add clear, frontal photos of each, from the camera that will see them"
            yield adviser.add_photos(Code.LOOK_ALIKES, [first.name, second.name], message, step)


def _same_limit(thresholds: DoctorThresholds, first: PersonPhotos, second: PersonPhotos) -> float:
    """The distance within which two templates are taken for one person.

    Templates of many photos lie nearer to each other than single photos do. Published constants
    do not allow for that, so they are tightened.
    """
    averaged = 1 - (1 / len(first.own) + 1 / len(second.own)) / 2
    return thresholds.limits.own - (averaged * thresholds.limits.gap if thresholds.is_fixed else 0)


def _close_rows(
    matcher: Matcher, limit: float, name: str | None
) -> Iterator[tuple[float, int, int]]:
    """(distance, earlier row, later row), each pair once."""
    templates, people = matcher.index.templates, matcher.people
    rows = range(people) if name is None else range(row := matcher.index.names.index(name), row + 1)
    step = max(1, _BLOCK // max(1, people))
    for start in rows[::step]:
        stop = min(start + step, rows.stop)
        block = matcher.space.distances(templates[start:stop], templates[: None if name else stop])
        for row, distances in enumerate(block, start):
            distances[row : row + 1 if name else None] = np.inf
            near = np.flatnonzero(distances <= limit)
            for other in near[distances[near].argsort()[:_NEIGHBOURS]].tolist():
                yield float(distances[other]), min(row, other), max(row, other)
