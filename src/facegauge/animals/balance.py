"""Gives each animal of a cast an equal share of people."""

import numpy as np

from facegauge.animals.cast import Animal, Cast, CastSource
from facegauge.animals.ranking import Ranker
from facegauge.animals.stored import CastError
from facegauge.arrays import Floats

_PEOPLE_PER_ANIMAL = 35_000  # simulated; leaves each share a relative error of 0.5%
_MOST_COSTS = 50_000_000  # people times animals, which bounds the memory
_BALANCING_SEED = 7_001  # not the audit's, which must meet other people


def load_balanced(source: CastSource) -> Cast:
    """The cast, balanced again if its weights, animals or people were edited by hand."""
    cast = Cast.load(source)
    return cast if cast.is_balanced else balance(cast)


def balance(cast: Cast) -> Cast:
    """The cast with new offsets, fitted on people simulated from its own reference."""
    seen: dict[tuple[float, ...], Animal] = {}
    for animal in cast.animals:
        if (twin := seen.setdefault(animal.proportions, animal)) is not animal:
            raise CastError(f"{twin.name} and {animal.name} have the same proportions; remove one")
    count = len(cast.animals)
    size = min(_PEOPLE_PER_ANIMAL * min(count, 12), _MOST_COSTS // count)
    people = cast.steady.simulate(size, np.random.default_rng(_BALANCING_SEED))
    ranker = Ranker(cast)
    costs = np.concatenate(
        [ranker.distances(part) ** 2 for part in np.array_split(people, 10)], dtype="f"
    )
    offsets = equal_share_offsets(costs).round(7).tolist()
    animals = [
        animal.replace(offset=offset) for animal, offset in zip(cast.animals, offsets, strict=True)
    ]
    return cast.replace(animals=animals, balanced_for=cast.fingerprint)


def equal_share_offsets(costs: Floats) -> Floats:
    """Offsets under which each column of `costs - offsets` is the least in as many rows.

    Semi-discrete optimal transport: each offset moves towards its share, in steps that grow
    while it keeps its direction and shrink when it overshoots.
    """
    people, animals = costs.shape
    share = people / animals
    offsets = costs.mean(axis=0)
    steps, direction = np.full(animals, costs.std() / 20), np.zeros(animals)
    for _ in range(500):
        lacking = share - np.bincount((costs - offsets).argmin(axis=1), minlength=animals)
        if abs(lacking).max() < share**0.5 / 2:  # well inside the sample's own noise
            break
        steps *= np.where(lacking * direction < 0, 0.6, 1.15)
        direction = np.clip(2 * lacking / share, -1, 1)
        offsets += steps * direction
    return np.asarray(offsets - offsets.mean(), float)
