"""Decides who is being enrolled, once and over all the files, and finds them in each.

Someone who is enrolled already is whoever matches their photos. A new person is the one who is in
most of the files. A file has one vote for each person in it, however large their face is and
however many frames it has. If that leaves two people, nobody is chosen and the user is asked.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from facegauge.matching.matcher import Matcher
from facegauge.people.crowd import Crowd, Faces, Individual, MatchingFaces
from facegauge.people.examining import Appearance, ExaminedFile, Skip, Skipped, video_of
from facegauge.people.identify import probe_of
from facegauge.people.records import Sample

_MOST_RIVALS = 8  # people who are weighed against the one with most votes

_OTHER = Skipped(Skip.OTHER_PERSON, "plainly another person than the rest")
_ABSENT = Skipped(Skip.OTHER_PERSON, "none of its faces matches the person in the rest")
_UNSURE = Skipped(Skip.AMBIGUOUS, "too unlike the rest to be sure that it is the same person")
_UNDECIDED = Skipped(Skip.AMBIGUOUS, "cannot tell which person is meant")


class FacePlace(NamedTuple):
    """A face among the files that were given. Both numbers count from 0."""

    photo: int
    face: int


@dataclass(frozen=True, slots=True)
class Decision:
    """Who was chosen."""

    faces: list[Appearance | Skipped]  # for each file, the person or why it does not give them
    unclear: set[int] = field(default_factory=set)  # files whose face is plausible, but no match
    tied: dict[FacePlace, int] = field(default_factory=dict)  # a face of each, and their votes


def choose(
    files: Sequence[ExaminedFile],
    held: Sequence[Sample],
    matcher: Matcher | None,
    pointed: FacePlace | None = None,
) -> Decision:
    """Finds one person in each file.

    Args:
        files: Everything that was given for this person.
        held: The photos that the gallery has of them.
        matcher: None if the model has no profile; each file then gives its main face.
        pointed: A face that the user says is theirs.
    """
    if pointed:
        files, file = list(files), files[pointed.photo]
        files[pointed.photo] = file.narrowed_to(file.faces[pointed.face])
    usable = sum(bool(face.samples) for file in files for face in file.faces)
    if matcher is None or not usable or (len(files) == usable == 1 and not held):
        return Decision([file.main_face() for file in files])
    # Whose photos these are does not depend on how strictly the user wants strangers named.
    crowd = Crowd(files, Matcher(profile=matcher.profile))
    if held:
        known = [probe_of(sample) for sample in held]
        return _found(crowd, crowd.grow(Individual(known, list(known)), crowd.groups))
    if pointed:
        own = next((group for group in crowd.groups if pointed.photo in group.faces), None)
        return _found(crowd, crowd.around(own, crowd.groups) if own else Individual())
    return _elect(crowd)


def _elect(crowd: Crowd) -> Decision:
    """The person with most votes, unless someone else has as good a claim."""

    def is_bystander(group: MatchingFaces) -> bool:
        return _votes(crowd, group.faces) < 2 and not any(f.is_main for f in group.faces.values())

    running = [group for group in crowd.groups if not is_bystander(group)]
    if not running:
        return _tied(crowd, [crowd.around(group, []) for group in crowd.groups[:_MOST_RIVALS]])
    running.sort(key=lambda group: (-_votes(crowd, group.faces), not group.has_good))
    winner = crowd.around(running[0], crowd.groups)
    others, taken = list[Individual](), set(winner.groups)
    free = [g for g in crowd.groups if g not in taken or winner.unclear.issuperset(g.faces)]
    for group in running:
        if group not in taken and len(others) < _MOST_RIVALS:
            # A rival has the benefit of every doubt, as a toddler's photos may match no others.
            others.append(crowd.around(group, free, lenient=True))
            taken.update(others[-1].groups)
    rivals = [rival for rival in others if _challenges(crowd, rival, winner)]
    return _tied(crowd, [winner, *rivals]) if rivals else _found(crowd, winner)


def _votes(crowd: Crowd, faces: Faces) -> int:
    return len({video_of(crowd.files[place].file) or place for place in faces})


def _challenges(crowd: Crowd, rival: Individual, winner: Individual) -> bool:
    """Whether the rival has as many votes, or good photos of their own against only poor ones."""
    undisputed = {at: face for at, face in winner.faces.items() if rival.faces.get(at) is not face}
    if _votes(crowd, rival.faces) >= _votes(crowd, undisputed):
        return True
    own = [
        face for place, face in rival.faces.items() if face.is_main and place not in winner.faces
    ]
    return crowd.has_good(own) and not crowd.has_good(winner.faces.values())


def _found(crowd: Crowd, person: Individual) -> Decision:
    ruled_out = crowd.ruled_out(person)

    def outcome(place: int, file: ExaminedFile) -> Appearance | Skipped:
        if place in person.faces:
            return person.faces[place]
        main = file.main_face()
        if isinstance(main, Skipped) and main.code is not Skip.AMBIGUOUS:
            return main
        if len(file.faces) > 1:
            return _ABSENT
        return _OTHER if main in ruled_out else _UNSURE

    return Decision([outcome(*each) for each in enumerate(crowd.files)], person.unclear)


def _tied(crowd: Crowd, people: list[Individual]) -> Decision:
    files = crowd.files
    outcomes = [
        _UNDECIDED if len(files) > 1 and any(f.samples for f in file.faces) else file.main_face()
        for file in files
    ]
    # Each is pointed out in a photo that shows them all, if there is one.
    common, tied = set.intersection(*(set(person.faces) for person in people)), {}
    for person in people:
        place = min(common or person.groups[0].faces)
        face = files[place].faces.index(person.faces[place])
        tied[FacePlace(place, face)] = _votes(crowd, person.faces)
    return Decision(outcomes, tied=tied)
