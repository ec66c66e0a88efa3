"""A profile: the small JSON file that gives one model's distances their meaning."""

import json
import os
from functools import cache
from importlib import resources
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from facegauge.errors import ProfileError
from facegauge.files import StrPath, replacing
from facegauge.matching.space import EmbeddingSpace, Metric

FORMAT = 1
SHIPPED = ("sface", "djl", "dlib")
_MAX_BYTES = 1_000_000

Positive = Annotated[float, Field(gt=0)]
Table = Annotated[tuple[tuple[float, float], ...], Field(min_length=2)]  # (x, y), x rising


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class FixedBands(_Part):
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


class Odds(_Part):
    """The log-odds that the nearest person is right, when half of all faces are strangers."""

    constant: float
    distance: Annotated[float, Field(lt=0)]  # applies to the distance plus the caution
    log_people: float
    inverse_photos: float
    pair: float = 0.0  # these two apply only to one photo against one, as in verify
    pair_distance: float = 0.0


class MeasuredBands(_Part):
    """A threshold that follows the stranger rate and the gallery."""

    kind: Literal["measured"] = "measured"
    false_matches: Table  # log10 of the share of strangers' comparisons below a distance
    spacing: Positive  # mean distance between people in that measurement
    assumed_crowding: float  # how much closer than that a gallery's people are taken to be
    assumed_weight: Positive  # counted as this many enrolled people
    caution: Table  # from crowding to how much further off every face is taken to be
    measured_people: int  # beyond this gallery size the promise is extrapolated
    strong: Annotated[float, Field(ge=0)]  # as shares of the threshold: where the gauge is full,
    green: Annotated[float, Field(lt=1)]  # where it turns green,
    reject: Annotated[float, Field(gt=1)]  # and where it is empty
    odds: Odds

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.strong >= self.green:
            raise ValueError("strong must be less than green")
        for table in (self.false_matches, self.caution):
            if any(x0 >= x1 or y0 > y1 for (x0, y0), (x1, y1) in pairwise(table)):
                raise ValueError("the rows of false_matches and caution must rise")
        return self


class EnrolmentLimits(_Part):
    """The distances that tell a healthy enrolment from a faulty one."""

    own: Positive  # a new photo lies closer than this to its person
    others: Positive  # and further than this from everyone else
    gap: float  # with at least this much between the two
    tight: Positive  # mean distance within a person, below which photos may be copies
    loose: Positive  # and above which they do not describe one look


class Profile(_Part):
    """Gives one model's distances their meaning, and is refused for any other model."""

    format: Literal[1] = 1
    name: str
    model: str
    measured_on: str
    metric: Metric = "cosine"
    bands: Annotated[FixedBands | MeasuredBands, Field(discriminator="kind")]
    limits: EnrolmentLimits | None = None
    centre: tuple[float, ...] | None = Field(default=None, repr=False)
    ignored: tuple[tuple[float, ...], ...] = Field(default=(), max_length=64, repr=False)

    @model_validator(mode="after")
    def _orthonormal(self) -> Self:
        if any(len(row) != len(self.centre or ()) for row in self.ignored):
            raise ValueError("each row of ignored must be as long as centre")
        rows = np.array(self.ignored, ndmin=2)
        if self.ignored and not np.allclose(rows @ rows.T, np.eye(len(rows)), atol=1e-3):
            raise ValueError("the rows of ignored must have length 1, and be at right angles")
        return self

    @classmethod
    def load(cls, source: "StrPath | Profile") -> "Profile":
        """A shipped profile by name ("sface", "djl", "dlib"), or a profile file."""
        if isinstance(source, Profile):
            return source
        if isinstance(source, str) and source in SHIPPED:
            return _shipped(source)
        try:
            with Path(source).open("rb") as file:
                return cls.parse(file.read(_MAX_BYTES), os.fspath(source))
        except OSError as error:
            raise ProfileError(
                f"{source}: {error.strerror}; give a profile file, or one of {', '.join(SHIPPED)}"
            ) from error

    @classmethod
    def parse(cls, text: str | bytes, origin: str = "profile") -> "Profile":
        """Reads a profile's JSON; `origin` names it in errors."""
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise ProfileError(f"{origin}: not a profile; its JSON is broken ({error})") from error
        version = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise ProfileError(
                f"{origin}: format {version} is newer than {FORMAT}; upgrade facegauge"
            )
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the file"
            raise ProfileError(f"{origin}: not a valid profile; {where}: {first['msg']}") from error

    def save(self, path: StrPath) -> None:
        with replacing(path) as scratch:
            scratch.write_text(self.model_dump_json(indent=1) + "\n", "utf-8")

    def require_model(self, model: str) -> Self:
        """This profile, if it was measured for `model`."""
        if model != self.model:
            raise ProfileError(
                f"profile {self.name!r} was measured for the model {self.model!r}, not {model!r}; "
                "use a profile for this model, or make one with `facegauge calibrate`"
            )
        return self

    @property
    def space(self) -> EmbeddingSpace:
        centre = None if self.centre is None else np.array(self.centre, "f4")
        return EmbeddingSpace(
            self.metric, centre, np.array(self.ignored, "f4") if self.ignored else None
        )


def default_for(model: str) -> Profile | None:
    """The profile that was measured for exactly this model, if one ships."""
    return _shipped("sface") if model == "sface" else None


@cache
def _shipped(name: str) -> Profile:
    return Profile.parse((resources.files("facegauge") / f"data/profiles/{name}.json").read_bytes())
