"""Makes a cast from a user's landmarks, portraits, weights and people."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facegauge.animals.balance import balance
from facegauge.animals.cast import MOST_ANIMALS, Animal, Cast, CastSource, is_cast_file
from facegauge.animals.coco import read_coco
from facegauge.animals.landmarks import read_landmark_table
from facegauge.animals.outcome import Fairness
from facegauge.animals.own_people import with_people
from facegauge.animals.pictures import (
    Portraits,
    portrait_files,
    portrait_from_face,
    portrait_from_file,
)
from facegauge.animals.proportions import TRAIT_NAMES
from facegauge.animals.ranking import Ranker
from facegauge.animals.species import ENOUGH_FACES, Species, group_species, name_key
from facegauge.animals.stored import CastError
from facegauge.errors import UsageError
from facegauge.files import StrPath
from facegauge.tables import plain_name

PRIMATE = re.compile(
    r"(^|_)apes?(_|$)|baboon|bonobo|capuchin|chimp|colobus|gelada|gibbon|gorilla|langur|macaque"
    r"|mandrill|marmoset|monkey|orang_?utan|siamang|tamarin|vervet"
)
_SUMMARY_ROWS = {"total", "totals", "grandtotal", "sum", "mean", "average"}
_UNEVEN = 1.5  # a spread that the noise of the check below cannot explain
_CHECKED_PEOPLE = 500  # for each animal


@dataclass(frozen=True, slots=True)
class SkippedSpecies:
    """A species of the input that is not in the cast.

    Attributes:
        species: Its name.
        reason: Why it was left out.
    """

    species: str
    reason: str

    def __str__(self) -> str:
        return f"{self.species}: {self.reason}"


@dataclass(frozen=True, slots=True)
class BuiltCast:
    """A new cast, and what its maker should know about it.

    Attributes:
        cast: The cast. Keep it with `save`.
        left_out: The species that are not in it.
        warnings: What may be wrong with it, in words.
    """

    cast: Cast
    left_out: tuple[SkippedSpecies, ...]
    warnings: tuple[str, ...]

    @property
    def thin(self) -> tuple[str, ...]:
        """The animals measured on too few faces to trust."""
        return _thin(self.cast)


def build_cast(
    table: CastSource = None,
    *,
    species: Sequence[str] = (),
    min_faces: int = 1,
    portraits: Portraits | None = None,
    weights: Mapping[str, float] | None = None,
    people: StrPath | None = None,
    models: StrPath | None = None,
) -> BuiltCast:
    """Builds a cast in which every animal or character wins an equal share of people.

    Args:
        table: Where the animals come from: a table of landmarks, COCO keypoints (the JSON file,
            or the zip or folder that was exported), or another cast. None means our twelve.
        species: Take only the animals with these names.
        min_faces: Leave out an animal with fewer near-frontal faces.
        portraits: A folder with a picture for each name, such as `fox.png`, or files by name.
            Without one, an animal gets a cut-out of its labelled picture, or else its initial.
        weights: How much a trait counts, by name; the others keep their weight.
        people: A folder of at least 20 people to balance for, in place of ours. Each has a
            folder of photos, or one photo.
        models: A folder of model files, needed only with `people`.

    Returns:
        The `cast`, the species `left_out`, and `warnings` to show to the user.

    Raises:
        CastError: An input cannot be read, or gives fewer than two animals.
        TableError: The table of landmarks holds a bad value.
        UsageError: A weight or `min_faces` makes no sense.

    Example:
        >>> built = build_cast(species=["fox", "seal", "wolf"], weights={"mouth_width": 0})
        >>> built.cast.names
        ('fox', 'seal', 'wolf')
    """
    if min_faces < 1:
        raise UsageError(f"expected min_faces of 1 or more, got {min_faces}")
    warnings: list[str] = []
    left_out: list[SkippedSpecies] = []
    if table is None or isinstance(table, Cast) or is_cast_file(table):
        cast = Cast.load(table)
        by_name = {animal.name: animal for animal in cast.animals}
        animals = [by_name[name] for name in _chosen(cast.names, species, cast.name)]
        _check_size(len(animals), left_out, cast.name)
    else:
        path = Path(table)
        cast = Cast.shipped().replace(name=path.resolve().stem, animal_source=path.name)
        animals, left_out = _measure(path, species, min_faces, warnings)
    if portraits is not None:
        animals = _with_portraits(animals, portraits, warnings)
    cast = cast.replace(animals=animals, weights=_weights(cast, weights or {}))
    if people is not None:
        cast, about_people = with_people(cast, people, models=models)
        warnings += about_people
    cast = balance(cast)
    return BuiltCast(cast, tuple(left_out), (*warnings, *_doubts(cast)))


def _measure(
    path: Path, names: Sequence[str], min_faces: int, warnings: list[str]
) -> tuple[list[Animal], list[SkippedSpecies]]:
    is_coco = path.suffix.lower() in (".json", ".zip") or path.is_dir()
    faces = read_coco(path) if is_coco else read_landmark_table(path)
    found = {each.name: each for each in group_species(faces)}
    wanted = [found[name] for name in _chosen(list(found), names, path)]
    faults = {each: _fault(each, min_faces) for each in wanted}
    left_out = [SkippedSpecies(each.name, fault) for each, fault in faults.items() if fault]
    usable = [each for each in wanted if not faults[each]]
    _check_size(len(usable), left_out, path)
    if unused := sum(each.rows - len(each.faces) for each in usable):
        warnings.append(
            f"{unused:,} of {sum(each.rows for each in usable):,} faces were not measured: they "
            "are turned, lack a point, or have their points out of order."
        )
    return [
        each.summarise().replace(picture=portrait_from_face(each.most_frontal)) for each in usable
    ], left_out


def _chosen(names: Sequence[str], wanted: Sequence[str], source: object) -> list[str]:
    """The wanted names as the source spells them, or all of its names."""
    spelling = {name_key(name): name for name in names}
    if absent := [name for name in wanted if name_key(name) not in spelling]:
        listed = ", ".join(names)
        raise CastError(f"{source}: no species called {', '.join(absent)}; it has {listed}")
    return list(dict.fromkeys(spelling[name_key(name)] for name in wanted) or names)


def _fault(species: Species, min_faces: int) -> str | None:
    if species.rows == 1 and name_key(species.name) in _SUMMARY_ROWS:
        return "it looks like a spreadsheet's summary row"
    if not species.faces:
        return f"no face can be measured: {species.first_problem}"
    if len(species.faces) < min_faces:
        return (
            f"{len(species.faces)} of {species.rows} faces are near-frontal and {min_faces} are "
            "needed; add faces or lower --min-faces"
        )
    return None


def _check_size(count: int, left_out: Sequence[SkippedSpecies], source: object) -> None:
    if not 2 <= count <= MOST_ANIMALS:
        raise CastError(
            f"{source}: a cast needs 2 to {MOST_ANIMALS} animals, and {count} can be used"
            + "".join(f". {each}" for each in left_out[:3])
        )


def _with_portraits(
    animals: Sequence[Animal], portraits: Portraits, warnings: list[str]
) -> list[Animal]:
    files = {name_key(name): file for name, file in portrait_files(portraits).items()}
    if lacking := [animal.name for animal in animals if name_key(animal.name) not in files]:
        warnings.append(f"No portrait is named after {', '.join(lacking)}.")
    return [
        animal.replace(picture=portrait_from_file(file), portrait=None)
        if (file := files.get(name_key(animal.name)))
        else animal
        for animal in animals
    ]


def _weights(cast: Cast, changes: Mapping[str, float]) -> list[float]:
    weights = dict(zip(TRAIT_NAMES, cast.weights, strict=True))
    for trait, weight in changes.items():
        if plain_name(trait) not in weights:
            raise UsageError(f"no trait is called {trait}; choose from {', '.join(weights)}")
        if not (math.isfinite(weight) and 0 <= weight <= 1000):
            raise UsageError(f"expected a weight of 0 to 1,000 for {trait}, got {weight}")
        weights[plain_name(trait)] = weight
    if not any(weights.values()):
        raise UsageError("every weight is 0; at least one trait must count")
    return list(weights.values())


def _thin(cast: Cast) -> tuple[str, ...]:
    return tuple(animal.name for animal in cast.animals if animal.faces < ENOUGH_FACES)


def _doubts(cast: Cast) -> list[str]:
    doubts = []
    single = [animal.name for animal in cast.animals if animal.faces == 1]
    if single:
        doubts.append(
            f"Measured on one picture, whose pose and expression count too: {', '.join(single)}."
        )
    if thin := [name for name in _thin(cast) if name not in single]:
        doubts.append(
            f"Only roughly measured, on fewer than {ENOUGH_FACES} faces: {', '.join(thin)}."
        )
    if primates := [name for name in cast.names if PRIMATE.search(plain_name(name))]:
        doubts.append(
            "Likening a person to an ape or a monkey is a racial insult, so check these names "
            f"before you share the cast: {', '.join(primates)}."
        )
    count, ranker, rng = len(cast.animals), Ranker(cast), np.random.default_rng(0)
    winners = [ranker.winners(cast.steady.simulate(_CHECKED_PEOPLE, rng)) for _ in range(count)]
    fairness = Fairness.of(np.bincount(np.concatenate(winners), minlength=count))
    if fairness.spread is None or fairness.spread > _UNEVEN:
        doubts.append(
            f"The shares are still uneven (spread: {fairness}); give more traits a weight, "
            "or use more people."
        )
    return doubts
