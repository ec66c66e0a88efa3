"""Sorts the faces in a set of files into people."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from facegauge.arrays import Floats
from facegauge.matching.grouping import group_faces, show_two_people
from facegauge.matching.index import templates_by_quality
from facegauge.matching.match import Probe
from facegauge.matching.matcher import Comparisons, Matcher
from facegauge.people.examining import Appearance, ExaminedFile
from facegauge.people.identify import probe_of

# How far beyond the threshold a face that does not match may lie, at most. It could be the
# person's from further off, but then so could anyone's.
_SLACK_GOOD = 0.26  # a good picture against good ones; only a small child's is given so much
_SLACK_MIXED = 0.22  # a poor picture against good ones, or the reverse
_SLACK_POOR = 0.14  # a poor picture that does not match the person's poor ones either
# How far someone's good photos lie from each other, as shares of the threshold: when they agree
# closely, as in one sitting, and when they differ as much as anyone's do.
_STEADY, _SCATTERED = 0.45, 0.85
_UNKNOWN_SCATTER = 0.5
_MEASURED = 30  # photos, at most, from which the scatter is taken

Faces = dict[int, Appearance]  # by the place of their file


@dataclass(frozen=True, eq=False)
class MatchingFaces:
    """Faces that match each other, at most one from each file."""

    faces: Faces
    probes: dict[int, Probe]  # by the place of their file
    point: Floats
    has_good: bool  # whether any is a good picture
    scatter: float | None  # see `Crowd._scatter`


@dataclass(eq=False)
class Individual:
    """What has been found of one person."""

    probes: list[Probe] = field(default_factory=list)  # one for each file
    frames: list[Probe] = field(default_factory=list)  # the same, but with a video's frames apart
    faces: Faces = field(default_factory=dict)
    groups: list[MatchingFaces] = field(default_factory=list)
    unclear: set[int] = field(default_factory=set)  # files whose face is plausible, but no match

    def add(self, group: MatchingFaces, places: Iterable[int]) -> None:
        """Takes the group's faces in these files."""
        self.groups.append(group)
        for place in places:
            if place not in self.faces:
                self.faces[place] = group.faces[place]
                self.probes.append(group.probes[place])
                self.frames += map(probe_of, group.faces[place].samples)


