"""From six proportions to an order of animals: the published method's stages, and ours."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from facegauge.animals.cast import Cast
from facegauge.animals.proportions import IN_MESH, measure
from facegauge.animals.reference import mid_ranks
from facegauge.arrays import Floats, Ints
from facegauge.errors import UsageError
from facegauge.vision import Face

SHORTLIST = 5
LOWEST_PERCENT, HIGHEST_PERCENT = 1.0, 99.0
MOST_ALPHA = 50.0
_DECAY = 0.55  # the distance at which the published percentage has fallen to 1/e
_STEPS = 1000
_NORMAL = NormalDist(0.5, 12**-0.5)  # the mean and spread that percentiles have
_NORMAL_SCORES = np.array([_NORMAL.inv_cdf((i + 1) / (_STEPS + 2)) for i in range(_STEPS + 1)])


@dataclass(frozen=True, slots=True)
class Balanced:
    """The default method. It corrects for pose, and each animal wins an equal share of people."""

    def __str__(self) -> str:
        return "balanced"


@dataclass(frozen=True, slots=True, kw_only=True)
class Percentile:
    """The published method: it ranks animals by the distance between percentiles.

    Attributes:
        alpha: Each distance is divided by the animal's mean distance to people, to this power. The
            article *Matching a face to twelve animals* uses 0.5.
    """

    alpha: float = 0.0

    def __post_init__(self) -> None:
        if not abs(self.alpha) <= MOST_ALPHA:
            raise UsageError(f"expected an alpha within ±{MOST_ALPHA:g}, got {self.alpha}")

    def __str__(self) -> str:
        return f"percentile, α = {self.alpha:g}" if self.alpha else "percentile"


@dataclass(frozen=True, slots=True)
class Raw:
    """Ranks animals by the distance between the proportions themselves, with no correction."""

    def __str__(self) -> str:
        return "raw"


Method = Balanced | Percentile | Raw
BALANCED = Balanced()
ARTICLE = Percentile(alpha=0.5)


class Ranker:
    """One method on one cast. Proportions have shape (..., 6), and answers (..., animals)."""

    def __init__(self, cast: Cast, method: Method = BALANCED) -> None:
        self.cast, self.method = cast, method
        self.reference = cast.steady if isinstance(method, Balanced) else cast.flat
        self._weights = np.divide(cast.weights, sum(cast.weights))
        self._offsets = np.array([animal.offset for animal in cast.animals])
        animals = cast.proportions
        self._least, self._range = animals.min(axis=0), np.maximum(np.ptp(animals, axis=0), 1e-6)
        self._animal_percentiles = mid_ranks(animals, np.sort(animals.T))
        self._animals = self._place(animals, self._animal_percentiles)

    def measure(self, face: Face) -> Floats:
        """The face's six proportions, as this method reads them."""
        if isinstance(self.method, Balanced):
            return self.cast.denoiser(face)
        return measure(face.mesh[IN_MESH, :2])

    def support(self, percentiles: Floats) -> Floats:
        """How far each trait draws one face to each animal: (6,) gives (animals, 6).

        It is positive where the two stand out from their own kind in the same direction.
        """
        support: Floats = self._weights * (percentiles - 0.5) * (self._animal_percentiles - 0.5)
        return support

    def distances(self, proportions: Floats) -> Floats:
        """The weighted root-mean-square distance to each animal."""
        place = self._place(proportions, self.reference.percentiles(proportions))
        squared = (
            (place**2 @ self._weights)[..., None]
            - 2 * place @ (self._animals * self._weights).T
            + self._animals**2 @ self._weights
        )
        return np.asarray(np.sqrt(np.maximum(squared, 0)))

    def scores(self, proportions: Floats) -> Floats:
        """What the animals are ranked by, least first."""
        distances = self.distances(proportions)
        match self.method:
            case Balanced():
                return np.asarray(distances**2 - self._offsets)
            case Percentile(alpha=alpha):
                return distances / self.mean_distances**alpha
            case Raw():
                return distances

    def winners(self, proportions: Floats) -> Ints:
        return np.asarray(self.scores(proportions).argmin(axis=-1))

    def shortlists(self, proportions: Floats) -> Ints:
        """The winner and the runners-up, in order."""
        return self.scores(proportions).argsort(axis=-1, kind="stable")[..., :SHORTLIST]

    def percents(self, proportions: Floats) -> Floats:
        """The figure shown beside each animal, 1 to 99. It is no probability.

        Ours is where the animal's lead over the rest stands among all pairings of a reference
        person with an animal, so it follows the ranking. The published one decays with the
        uncorrected distance, and may not.
        """
        if isinstance(self.method, Balanced):
            steps = np.linspace(LOWEST_PERCENT, HIGHEST_PERCENT, len(self._usual_leads))
            return np.asarray(np.interp(self._leads(proportions), self._usual_leads, steps))
        decayed = 100 * np.exp(-self.distances(proportions) / _DECAY)
        return np.asarray(decayed.clip(LOWEST_PERCENT, HIGHEST_PERCENT))

    @cached_property
    def mean_distances(self) -> Floats:
        """Each animal's mean distance to the reference people."""
        return np.asarray(self.distances(self.reference.values).mean(axis=0))

    @cached_property
    def _usual_leads(self) -> Floats:
        ordered = np.sort(self._leads(self.reference.values), axis=None)
        return np.asarray(ordered[np.linspace(0, len(ordered) - 1, 200).astype(int)])

    def _leads(self, proportions: Floats) -> Floats:
        scores = self.scores(proportions)
        return np.asarray(scores.mean(axis=-1, keepdims=True) - scores)

    def _place(self, proportions: Floats, percentiles: Floats) -> Floats:
        match self.method:
            case Balanced():
                # Percentiles magnify noise in the crowded middle; normal scores leave it even.
                return np.asarray(_NORMAL_SCORES[np.rint(percentiles * _STEPS).astype(int)])
            case Percentile():
                return percentiles
            case Raw():
                return np.asarray((proportions - self._least) / self._range)
