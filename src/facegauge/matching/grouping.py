"""Sorts unlabelled faces into groups of one person each.

This is agglomerative clustering. Every face starts as a group of its own, and a group joins its
nearest neighbour if a gallery would give it that neighbour's name. Only a few neighbours of each
face are ever considered, so memory grows with the number of faces and not with its square.
"""

from collections.abc import Sequence

import numpy as np

from facegauge.arrays import Bools, Floats, Ints
from facegauge.matching.match import Probe
from facegauge.matching.matcher import Matcher

_NEIGHBOURS = 24  # of each group, at most
_PRODUCTS = 8_000_000  # held at once while neighbours are searched
_PAIRS = 32_768  # measured at once
_SEARCHES = 4  # at most; a later one finds the parts of a person that the first left apart
_SHARED_PHOTOS = 0.2  # mirrors and collages may show one person twice in this share of photos


def group_faces(
    matcher: Matcher,
    faces: Sequence[Probe],
    photos: Sequence[int] | None = None,
    unreliable: Sequence[bool] | None = None,
) -> list[list[int]]:
    """The places in `faces` of each group, the largest group first.

    Args:
        matcher: Gives the distances and the threshold. Who is enrolled in it does not matter.
        faces: The faces to sort.
        photos: For each face, a number for its photo. Faces of one photo are different people.
        unreliable: For each face, whether it is seen so badly that it resembles strangers who are
            seen as badly. Such a face may join a group, but two of them cannot start one.
    """
    if len(faces) < 2:
        return [[row] for row in range(len(faces))]
    groups = _Groups(matcher, faces, photos, unreliable)
    changed = np.ones(len(faces), bool)
    for _ in range(_SEARCHES):
        # The more people there are, the more chances two of them have to look alike.
        threshold = matcher.resized(int(groups.alive.sum())).threshold
        before = groups.sizes.copy()
        groups.merge_along(groups.neighbours(changed, threshold), threshold)
        if not (changed := groups.alive & (groups.sizes > before)).any():
            break
    members: dict[int, list[int]] = {}
    for row, group in enumerate(groups.labels.tolist()):
        members.setdefault(group, []).append(row)
    return sorted(members.values(), key=lambda rows: -len(rows))


def show_two_people(first: set[int], second: set[int]) -> bool:
    """Whether two groups, given by their photos, are seen side by side too often to be one."""
    return len(first & second) > _SHARED_PHOTOS * min(len(first), len(second))


class _Groups:
    """A group is known by the row of one of its faces. Rows that joined another are not alive."""

    def __init__(
        self,
        matcher: Matcher,
        faces: Sequence[Probe],
        photos: Sequence[int] | None,
        unreliable: Sequence[bool] | None,
    ) -> None:
        count = len(faces)
        self.space = space = matcher.resized(count).space
        self.labels = np.arange(count)  # each face's group
        self.alive, self.sizes = np.ones(count, bool), np.ones(count, int)
        self.unreliable = np.zeros(count, bool) if unreliable is None else np.array(unreliable)
        self.photos = [{each} for each in (range(count) if photos is None else photos)]
        prepared = space.prepare(np.array([face.embedding for face in faces]))
        self.sums = prepared.copy()
        self.poorness = np.array([face.poorness for face in faces])  # a sum, like `sums`
        self.points = space.points(prepared, self.poorness, np.array([f.magnitude for f in faces]))

    def neighbours(self, changed: Bools, threshold: float) -> Ints:
        """Pairs (n, 2) of groups that lie near each other, of which at least one has changed.

        The groups are dealt into parts, and each group takes its nearest one from every part.
        That is far quicker than sorting each group's distances.
        """
        order = np.random.default_rng(0).permutation(np.flatnonzero(self.alive))
        order = order[np.argsort(changed[order], kind="stable")]
        values = np.ascontiguousarray(self.space.values(self.points[order]))
        halves = np.einsum("ij,ij->i", values, values) / 2
        pairs, step = [np.empty((0, 2), int)], max(1, _PRODUCTS // len(order))
        for start in range(int((~changed[order]).sum()), len(order), step):
            stop = min(start + step, len(order))  # each pair is met once, from its later row
            nearness = values[start:stop] @ values[:stop].T
            if self.space.metric == "euclidean":
                nearness -= halves[:stop]
            np.fill_diagonal(nearness[:, start:], -np.inf)
            width = -(-stop // _NEIGHBOURS)
            nearest = [at + nearness[:, at : at + width].argmax(1) for at in range(0, stop, width)]
            rows = np.tile(np.arange(start, stop), len(nearest))
            found = order[np.column_stack([rows, np.concatenate(nearest)])]
            pairs.append(found[self._distances(found) <= threshold])
        return np.concatenate(pairs)

    def merge_along(self, pairs: Ints, threshold: float) -> None:
        """Merges groups that `pairs` links, in rounds, until no two of them are near enough."""
        count = len(self.labels)
        while True:
            pairs = np.sort(self.labels[pairs], axis=1)
            pairs = np.column_stack(np.divmod(np.unique(pairs @ [count, 1]), count))
            pairs = pairs[pairs[:, 0] != pairs[:, 1]]
            distances = self._distances(pairs)
            near = (distances <= threshold) & ~self.unreliable[pairs].all(axis=1)
            if not near.any():
                return
            rows = np.flatnonzero(near)[distances[near].argsort(kind="stable")]
            pairs = np.delete(pairs, rows[self._merge_nearest(pairs[rows])], axis=0)

    def _merge_nearest(self, pairs: Ints) -> Ints:
        """One round, over pairs in rising distance. Returns the places of pairs that it refused.

        Each group may join its nearest neighbour, unless another has joined it in this round.
        """
        ends = pairs.ravel()
        target, hosts, refused = np.arange(len(self.labels)), set(), []
        for place in np.sort(np.unique(ends, return_index=True)[1]).tolist():
            guest, host = int(ends[place]), int(ends[place ^ 1])
            if guest in hosts or not self.alive[host]:
                continue
            if show_two_people(self.photos[guest], self.photos[host]):
                refused.append(place // 2)
                continue
            hosts.add(host)
            target[guest], self.alive[guest] = host, False
            fewer, more = sorted((self.photos[guest], self.photos[host]), key=len)
            more |= fewer
            self.photos[guest], self.photos[host] = set(), more
            self.unreliable[host] &= self.unreliable[guest]
            for totals in (self.sums, self.poorness, self.sizes):
                totals[host] += totals[guest]
        self.labels = target[self.labels]
        if grown := sorted(hosts):
            sizes = self.sizes[grown]
            means = self.sums[grown] / sizes[:, None]
            self.points[grown] = self.space.points(means, self.poorness[grown] / sizes)
        return np.array(refused, int)

    def _distances(self, pairs: Ints) -> Floats:
        blocks = (pairs[start : start + _PAIRS] for start in range(0, len(pairs) or 1, _PAIRS))
        return np.concatenate([self.space.paired_distances(*self.points[b.T]) for b in blocks])
