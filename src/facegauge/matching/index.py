"""Everyone's template at one moment, ready to search."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from facegauge.arrays import EMBEDDING, Floats, Ints
from facegauge.matching.match import Probe
from facegauge.matching.space import EmbeddingSpace


class MeanEmbedding(NamedTuple):
    """What a template is made from, as a gallery stores it."""

    id: int
    name: str
    photos: int
    mean: bytes  # values of type EMBEDDING
    poorness: float = 0.0  # the mean over the photos; see `Probe`
    mixed: Sequence[Probe] = ()  # all the photos, if some are good and some are poor


@dataclass(frozen=True, eq=False)
class TemplateIndex:
    """One row for each person. It never changes, so any thread may search it.

    Someone with both good and poor photos, such as by day and by night, also has a template for
    each kind. Their one mean would lie between the two, and fit neither as well.
    """

    space: EmbeddingSpace
    ids: Ints = field(default_factory=lambda: np.empty(0, int))  # rising
    names: list[str] = field(default_factory=list)
    photos: list[int] = field(default_factory=list)  # how many each template was made from
    templates: Floats = field(default_factory=lambda: np.empty((0, 0), np.float32))
    extra_templates: Floats = field(default_factory=lambda: np.empty((0, 0), np.float32))
    extra_rows: Ints = field(default_factory=lambda: np.empty(0, int))  # whose each of those is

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
        parts = self.templates.reshape(-1, points.shape[1]), points[altered:]
        # Stored column by column, since a search reads each trait of everyone on its own.
        templates = np.empty((sum(map(len, parts)), points.shape[1]), points.dtype, order="F")
        np.concatenate(parts, out=templates)
        templates[rows[:altered]] = points[:altered]
        names = self.names + [each.name for each in changed[altered:]]
        photos = self.photos + [each.photos for each in changed[altered:]]
        for row, each in zip(rows[:altered], changed, strict=False):
            names[row], photos[row] = each.name, each.photos
        all_ids = np.concatenate([self.ids, ids[altered:]])
        stay = ~np.isin(self.extra_rows, rows[:altered])
        extra, owners = [self.extra_templates.reshape(-1, points.shape[1])[stay]], []
        for each in changed:
            if each.mixed:
                extra.append(templates_by_quality(self.space, each.mixed))
                owners += [np.searchsorted(all_ids, each.id)] * len(extra[-1])
        extra_rows = np.concatenate([self.extra_rows[stay], np.array(owners, int)])
        return TemplateIndex(
            self.space, all_ids, names, photos, templates, np.concatenate(extra), extra_rows
        )


def template_of(space: EmbeddingSpace, photos: Sequence[Probe]) -> Floats:
    """The point for the mean of these photos."""
    prepared = space.prepare(np.array([each.embedding for each in photos]))
    return space.template(prepared, np.array([each.poorness for each in photos]))


def by_quality(space: EmbeddingSpace, photos: Sequence[Probe]) -> list[list[Probe]]:
    """The good photos and then the poor ones; one list if they are all of one kind."""
    kinds: tuple[list[Probe], list[Probe]] = ([], [])
    for photo in photos:
        kinds[space.is_poor(photo.poorness, photo.magnitude)].append(photo)
    return [kind for kind in kinds if kind]


def templates_by_quality(space: EmbeddingSpace, photos: Sequence[Probe]) -> Floats:
    """A template for each list that `by_quality` gives."""
    return np.stack([template_of(space, kind) for kind in by_quality(space, photos)])
