"""Real, anonymous people to rank a face among, and how much real photos of one person differ."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from facegauge.animals.stored import Six, Stored
from facegauge.arrays import Floats

FEWEST_PEOPLE = 20
_NOISE_PAIRS = 300
_BLUR = 0.5  # how far a simulated person strays from a real one, in standard deviations


def mid_ranks(values: Floats, ordered: Floats) -> Floats:
    """(below + ties / 2) / n for values (..., 6), in a sample (6, n) sorted along its rows."""
    below_and_through = [
        row.searchsorted(values[..., trait]) + row.searchsorted(values[..., trait], "right")
        for trait, row in enumerate(ordered)
    ]
    ranks: Floats = np.stack(below_and_through, axis=-1) / (2 * ordered.shape[1])
    return ranks


class Reference(Stored):
    """People as one way of measuring sees them."""

    people: tuple[Six, ...] = Field(
        min_length=FEWEST_PEOPLE, repr=False
    )  # one photo each, shuffled
    noise: tuple[Six, ...] = Field(min_length=FEWEST_PEOPLE, repr=False)  # one photo minus another

    @model_validator(mode="after")
    def _varies(self) -> Self:
        if not (self.values.std(axis=0) > 0).all() or not (self._differences.std(axis=0) > 0).all():
            raise ValueError("every proportion must vary")
        return self

    @classmethod
    def of(
        cls, people: Sequence[Floats], rng: np.random.Generator, *, spare_noise: Sequence[Six] = ()
    ) -> Self:
        """From each person's proportions (photos, 6), keeping nothing that says who is who.

        `spare_noise` stands in when too few people have two different photos.
        """
        shuffled = [rng.permutation(photos) for photos in people]
        chosen = np.round([photos[0] for photos in shuffled], 4)
        differences = [photos[0] - photos[1] for photos in shuffled if len(photos) > 1]
        differences = [each for each in differences if each.any()]
        enough = len(differences) >= FEWEST_PEOPLE
        noise = rng.permutation(np.array(differences if enough else spare_noise))[:_NOISE_PAIRS]
        # Sorting first means that the seed cannot be used to undo the shuffle.
        chosen, noise = (
            rng.permutation(rows[np.lexsort(rows.T)]) for rows in (chosen, noise.round(4))
        )
        return cls(people=chosen.tolist(), noise=noise.tolist())

    @cached_property
    def values(self) -> Floats:
        return np.array(self.people)

    def percentiles(self, proportions: Floats) -> Floats:
        """Where proportions (..., 6) stand among these people, 0 to 1."""
        return mid_ranks(proportions, self._ordered)

    def at(self, percentiles: Floats) -> Floats:
        """The proportions (n, 6) that stand at these percentiles."""
        ranks = (np.arange(len(self.people)) + 0.5) / len(self.people)
        columns = zip(percentiles.T, self._ordered, strict=True)
        return np.stack([np.interp(wanted, ranks, row) for wanted, row in columns], axis=-1)

    def simulate(self, count: int, rng: np.random.Generator) -> Floats:
        """New people whose proportions go together as these people's do (a smoothed bootstrap)."""
        centred = self.values - self._mean
        together = np.linalg.cholesky(np.cov(centred.T) + 1e-12 * np.eye(6))
        blur = rng.standard_normal((count, 6)) @ together.T
        people: Floats = (rng.choice(centred, count) + _BLUR * blur) / np.hypot(1, _BLUR)
        return np.add(people, self._mean)

    def other_photos(self, photos: Floats) -> Floats:
        """What further photos might measure, given the proportions (n, 6) of one person's photos.

        Real photo-to-photo differences are laid around the best estimate of the person. Photos
        count as separate evidence only as far as they differ, so a burst counts as little more
        than one.
        """
        spread, noise = self._variances
        variety = min(1.0, (photos.var(axis=0, ddof=1) / noise).mean()) if len(photos) > 1 else 0
        evidence = 1 + (len(photos) - 1) * variety
        trust = spread / (spread + noise / evidence)
        estimate = self._mean + trust * (photos.mean(axis=0) - self._mean)
        doubt = np.sqrt((spread * (1 - trust) + noise) / (2 * noise))
        others: Floats = estimate + doubt * self._differences
        return others

    @cached_property
    def _ordered(self) -> Floats:
        return np.sort(self.values.T.copy())

    @cached_property
    def _mean(self) -> Floats:
        return np.asarray(self.values.mean(axis=0))

    @cached_property
    def _differences(self) -> Floats:
        return np.asarray(self.noise - np.mean(self.noise, axis=0))

    @cached_property
    def _variances(self) -> tuple[Floats, Floats]:
        """Between people, and between photos of one person."""
        noise = self._differences.var(axis=0) / 2
        return np.maximum(self.values.var(axis=0) - noise, 0), noise
