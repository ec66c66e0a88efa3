"""Makes a cast from a table of landmarks, and balances it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facegauge.animals.cast import MOST_ANIMALS, Animal, Cast
from facegauge.animals.ranking import Ranker
from facegauge.animals.species import ENOUGH_FACES, Species, read_species
from facegauge.animals.stored import CastError
from facegauge.arrays import Floats
from facegauge.errors import UsageError
from facegauge.files import StrPath
from facegauge.tables import plain_name

FEWEST_FACES = 3
_PEOPLE_PER_ANIMAL = 35_000  # simulated; leaves each share a relative error of 0.5%
_MOST_COSTS = 50_000_000  # people times animals, which bounds the memory
_BALANCING_SEED = 7_001  # not the audit's, which must meet other people
_PRIMATE = re.compile(
    r"(^|_)apes?(_|$)|baboon|bonobo|capuchin|chimp|colobus|gelada|gibbon|gorilla|langur|macaque"
    r"|mandrill|marmoset|monkey|orang_?utan|siamang|tamarin|vervet"
)


@dataclass(frozen=True, slots=True)
class SkippedSpecies:
    """A species of the table that is not in the cast."""

    species: str
    reason: str

    def __str__(self) -> str:
        return f"{self.species}: {self.reason}"


@dataclass(frozen=True, slots=True)
class BuiltCast:
    """A new cast, and what became of the rest of its table."""

    cast: Cast
    left_out: tuple[SkippedSpecies, ...]

    @property
    def thin(self) -> tuple[str, ...]:
        """The animals measured on too few faces to trust."""
        return tuple(animal.name for animal in self.cast.animals if animal.faces < ENOUGH_FACES)


def build_cast(
    table: StrPath, *, species: Sequence[str] = (), min_faces: int = FEWEST_FACES
) -> BuiltCast:
    """A cast of the table's species, or of those named, against the shipped human reference."""
    if min_faces < 1:
        raise UsageError(f"expected min_faces of 1 or more, got {min_faces}")
    found = {plain_name(each.name): each for each in read_species(table)}
    if absent := [name for name in species if plain_name(name) not in found]:
        listed = ", ".join(each.name for each in found.values())
        raise CastError(f"{table}: no species called {', '.join(absent)}; it has {listed}")
    wanted = [found[key] for key in dict.fromkeys(map(plain_name, species)) or found]
    faults = {each: _fault(each, min_faces) for each in wanted}
    left_out = tuple(SkippedSpecies(each.name, fault) for each, fault in faults.items() if fault)
    usable = [each for each, fault in faults.items() if not fault]
    if not 2 <= len(usable) <= MOST_ANIMALS:
        raise CastError(
            f"{table}: a cast needs 2 to {MOST_ANIMALS} animals, and {len(usable)} can be used"
            + "".join(f". {each}" for each in left_out[:3])
        )
    name = Path(table).name
    draft = Cast.shipped().replace(name=Path(name).stem, animal_source=name)
    return BuiltCast(with_animals(draft, [each.summarise() for each in usable]), left_out)


def with_animals(cast: Cast, animals: Sequence[Animal]) -> Cast:
    """The cast with these animals in place of its own, each given an equal share of people."""
    seen: dict[tuple[float, ...], Animal] = {}
    for animal in animals:
        if (twin := seen.setdefault(animal.proportions, animal)) is not animal:
            raise CastError(f"{twin.name} and {animal.name} have the same proportions; remove one")
    size = min(_PEOPLE_PER_ANIMAL * min(len(animals), 12), _MOST_COSTS // len(animals))
    people = cast.steady.simulate(size, np.random.default_rng(_BALANCING_SEED))
    ranker = Ranker(cast.replace(animals=animals))
    costs = np.concatenate(
        [ranker.distances(part) ** 2 for part in np.array_split(people, 10)], dtype="f"
    )
    offsets = equal_share_offsets(costs).round(7).tolist()
    balanced = [
        animal.replace(offset=offset) for animal, offset in zip(animals, offsets, strict=True)
    ]
    return cast.replace(animals=balanced)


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


def _fault(species: Species, min_faces: int) -> str | None:
    if _PRIMATE.search(plain_name(species.name)):
        return "likening a person to an ape or monkey is a racial insult"
    if (faces := len(species.proportions)) < min_faces:
        return (
            f"{faces} of {species.rows} rows show a near-frontal face and {min_faces} are needed; "
            "add rows or lower --min-faces"
        )
    return None
