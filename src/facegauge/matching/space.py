"""How one model's embeddings are compared."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facegauge.arrays import Floats, Metric, unit
from facegauge.matching.normalisation import MOST_AVERAGING, POORNESS, TRAITS, Normalisation

_LEAST_SCALE = 0.5
_POOR, _WEAK = 0.75, 0.85  # a poorness, and a share of the full magnitude
_POOREST = 1.5  # only so poor a picture, against a good one, gets the whole allowance
_BLOCK = 1024  # embeddings that are turned into points at a time


@dataclass(frozen=True, eq=False)
class EmbeddingSpace:
    """Turns embeddings into points, and measures the distance between points.

    A point is an embedding made ready to compare. With a normalisation, the face's traits follow
    its values, so never average points: average embeddings, as `template` does.
    """

    metric: Metric = "cosine"
    centre: Floats | None = None  # the population's mean
    nuisance_directions: Floats | None = None  # rows along which light or age moves everyone
    normalisation: Normalisation | None = None
    allowance: float = 1.0  # a poor picture's distance from a good one is divided by up to this

    def prepare(self, embeddings: Floats) -> Floats:
        """Embeddings as they are stored and averaged: of length 1 under the cosine metric."""
        embeddings = np.asarray(embeddings, np.float32)
        return unit(embeddings) if self.metric == "cosine" else embeddings

    def points(
        self, prepared: Floats, poorness: Floats | float = 0.0, magnitude: Floats | float = np.inf
    ) -> Floats:
        """Prepared embeddings, or means of them, ready to compare. `Probe` explains the rest.

        Probes and templates both pass through here, so no mean can skip being normalised again.
        """
        if self.centre is None:
            return self.prepare(prepared)
        rows = np.reshape(prepared, (-1, len(self.centre)))
        quality = np.empty((len(rows), 2))
        quality[:, 0], quality[:, 1] = poorness, magnitude
        points = np.empty((len(rows), rows.shape[1] + self._trait_count), np.float32)
        for start in range(0, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            points[block] = self._points(rows[block], quality[block])
        return points.reshape(*np.shape(prepared)[:-1], points.shape[1])

    def template(self, prepared: Floats, poorness: Floats | float = 0.0) -> Floats:
        """The point that stands for one person, from their embeddings (photos, dimensions)."""
        return self.points(prepared.mean(axis=0), float(np.mean(poorness)))

    def distances(self, probes: Floats, templates: Floats) -> Floats:
        """Between points (p, d) or (d,), and points (t, d); of shape (p, t) or (t,)."""
        products = self.values(probes) @ self.values(templates).T
        if self.metric == "euclidean":
            squares = _squares(probes)[..., None] + _squares(templates) - 2 * products
            return np.sqrt(np.maximum(squares, 0))
        return self._normalised(products, probes[..., None, :], templates)

    def paired_distances(self, first: Floats, second: Floats) -> Floats:
        """Between each of the points (n, d) and the one in the same row of `second`."""
        if self.metric == "euclidean":
            return np.sqrt(_squares(self.values(first) - self.values(second)))
        products = np.einsum("ij,ij->i", self.values(first), self.values(second))
        return self._normalised(products, first, second)

    def is_poor(self, poorness: float, magnitude: float) -> bool:
        """Whether a picture is small, dark or blurred, or the network saw its face badly."""
        full = self.normalisation.full_magnitude if self.normalisation else 0.0
        return bool(poorness >= _POOR or magnitude < _WEAK * full)

    def allowances(self, first: Floats, second: Floats) -> Floats:
        """For pairs of traits: 1 if the pictures are equally good or poor, up to `allowance`."""
        mismatch = np.abs(first[..., POORNESS] - second[..., POORNESS])
        allowances: Floats = 1 + (self.allowance - 1) * np.minimum(mismatch / _POOREST, 1)
        return allowances

    def values(self, points: Floats) -> Floats:
        """The points without their traits: under the cosine metric, vectors of length 1."""
        return points[..., : points.shape[-1] - self._trait_count]

    def traits(self, points: Floats) -> Floats:
        """Of shape (..., 6), in the order of TRAITS; empty without a normalisation."""
        return np.asfortranarray(points[..., points.shape[-1] - self._trait_count :])

    def spacing(self, templates: Floats) -> float | None:
        """The mean distance between people, before normalising (Euclidean: its root mean square).

        Takes linear time. None for fewer than two people.
        """
        count, values = len(templates), self.values(templates)
        if count < 2:
            return None
        squares = float(_squares(values).sum(dtype=np.float64))
        total = values.sum(axis=0, dtype=np.float64)
        mean_product = (float(total @ total) - squares) / (count * (count - 1))
        if self.metric == "cosine":
            return 1 - mean_product
        return float(np.sqrt(max(0.0, 2 * (squares / count - mean_product))))

    @property
    def _trait_count(self) -> int:
        return len(TRAITS) if self.normalisation else 0

    @cached_property
    def _forms(self) -> list[tuple[float, Floats, Floats]]:
        assert self.normalisation
        return [(form.constant, *form.arrays()) for form in self.normalisation.forms]

    def _normalised(self, products: Floats, probes: Floats, templates: Floats) -> Floats:
        """Cosine distances, from the products of points that broadcast. It reuses `products`."""
        distances: Floats = np.maximum(np.subtract(1, products, out=products), 0, out=products)
        if self.normalisation:
            first, second = self.traits(probes), self.traits(templates)
            distances /= (1 + self.normalisation.scale(first, second)).clip(_LEAST_SCALE, 1)
            distances /= self.allowances(first, second)
        return distances

    def _points(self, prepared: Floats, quality: Floats) -> Floats:
        # In 64 bits, or a point's rounding would depend on how many others came with it.
        assert self.centre is not None
        values = centred = prepared.astype(float) - self.centre
        if (rows := self.nuisance_directions) is not None:
            values = centred - centred @ rows.T @ rows
        if self.metric == "cosine":
            values = unit(values)
        if not self.normalisation:
            return np.asarray(values)
        traits, direction = [], unit(centred)
        for constant, columns, squares in self._forms:
            projected = direction @ columns
            traits.append(constant + projected[:, 0] + projected[:, 1:] ** 2 @ squares)
        weakness = 1 - quality[:, 1] / self.normalisation.full_magnitude
        averaging = np.minimum(1 - np.sqrt(_squares(prepared)), MOST_AVERAGING)
        traits += [quality[:, 0], weakness, averaging]
        return np.hstack([values, np.maximum(traits, 0).T])


def _squares(points: Floats) -> Floats:
    squares: Floats = np.einsum("...i,...i->...", points, points)
    return squares
