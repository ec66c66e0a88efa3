"""A profile: the small JSON file that gives one model's distances their meaning."""

import json
import math
import os
import re
from functools import cache
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from facegauge.arrays import Metric
from facegauge.errors import ProfileError
from facegauge.files import StrPath, path_of, write_file
from facegauge.formats import JsonFormat
from facegauge.matching.migrations import to_format_2
from facegauge.matching.normalisation import Normalisation
from facegauge.matching.schema import SHIPPED, Curve, Positive, ProfilePart, Vector
from facegauge.matching.space import EmbeddingSpace

FORMAT = JsonFormat("profile", ProfileError, migrations=[to_format_2])
_MAX_BYTES = 1_000_000


class FixedBands(ProfilePart):
    """Published constants, the same for any gallery."""

    kind: Literal["fixed"] = "fixed"
    strong: float  # the gauge is full at or below this distance
    reject: float  # and empty at or above this one
    threshold: Positive

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.strong >= self.reject:
            raise ValueError("strong must be less than reject")
        return self


class Odds(ProfilePart):
    """The log-odds that the nearest person is right, when half of all faces are strangers."""

    constant: float
    distance: Annotated[float, Field(lt=0)]
    log_people: float
    inverse_photos: float
    inverse_people: float = 0.0
    distance_over_photos: float = 0.0

    @model_validator(mode="after")
    def _falling(self) -> Self:
        if self.distance + self.distance_over_photos >= 0:
            raise ValueError("the odds must fall with the distance")
        return self

    def even(self, people: float) -> float:
        """The distance up to which the odds are at least even, for any number of photos."""
        many = self.constant + self.log_people * math.log(people) + self.inverse_people / people
        one = (many + self.inverse_photos) / -(self.distance + self.distance_over_photos)
        return min(many / -self.distance, one) * (1 - 1e-6)  # clear of rounding


class MeasuredBands(ProfilePart):
    """A threshold that follows the stranger rate and the gallery."""

    kind: Literal["measured"] = "measured"
    # Each curve goes from log10 of a share of comparisons to the distance that they fall below.
    false_matches: Curve  # among strangers
    mixed_false_matches: Curve | None = None  # among strangers, a poor picture against a good one
    relatives: Curve | None = None  # between a parent and a child
    stranger_distance: Positive  # at most 1% of a person's good photos lie further off
    spacing: Positive  # mean distance between the people who were measured
    spacing_weight: Positive  # counted as this many enrolled people
    measured_people: int  # beyond this gallery size the promise is extrapolated
    strong: Annotated[float, Field(ge=0)]  # as shares of the threshold: where the gauge is full,
    green: Annotated[float, Field(lt=1)]  # where it turns green,
    reject: Annotated[float, Field(gt=1)]  # and where it is empty
    odds: Odds

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.strong >= self.green:
            raise ValueError("strong must be less than green")
        return self


class EnrolmentLimits(ProfilePart):
    """The distances that tell a healthy enrolment from a faulty one.

    Attributes:
        own: A new photo should lie closer than this to its person.
        others: It should lie further than this from everyone else.
        gap: The least difference between those two distances.
        tight: Below this mean distance between a person's photos, they may be copies.
        loose: Above this mean distance, they are too unlike each other.
    """

    own: Positive
    others: Positive
    gap: float
    tight: Positive
    loose: Positive


class OwnDistances(ProfilePart):
    """How far people's new photos lay from their own template; it foretells misses."""

    photos: Annotated[int, Field(ge=1)]  # in each template
    people: Annotated[int, Field(ge=1)]  # who were measured
    quantiles: Curve  # from a share of the photos to the distance that they fall below


class Profile(ProfilePart):
    """Gives one model's distances their meaning, and is refused for any other model.

    `calibrate` makes one, and docs/reference/profiles.md describes all of its fields.

    Attributes:
        format: The version of the file's format.
        name: What reports call it.
        model: The model that it is for. "NAME@FINGERPRINT" ties it to one set of weights.
        measured_on: What it was fitted on, in words.
        metric: How embeddings are compared.
        bands: The threshold and the gauge: fixed, or measured and following the gallery.
        limits: What `doctor` takes for a healthy enrolment; None if that was not measured.

    Example:
        >>> Profile.load("sface").metric
        'cosine'
    """

    format: int = FORMAT.version
    name: str
    model: str
    measured_on: str
    metric: Metric = "cosine"
    bands: Annotated[FixedBands | MeasuredBands, Field(discriminator="kind")]
    limits: EnrolmentLimits | None = None
    own_distances: tuple[OwnDistances, ...] = Field(default=(), repr=False)
    centre: Vector | None = Field(default=None, repr=False)
    nuisance_directions: tuple[Vector, ...] = Field(default=(), max_length=64, repr=False)
    normalisation: Normalisation | None = Field(default=None, repr=False)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        vectors = [*self.nuisance_directions]
        if model := self.normalisation:
            vectors += [form.linear for form in model.forms]
            if self.metric != "cosine":
                raise ValueError("a normalisation needs the cosine metric")
        if any(len(each) != len(self.centre or ()) for each in vectors):
            raise ValueError("every direction must be as long as centre")
        rows = np.array(self.nuisance_directions, ndmin=2)
        if rows.size and np.linalg.norm(rows, 2) > 1.001:
            raise ValueError("nuisance_directions must be at right angles, and no longer than 1")
        return self

    @classmethod
    def load(cls, source: "StrPath | Profile") -> "Profile":
        """Reads a profile.

        Args:
            source: The name of a shipped profile ("sface", "djl", "dlib"), or a file's path.

        Returns:
            The profile.

        Raises:
            ProfileError: The file cannot be read, or is not a valid profile.
        """
        if isinstance(source, Profile):
            return source
        if isinstance(source, str) and source.lower() in SHIPPED:
            return _shipped(source.lower())
        try:
            with path_of(source).open("rb") as file:
                return cls.parse(file.read(_MAX_BYTES), os.fspath(source))
        except OSError as error:
            raise ProfileError(
                f"{source}: {error.strerror}; give a profile file, or one of {', '.join(SHIPPED)}"
            ) from error

    @classmethod
    def parse(cls, text: str | bytes, origin: str = "profile") -> "Profile":
        """Reads a profile's JSON, in any released format.

        Args:
            text: The JSON.
            origin: What errors should call it.

        Returns:
            The profile, in the present format.

        Raises:
            ProfileError: It is not a valid profile, or its format is too new.
        """
        return FORMAT.parse(cls, text, origin)

    def save(self, path: StrPath) -> None:
        """Writes the profile as JSON, whole or not at all.

        Args:
            path: The file, which is replaced if it exists.

        Raises:
            FacegaugeError: The file cannot be written.
        """
        text = json.dumps(self.model_dump(), indent=1, ensure_ascii=False)
        lists_of_numbers = r"\[\n[-+.,\de\s]+\]"  # each goes on one line
        write_file(path, re.sub(lists_of_numbers, lambda m: "".join(m[0].split()), text) + "\n")

    @property
    def space(self) -> EmbeddingSpace:
        """How embeddings are compared under this profile."""
        centre = None if self.centre is None else np.array(self.centre)
        rows = np.array(self.nuisance_directions) if self.nuisance_directions else None
        return EmbeddingSpace(self.metric, centre, rows, self.normalisation)


@cache
def _shipped(name: str) -> Profile:
    return Profile.parse(SHIPPED[name].read_bytes())
