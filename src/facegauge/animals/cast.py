"""A cast: the animals, the people they are set against, and the fitted corrections."""

import hashlib
import re
from contextlib import suppress
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from facegauge.animals.denoiser import Denoiser
from facegauge.animals.proportions import TRAIT_NAMES, TRAITS
from facegauge.animals.reference import Reference
from facegauge.animals.stored import CastError, Figure, Six, Stored
from facegauge.arrays import Floats
from facegauge.files import StrPath, write_file
from facegauge.formats import JsonFormat
from facegauge.models.registry import DEFAULT_MODEL
from facegauge.models.spec import data_file

FORMAT = JsonFormat("cast", CastError)
MOST_ANIMALS = 500
_LARGEST_FILE = 100_000_000
_DATA = files("facegauge") / "data"


class Animal(Stored):
    """One species' median proportions, and how well they are known.

    Attributes:
        name: What results call it.
        species: Its name in the input that it was built from.
        faces: How many near-frontal faces were measured.
        proportions: The median of each of the six proportions.
        low, high: The ends of each median's 95% interval.
        offset: What is taken off its squared distance, so that it wins an equal share of people.
        portrait: The name of its shipped drawing, if it has one.
    """

    name: str = Field(min_length=1)
    species: str
    faces: int = Field(ge=1)
    proportions: Six
    low: Six
    high: Six
    offset: Figure = 0.0
    portrait: str | None = Field(default=None, pattern="^[a-z]+$")
    picture: str | None = Field(  # a user's own portrait
        default=None, pattern="^data:image/webp;base64,[A-Za-z0-9+/=]+$", repr=False
    )

    @property
    def svg(self) -> str | None:
        """Its portrait, if the package has one."""
        path = _DATA / "animals" / f"{self.portrait}.svg"
        return path.read_text(encoding="utf-8") if path.is_file() else None


class Cast(Stored):
    """The animals that faces are matched with, and all else that a match depends on.

    Attributes:
        format: The version of the file's format.
        name: What reports call it.
        animal_source, human_source: Where the measurements of the animals and of the people came
            from.
        traits: The names of the six proportions.
        weights: How much each proportion counts.
        balanced_for: The `fingerprint` that it had when the animals' offsets were fitted.
        animals: The animals.
    """

    format: int = FORMAT.version
    name: str
    animal_source: str
    human_source: str
    traits: tuple[str, ...] = TRAIT_NAMES
    weights: Six
    balanced_for: str | None = None
    animals: tuple[Animal, ...] = Field(min_length=2, max_length=MOST_ANIMALS, repr=False)
    denoiser: Denoiser = Field(repr=False)
    steady: Reference = Field(repr=False)  # measured through the denoiser
    flat: Reference = Field(repr=False)  # measured as the points lie in the photo

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if self.traits != TRAIT_NAMES:
            raise ValueError(f"the traits must be {', '.join(TRAIT_NAMES)}")
        if min(self.weights) < 0 or not sum(self.weights):
            raise ValueError("no weight may be negative, and one must be positive")
        if len(set(self.names)) < len(self.animals):
            raise ValueError("two animals have the same name")
        return self

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(animal.name for animal in self.animals)

    @property
    def proportions(self) -> Floats:
        """The animals' proportions, of shape (animals, 6)."""
        return np.array([animal.proportions for animal in self.animals])

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that the offsets depend on."""
        figures = np.concatenate([[self.weights], self.proportions, self.steady.values])
        return hashlib.sha256((figures + 0.0).astype("<f8").tobytes()).hexdigest()[:16]

    @property
    def is_balanced(self) -> bool:
        """False once the weights, the animals or the people have been edited by hand."""
        if self.balanced_for is None:  # version 0.1 balanced every cast for our weights
            return self.weights == tuple(trait.weight for trait in TRAITS)
        return self.balanced_for == self.fingerprint

    def animal(self, name: str) -> Animal:
        return self.animals[self.names.index(name)]

    @staticmethod
    @cache
    def shipped() -> "Cast":
        """Gives the cast that comes with facegauge.

        Returns:
            The twelve animals.
        """
        assert DEFAULT_MODEL.cast
        return Cast.load(data_file(DEFAULT_MODEL.cast))

    @staticmethod
    def load(source: "CastSource") -> "Cast":
        """Reads a cast.

        Args:
            source: Its file. A Cast is returned as it is, and None means the shipped one.

        Returns:
            The cast.

        Raises:
            CastError: The file cannot be read, or is not a valid cast.
        """
        if source is None or isinstance(source, Cast):
            return source or Cast.shipped()
        try:
            with Path(source).open("rb") as file:
                return FORMAT.parse(Cast, file.read(_LARGEST_FILE), source)
        except OSError as error:
            raise CastError(f"{source}: cannot read it: {error.strerror}") from error

    def save(self, path: StrPath) -> None:
        """Writes the cast, with its portraits, as one JSON file.

        Args:
            path: The file, which is replaced if it exists.

        Raises:
            FacegaugeError: The file cannot be written.
        """
        # One line for each six values, so that the file can be read and compared.
        text = re.sub(
            r"\[\n[-+\d\s.,e]+\]",
            lambda six: "".join(six[0].split()),
            self.model_dump_json(indent=1, exclude_none=True),
        )
        write_file(path, text + "\n")


CastSource = Cast | StrPath | None


def is_cast_file(path: StrPath) -> bool:
    """Whether the file was saved as a cast, sound or not."""
    with suppress(OSError), Path(path).open("rb") as file:
        return b'"denoiser"' in file.read(_LARGEST_FILE)
    return False
