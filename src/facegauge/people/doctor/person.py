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


def wrong_person(case: PersonPhotos, adviser: Adviser) -> Iterator[Finding]:
    own, *intruders = case.faces
    for face in intruders if case.has_owner else ():
        photos, known = case.at(face), case.known_as(face)
        distance = case.distances[np.ix_(own, face)].mean()
        message = (
            f"{case.name}: the face in {listed(photos)} is someone else's"
            f"{f', probably {known}' if known else ''}; it lies {distance:.2f} from the rest."
        )
        step = "Remove it" if len(face) == 1 else "Remove them"
        if len(face) == len(own) and not known:
            message = (
                f"{case.name}: {listed(case.own)} and {listed(photos)} show two different people, "
                f"{distance:.2f} apart."
            )
            step = f"Look at both; if the one enrolled first is {case.name}, remove the other"
        yield adviser.remove(Code.WRONG_PERSON, photos, message, step)


def too_loose(case: PersonPhotos, adviser: Adviser) -> Iterator[Finding]:
    if not case.thresholds or len(case.photos) < ENOUGH_PHOTOS:
        return
    step = "Start again, and enrol five to seven clear, close photos of this one person"
    if 2 * len(case.faces[0]) <= len(case.photos):
        message = f"{case.name}: the photos show {len(case.faces)} faces, and none has a majority."
        yield adviser.start_again(case.photos, message, step)
        return
    sound = [row for row in case.faces[0] if not case.faults(row)]  # the rest have their own cause
    limit = case.thresholds.limits.loose
    if len(sound) >= ENOUGH_PHOTOS and (spread := mean_between(case.distances, sound)) > limit:
        message = (
            f"{case.name}: the photos lie {spread:.2f} apart on average, and above {limit:.2f} "
            "they do not describe one look."
        )
        yield adviser.start_again(case.at(sound), message, step)


def poor_photos(case: PersonPhotos, adviser: Adviser) -> Iterator[Finding]:
    faults = {row: case.faults(row) for row in range(len(case.photos))}
    for code, (fault, how) in _POOR.items():
        if photos := case.at([row for row in faults if code in faults[row]]):
            message = f"{case.name}: the face is {fault} in {listed(photos)}."
            them = "it" if len(photos) == 1 else "them"
            if any(not faults[row] for row in case.faces[0]):
                step = (
                    f"Take {'another' if len(photos) == 1 else 'others'} {how}, and remove {them}"
                )
                yield adviser.remove(code, photos, message, step)
            else:  # removing would leave nothing of the person
                step = f"Take new photos {how}, and enrol those before you remove {them}"
                yield adviser.add_photos(code, [case.name], message, step, photos)


def few_photos(case: PersonPhotos, adviser: Adviser) -> Iterator[Finding]:
    if (count := len(case.photos)) < ENOUGH_PHOTOS:
        message = (
            f"{case.name} has only {count} photo{'s' * (count > 1)}, so a change of pose or light "
            "may go unrecognised."
        )
        step = f"Bring it to five to seven ({VARIED})"
        yield adviser.add_photos(Code.FEW_PHOTOS, [case.name], message, step)
