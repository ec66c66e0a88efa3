"""A gallery's record of what made its embeddings."""

import os
from dataclasses import replace
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from facegauge.errors import GalleryError, ProfileError, UsageError
from facegauge.files import StrPath
from facegauge.formats import first_problem
from facegauge.matching.profile import Profile
from facegauge.matching.space import Metric
from facegauge.models.cards import Card, Sha256
from facegauge.models.spec import (
    BUILT_IN,
    DEFAULT_RECOGNISER,
    ModelSpec,
    is_card,
    load_recogniser,
)
from facegauge.people.embeddings import MAX_LENGTH
from facegauge.people.store import Store
from facegauge.vision import FaceFinder

_PUBLISHED = {"facenet": "djl", "dlib": "dlib"}  # profiles that apply only when chosen


class Model(BaseModel):
    """A built-in recogniser, a card's, or one that only another program runs."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: str = Field(min_length=1, max_length=200)
    metric: Metric = "cosine"
    card: Card | None = None
    sha256: Sha256 | None = None  # of the weights; None until they have been run here
    length: int | None = Field(default=None, gt=0, le=MAX_LENGTH)  # None until it is known

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.card and (self.card.name, self.card.sha256) != (self.name, self.sha256 or ""):
            raise ValueError("the card is another model's")
        if recogniser := self.recogniser:
            if self.metric != "cosine":
                raise ValueError(f"{self.name!r} is compared by cosine; name yours otherwise")
            if recogniser.length not in (None, self.length):
                raise ValueError(f"{self.name!r} makes embeddings of {recogniser.length} values")
        return self

    @classmethod
    def of(cls, model: StrPath, metric: Metric | None = None) -> "Model":
        """From a built-in name, a card's path, or any other name for bare embeddings."""
        card = Card.load(model) if is_card(model) else None
        name = card.name if card else os.fspath(model)
        recogniser = card.recogniser if card else BUILT_IN.get(name)
        try:
            return cls(
                name=name,
                metric=metric or ("euclidean" if name == "dlib" and not card else "cosine"),
                card=card,
                sha256=recogniser.weights.sha256 if recogniser else None,
                length=recogniser.length if recogniser else None,
            )
        except ValidationError as error:
            raise UsageError(f"not a usable model; {first_problem(error)}") from error

    @classmethod
    def runnable(cls, model: StrPath | None, models: StrPath | None) -> tuple["Model", FaceFinder]:
        """A model that can embed photos here, with its weights known, and a finder that runs it."""
        recogniser = load_recogniser(model).pinned(models)
        known = {"sha256": recogniser.weights.sha256}
        finder = FaceFinder.shared(models=models, recogniser=recogniser)
        return cls.of(model or recogniser.name).model_copy(update=known), finder

    @classmethod
    def within(cls, store: Store) -> "Model | None":
        """The one that a gallery's file names; None in a new file."""
        if (text := store.setting("model")) is None:
            return None
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise GalleryError(
                f"{store.path}: its record of the model is damaged; restore it from a backup"
            ) from error

    def bind(self, store: Store, profile: Profile | None = None) -> None:
        """Makes this the gallery's model, with this adopted profile or none."""
        with store.transaction(write=True):
            store.set("model", self.model_dump_json())
            store.set("profile", self.check(profile).model_dump_json() if profile else None)
            store.advance(rebuilt=True)

    @property
    def recogniser(self) -> ModelSpec | None:
        """None for a model that only another program runs."""
        known = self.card.recogniser if self.card else BUILT_IN.get(self.name)
        if known and self.sha256:
            return replace(known, weights=replace(known.weights, sha256=self.sha256))
        return known

    @property
    def identity(self) -> str:
        """What a profile measured on it should call it: "facenet@…" fits only these weights."""
        recogniser = self.recogniser
        if not recogniser or not self.sha256 or self.name == DEFAULT_RECOGNISER.name:
            return self.name
        return f"{self.name}@{recogniser.fingerprint}"

    def pinned(self, models: StrPath | None) -> "Model":
        """With the hash of the weights at hand, which are downloaded if need be."""
        if not (recogniser := self.recogniser):
            return self
        return self.model_copy(update={"sha256": recogniser.pinned(models).weights.sha256})

    def agrees_with(self, other: "Model") -> bool:
        """Whether nothing that is known tells their embeddings apart."""
        facts = ((self.sha256, other.sha256), (self.length, other.length))
        cards = [each.card and each.card.model_dump(exclude={"file"}) for each in (self, other)]
        return (self.name, self.metric, cards[0]) == (other.name, other.metric, cards[1]) and all(
            mine == theirs or None in (mine, theirs) for mine, theirs in facts
        )

    def contrast(self, other: "Model") -> str:
        """How this one differs, to follow "made with"."""
        if self.name == other.name:
            return f"other weights or settings for {self.name!r}"
        return f"the model {self.name!r}, not {other.name!r}"

    def is_pinned_by(self, profile: Profile) -> bool:
        """Whether the profile is for one set of this model's weights."""
        return profile.model.startswith(f"{self.name}@")

    def check(self, profile: Profile) -> Profile:
        """The profile, if it can be meant for these embeddings."""
        if not self.is_pinned_by(profile):
            profile.require_model(self.name)
        elif profile.model != self.identity:
            raise ProfileError(
                f"profile {profile.name!r} was measured on other weights or settings for "
                f"{self.name!r}; make one for these with `facegauge calibrate`"
            )
        if profile.metric != self.metric:
            raise ProfileError(
                f"profile {profile.name!r} is for {profile.metric} distances, but these "
                f"embeddings are kept for {self.metric}; calibrate with that metric"
            )
        if profile.centre is not None and self.length not in (None, len(profile.centre)):
            raise ProfileError(
                f"profile {profile.name!r} is for embeddings of {len(profile.centre)} values, "
                f"not {self.length}; make one for this model with `facegauge calibrate`"
            )
        return profile


def adopted_in(store: Store) -> Profile | None:
    """The profile that a gallery's file holds."""
    text = store.setting("profile")
    return None if text is None else Profile.parse(text, os.fspath(store.path))


def no_profile(model: str) -> ProfileError:
    """What to tell someone whose model's distances mean nothing yet."""
    published = _PUBLISHED.get(model)
    return ProfileError(
        f"the model {model!r} has no profile, so its distances mean nothing yet; "
        "run `facegauge calibrate` first"
        + (f", or choose the published constants with --profile {published}" if published else "")
    )
