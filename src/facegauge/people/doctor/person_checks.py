"""The checks on one person's own photos."""

from collections.abc import Iterator

import numpy as np

from facegauge.people.doctor.advice import VARIED, Adviser
from facegauge.people.doctor.finding import Code, Finding, listed
from facegauge.people.doctor.person_photos import PersonPhotos
from facegauge.people.doctor.thresholds import mean_between
from facegauge.people.enrolment import ENOUGH_PHOTOS

_POOR = {
    Code.BLURRY: ("blurred", "holding still, with the face in focus"),
    Code.DARK: ("too dark", "with light from the front"),
    Code.SMALL_FACE: ("too small", "closer to the camera"),
}


def wrong_person(person: PersonPhotos, adviser: Adviser) -> Iterator[Finding]:
    """Photos that plainly show someone else."""
    own, *intruders = person.identities
    for face in intruders if person.has_clear_owner else ():
        photos, known = person.at(face), person.known_as(face)
        distance = person.distances[np.ix_(own, face)].mean()
        message = (
            f"{person.name}: the face in {listed(photos)} is someone else's"
            f"{f', probably {known}' if known else ''}; it lies {distance:.2f} from the rest."
        )
        step = "Remove it" if len(face) == 1 else "Remove them"
        if len(face) >= len(own) and not known:
            message = (
                f"{person.name}: {listed(person.own)} and {listed(photos)} show two different "
                f"people, {distance:.2f} apart."
            )
            step = f"Look at both; if the first is {person.name}, remove the second"
        yield adviser.remove(Code.WRONG_PERSON, photos, message, step)


def too_loose(person: PersonPhotos, adviser: Adviser) -> Iterator[Finding]:
    """No one is in most of the photos, or the good ones lie too far apart."""
    if not person.thresholds or len(person.photos) < ENOUGH_PHOTOS:
        return
    step = "Start again, and enrol five to seven clear, close photos of this one person"
    if 2 * max(map(len, person.identities)) <= len(person.photos):
        faces = len(person.identities)
        message = f"{person.name}: the photos show {faces} faces, and none has a majority."
        yield adviser.start_again(person.photos, message, step)
        return
    sound = person.good(person.identities[0])  # poor photos have a finding of their own
    if len(sound) < ENOUGH_PHOTOS:
        return
    distances, spreads = person.comparisons
    # A child's photos lie further apart than an adult's.
    limit = person.thresholds.limits.loose + max(0, float(spreads[np.ix_(sound, sound)].mean()))
    if (spread := mean_between(distances, sound)) > limit:
        message = (
            f"{person.name}: the photos lie {spread:.2f} apart on average, and above {limit:.2f} "
            "they do not describe one look."
        )
        yield adviser.start_again(person.at(sound), message, step)


def poor_photos(person: PersonPhotos, adviser: Adviser) -> Iterator[Finding]:
    """Blurred, dark or small faces, unless they are a set beside good photos.

    Such a set, as from the door at night, has a template of its own and helps in that light.
    """
    faults = {row: person.faults(row) for row in range(len(person.photos))}
    own = person.identities[0]
    if (good := len(person.good(own))) and len(own) - good >= ENOUGH_PHOTOS:
        return
    for code, (fault, how) in _POOR.items():
        if photos := person.at([row for row in faults if code in faults[row]]):
            message = f"{person.name}: the face is {fault} in {listed(photos)}."
            them = "it" if len(photos) == 1 else "them"
            if any(not faults[row] for row in person.identities[0]):
                step = (
                    f"Take {'another' if len(photos) == 1 else 'others'} {how}, and remove {them}"
                )
                yield adviser.remove(code, photos, message, step)
            else:  # removing would leave nothing of the person
                step = f"Take new photos {how}, and enrol those before you remove {them}"
                yield adviser.add_photos(code, [person.name], message, step, photos)


def few_photos(person: PersonPhotos, adviser: Adviser) -> Iterator[Finding]:
    """Too few photos to cover other poses and light."""
    if (count := len(person.photos)) < ENOUGH_PHOTOS:
        message = (
            f"{person.name} has only {count} photo{'s' * (count > 1)}, so a change of pose or "
            "light may go unrecognised."
        )
        step = f"Bring it to five to seven ({VARIED})"
        yield adviser.add_photos(Code.FEW_PHOTOS, [person.name], message, step)