class Crowd:
    """All the usable faces in some files. `groups` holds them, the largest group first."""

    def __init__(self, files: Sequence[ExaminedFile], matcher: Matcher) -> None:
        self.files, self.matcher = files, matcher
        self._noiseless = replace(matcher, picture_noise=0.0)
        found = [(at, face) for at, file in enumerate(files) for face in file.faces if face.samples]
        # All the frames of a video become one probe, so that it weighs as much as one photo.
        probes = [_mean([probe_of(sample) for sample in face.samples]) for _, face in found]
        self.groups = []
        for rows in group_faces(matcher, probes, [place for place, _ in found]):
            faces, own = dict(found[row] for row in rows), {found[r][0]: probes[r] for r in rows}
            mean = _mean(list(own.values()))
            point = self.matcher.space.points(mean.embedding, mean.poorness, mean.magnitude)
            frames = [probe_of(sample) for face in faces.values() for sample in face.samples]
            has_good = self.has_good(faces.values())
            self.groups.append(MatchingFaces(faces, own, point, has_good, self._scatter(frames)))

    def around(
        self, first: MatchingFaces, groups: Iterable[MatchingFaces], *, lenient: bool = False
    ) -> Individual:
        """The person in `first`, with whichever of `groups` are theirs too."""
        person = Individual()
        person.add(first, first.faces)
        return self.grow(person, [each for each in groups if each is not first], lenient=lenient)

    def grow(
        self, person: Individual, waiting: Sequence[MatchingFaces], *, lenient: bool = False
    ) -> Individual:
        """Adds the groups that match. When none does, it adds the nearest that may, and goes on.

        A face may be the person's if it is not ruled out, and lies no further off than a child's
        face or a poor picture explains. With `lenient`, the first is enough.
        """
        while True:
            joined, seen = set(person.groups), set(person.faces)
            waiting = [g for g in waiting if not (g in joined or show_two_people({*g.faces}, seen))]
            if not waiting:
                return person
            comparisons, scatters = self._compare(person, waiting)
            distances = comparisons.distances.min(axis=1)
            order = distances.argsort(kind="stable")
            if distances.min() <= self.matcher.threshold:
                for row in order[distances[order] <= self.matcher.threshold]:
                    person.add(waiting[row], waiting[row].faces)
                continue
            # The first template is that of the good photos, which poor ones cannot overrule.
            plausible = ~self.matcher.rules_out(comparisons)[:, 0]
            if self.matcher.space.normalisation and not lenient:
                slack = np.minimum(comparisons.spreads[:, 0], self._most_slack(person, waiting))
                least = scatters * (self.matcher.stranger_distance - self.matcher.threshold)
                plausible &= distances <= self.matcher.threshold + np.maximum(slack, least)
            if not self._add_unclear(person, [waiting[row] for row in order[plausible[order]]]):
                return person

    def ruled_out(self, person: Individual) -> set[Appearance]:
        """The faces that are plainly not this person's."""
        if not person.probes:
            return set()
        out = self.matcher.rules_out(self._compare(person, self.groups)[0])[:, 0]
        return {face for row in np.flatnonzero(out) for face in self.groups[row].faces.values()}

    def has_good(self, faces: Iterable[Appearance]) -> bool:
        """Whether any of these is a good picture."""
        return not all(self._is_poor(probe_of(each)) for face in faces for each in face.samples)

    def _add_unclear(self, person: Individual, options: list[MatchingFaces]) -> bool:
        """Adds the first option that is the subject of its files, or the one of a pair who fits.

        The second is a child in someone's arms. In a larger crowd, some stranger would always fit.
        """
        fitting = Counter(place for group in options for place in group.faces)
        for group in options:
            places = [
                place
                for place, face in group.faces.items()
                if face.is_main
                or (group.has_good and fitting[place] == 1 and len(self.files[place].faces) == 2)
            ]
            if places:
                person.unclear.update(place for place in places if place not in person.faces)
                person.add(group, places)
                return True
        return False

    def _most_slack(self, person: Individual, groups: Sequence[MatchingFaces]) -> Floats:
        poor = [self._is_poor(each) for each in person.probes]
        for_good = _SLACK_MIXED if all(poor) else _SLACK_GOOD
        for_poor = _SLACK_POOR if any(poor) else _SLACK_MIXED
        return np.where([group.has_good for group in groups], for_good, for_poor)

    def _scatter(self, photos: Sequence[Probe]) -> float | None:
        """From 0 if one person's good photos agree closely, to 1; None with fewer than two."""
        good = [each for each in photos if not self._is_poor(each)]
        if len(good) < 2:
            return None
        some = good[:: 1 + len(good) // _MEASURED]
        points = np.stack([self.matcher.point(each) for each in some])
        distances = self.matcher.space.distances(points, points)[np.triu_indices(len(some), 1)]
        share = distances.mean() / self.matcher.threshold
        return float(np.interp(share, (_STEADY, _SCATTERED), (0, 1)))

    def _compare(
        self, person: Individual, groups: Sequence[MatchingFaces]
    ) -> tuple[Comparisons, Floats]:
        """Each group against the person's good photos and then their poor ones, and its scatter.

        The matcher allows for a face on a webcam moving far from picture to picture. Where the
        photos show that this one does not, the allowance would only let in other people.
        """
        own, all_poor = self._scatter(person.frames), all(map(self._is_poor, person.probes))

        def scatter_with(group: MatchingFaces) -> float:
            if all_poor or not group.has_good:
                return 1.0
            return next(each for each in (own, group.scatter, _UNKNOWN_SCATTER) if each is not None)

        scatters = np.array([scatter_with(group) for group in groups])
        templates = templates_by_quality(self.matcher.space, person.probes)
        points = np.stack([each.point for each in groups])
        distances, full = self.matcher.compare(points, templates)
        steady = self._noiseless.compare(points, templates).spreads
        return Comparisons(distances, steady + scatters[:, None] * (full - steady)), scatters

    def _is_poor(self, probe: Probe) -> bool:
        return self.matcher.space.is_poor(probe.poorness, probe.magnitude)


def _mean(probes: Sequence[Probe]) -> Probe:
    if len(probes) == 1:
        return probes[0]
    poorness, magnitude = np.mean([(each.poorness, each.magnitude) for each in probes], axis=0)
    return Probe(np.mean([each.embedding for each in probes], axis=0), poorness, magnitude)
