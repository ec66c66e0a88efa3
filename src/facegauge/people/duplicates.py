"""Finds the offered photos that are copies of earlier ones."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from facegauge.arrays import Floats
from facegauge.people.examining import video_of
from facegauge.people.pixel_match import correlation, detail
from facegauge.people.records import Sample

_SAME = 0.99  # re-saved copies' embeddings stay above this similarity; two shots fall below it
_NEAR = 0.85  # a smaller, more compressed copy's stay above this, and the pixels then decide
# The correlation of a copy's pixels. Someone who sits still gives shots that agree almost as well,
# but their faces have the same size.
_RESIZED_COPY, _SAME_SIZE_COPY = 0.98, 0.993
_RESIZED = 1.08  # one face is this many times as high as the other
_BLOCK = 128  # photos compared with the rest at once


def find_copies(
    offered: Sequence[Sample],
    held: Sequence[Sample],
    held_crop: Callable[[int], bytes | None] = lambda row: None,
) -> dict[Sample, Sample]:
    """Each offered photo that is a copy, with the photo that it is a copy of.

    Args:
        offered: New photos of one person, in order.
        held: The photos that the gallery has of them.
        held_crop: Loads the crop of a row of `held`. Few of them are needed.
    """
    everything = [*held, *offered]
    if not offered or len(everything) < 2:
        return {}
    embeddings = np.stack([sample.embedding for sample in everything]).astype(float)

    @lru_cache(maxsize=64)
    def detail_of(row: int) -> Floats | None:
        crop = held_crop(row) if row < len(held) else everything[row].crop
        return detail(crop) if crop else None

    def is_copy(row: int, earlier: int) -> bool:
        ours, theirs = everything[row], everything[earlier]
        if not ours.crop:  # other programs' embeddings may all lie close, so only equal ones count
            gap = np.linalg.norm(embeddings[row] - embeddings[earlier])
            return bool(gap <= 1e-6 * np.linalg.norm(embeddings[row]))
        similarity = embeddings[row] @ embeddings[earlier]
        if similarity >= _SAME or similarity < _NEAR or not (ours.quality and theirs.quality):
            return bool(similarity >= _SAME)
        if video_of(ours.file) and video_of(ours.file) == video_of(theirs.file):
            return False  # two frames, which were picked because they differ
        smaller, larger = sorted((ours.quality.size, theirs.quality.size))
        least = _RESIZED_COPY if larger >= _RESIZED * smaller else _SAME_SIZE_COPY
        first, second = detail_of(earlier), detail_of(row)
        return first is not None and second is not None and correlation(first, second) >= least

    copies: dict[Sample, Sample] = {}
    for row, nearest in _nearest_earlier(embeddings, max(1, len(held))):
        if (twin := next((each for each in nearest if is_copy(row, each)), None)) is not None:
            copies[everything[row]] = copies.get(everything[twin], everything[twin])
    return copies


def _nearest_earlier(embeddings: Floats, first: int) -> Iterator[tuple[int, list[int]]]:
    """Each row from `first` on, with the two nearest rows before it."""
    halves = (embeddings**2).sum(axis=1) / 2
    for start in range(first, len(embeddings), _BLOCK):
        stop = start + _BLOCK
        nearness = embeddings[start:stop] @ embeddings[:stop].T
        nearness -= halves[:stop]
        nearness[:, start:][np.triu_indices(len(nearness))] = -np.inf
        nearest = nearness.argmax(axis=1)
        nearness[np.arange(len(nearest)), nearest] = -np.inf
        pairs = np.column_stack([nearest, nearness.argmax(axis=1)]).tolist()
        yield from ((row, pair[:row]) for row, pair in enumerate(pairs, start))
