"""Everyone's template at one moment, ready to search."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from facegauge.arrays import EMBEDDING, Floats, Ints
from facegauge.matching.space import EmbeddingSpace


class MeanEmbedding(NamedTuple):
    """What a template is made from, as a gallery stores it."""

    id: int
    name: str
    photos: int
    mean: bytes  # values of type EMBEDDING
    poorness: float = 0.0  # the mean over the photos; see `Probe`


@dataclass(frozen=True, eq=False)
class TemplateIndex:
    """One row for each person. It never changes, so any thread may search it."""

    space: EmbeddingSpace
    ids: Ints = field(default_factory=lambda: np.empty(0, int))  # rising
    names: list[str] = field(default_factory=list)
    photos: list[int] = field(default_factory=list)  # how many each template was made from
    templates: Floats = field(default_factory=lambda: np.empty((0, 0), np.float32))

    def __len__(self) -> int:
        return len(self.names)

    def updated(self, changed: Sequence[MeanEmbedding]) -> "TemplateIndex":
        """An index with these people altered or added; new ones have the highest ids."""
        if not changed:
            return self
        ids = np.array([each.id for each in changed])
        rows = np.searchsorted(self.ids, ids)
        altered = int((rows < len(self)).sum())
        means = np.frombuffer(b"".join(each.mean for each in changed), EMBEDDING)
        poorness = np.array([each.poorness for each in changed])
        points = self.space.points(means.reshape(len(changed), -1), poorness)
        templates = np.concatenate([self.templates.reshape(-1, points.shape[1]), points[altered:]])
        templates[rows[:altered]] = points[:altered]
        names = self.names + [each.name for each in changed[altered:]]
        photos = self.photos + [each.photos for each in changed[altered:]]
        for row, each in zip(rows[:altered], changed, strict=False):
            names[row], photos[row] = each.name, each.photos
        all_ids = np.concatenate([self.ids, ids[altered:]])
        return TemplateIndex(self.space, all_ids, names, photos, templates)
