"""How one model's embeddings are compared."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from facegauge.arrays import Floats, unit

Metric = Literal["cosine", "euclidean"]


@dataclass(frozen=True, slots=True, eq=False)
class EmbeddingSpace:
    """A metric, and the parts of an embedding that say nothing about who it is."""

    metric: Metric = "cosine"
    centre: Floats | None = None  # the population's mean
    ignored: Floats | None = None  # orthonormal rows, along which poor pictures move everyone

    def prepare(self, embeddings: Floats) -> Floats:
        """Embeddings as they are stored and averaged: of length 1 under the cosine metric."""
        embeddings = np.asarray(embeddings, np.float32)
        return unit(embeddings) if self.metric == "cosine" else embeddings

    def points(self, prepared: Floats) -> Floats:
        """Prepared embeddings, or means of them, ready to compare.

        Probes and templates both pass through here, so no mean can skip being normalised again.
        """
        points = prepared if self.centre is None else prepared - self.centre
        # No matrix product: its rounding would depend on how many points came together.
        for row in () if self.ignored is None else self.ignored:
            points = points - (points * row).sum(axis=-1, keepdims=True) * row
        return self.prepare(points)

    def template(self, prepared: Floats) -> Floats:
        """The point that stands for one person, from their embeddings (photos, dimensions)."""
        return self.points(prepared.mean(axis=0))

    def distances(self, probes: Floats, templates: Floats) -> Floats:
        """Between points (p, d) or (d,), and points (t, d); of shape (p, t) or (t,)."""
        products = probes @ templates.T
        if self.metric == "cosine":
            np.subtract(1, products, out=products)
            return np.maximum(products, 0, out=products)
        squares = _squares(probes)[..., None] + _squares(templates) - 2 * products
        return np.sqrt(np.maximum(squares, 0))

    def spacing(self, templates: Floats) -> float | None:
        """The mean distance between different people (Euclidean: its root mean square).

        Takes linear time. None for fewer than two people.
        """
        count = len(templates)
        if count < 2:
            return None
        squares = float(_squares(templates).sum(dtype=np.float64))
        total = templates.sum(axis=0, dtype=np.float64)
        mean_product = (float(total @ total) - squares) / (count * (count - 1))
        if self.metric == "cosine":
            return 1 - mean_product
        return float(np.sqrt(max(0.0, 2 * (squares / count - mean_product))))


def _squares(points: Floats) -> Floats:
    squares: Floats = np.einsum("...i,...i->...", points, points)
    return squares
