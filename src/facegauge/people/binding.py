"""Ties a gallery to one model and its profile, so that embeddings are never mixed."""

import os
from dataclasses import replace
from functools import cached_property

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from facegauge.calibration.profile import Profile, default_for
from facegauge.calibration.space import Metric
from facegauge.errors import GalleryError, ModelError, ProfileError, UsageError
from facegauge.files import StrPath
from facegauge.people.store import Store
from facegauge.vision import FaceFinder
from facegauge.vision.cards import Card, Sha256
from facegauge.vision.recogniser import BUILT_IN, DEFAULT_RECOGNISER, Recogniser, is_card

MAX_LENGTH = 16_384  # values in one embedding


class Model(BaseModel):
    """What made a gallery's embeddings: a built-in recogniser, a card's, or another program."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: str = Field(min_length=1, max_length=200)
    metric: Metric = "cosine"
    card: Card | None = None
    sha256: Sha256 | None = None  # of the weights; None until they are known
    length: int | None = Field(default=None, gt=0, le=MAX_LENGTH)  # None until the first embedding

    @classmethod
    def of(cls, model: StrPath, metric: Metric | None = None) -> "Model":
        """From a built-in name, a card's path, or any other name for bare embeddings."""
        card = Card.load(model) if is_card(model) else None
        name = card.name if card else os.fspath(model)
        recogniser = card.recogniser if card else BUILT_IN.get(name)
        if recogniser and metric == "euclidean":
            raise UsageError(
                f"{name!r} is compared by cosine here; give your embeddings' model another name"
            )
        try:
            return cls(
                name=name,
                metric=metric or ("euclidean" if name == "dlib" else "cosine"),
                card=card,
                sha256=recogniser.weights.sha256 if recogniser else None,
                length=recogniser.length if recogniser else None,
            )
        except ValidationError as error:
            first = error.errors()[0]
            raise UsageError(f"the model's {first['loc'][0]}: {first['msg']}") from error

    @property
    def recogniser(self) -> Recogniser | None:
        """None for a model that only another program runs."""
        if self.card:
            return self.card.recogniser
        if known := BUILT_IN.get(self.name):
            sha256 = known.weights.sha256 or self.sha256
            return replace(known, weights=replace(known.weights, sha256=sha256))
        return None

    def agrees_with(self, other: "Model") -> bool:
        """Whether nothing that is known tells their embeddings apart."""
        facts = ((self.sha256, other.sha256), (self.length, other.length))
        settings = [each.card and each.card.recogniser.fingerprint for each in (self, other)]
        return (
            (self.name, self.metric) == (other.name, other.metric)
            and settings[0] == settings[1]
            and all(mine == theirs or None in (mine, theirs) for mine, theirs in facts)
        )

    def check(self, profile: Profile) -> Profile:
        """The profile, if it can be meant for these embeddings."""
        profile.require_model(self.name)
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


def no_profile(model: str) -> ProfileError:
    """What to tell someone whose model's distances mean nothing yet."""
    published = {"facenet": "djl", "dlib": "dlib"}.get(model)
    return ProfileError(
        f"the model {model!r} has no profile, so its distances mean nothing yet; "
        "run `facegauge calibrate` first"
        + (f", or choose the published constants with --profile {published}" if published else "")
    )


def model_in(store: Store) -> Model | None:
    """The model that a gallery's file names; None in a new one."""
    if (text := store.setting("model")) is None:
        return None
    try:
        return Model.of(text) if text in BUILT_IN else Model.model_validate_json(text)
    except ValidationError as error:
        raise GalleryError(f"{store.path}: its record of the model is damaged") from error


def rebind(store: Store, model: Model, profile: Profile | None = None) -> None:
    """Records another model; the old one's profile goes with it."""
    with store.transaction(write=True):
        store.set("model", model.model_dump_json())
        store.set("profile", profile.model_dump_json() if profile else None)
        store.advance(rebuilt=True)


class Binding:
    """An open gallery's model. It follows a new profile, and refuses to go on after a switch."""

    def __init__(
        self,
        store: Store,
        *,
        model: StrPath | None = None,
        metric: Metric | None = None,
        profile: StrPath | Profile | None = None,
        models: StrPath | None = None,
    ) -> None:
        self._store, self._models = store, models
        self._chosen = None if profile is None else Profile.load(profile)
        self._adopted: tuple[str, Profile] | None = None
        stored = model_in(store)
        self._model = self._wanted(stored, model, metric)
        if self._chosen:
            self._model.check(self._chosen)
        if self._model != stored:
            self._bind()

    @property
    def name(self) -> str:
        return self._model.name

    def current(self) -> Model:
        """The model as the file has it now, provided that it is still the one that was opened."""
        with self._store.transaction():
            stored = model_in(self._store)
            if stored and stored.agrees_with(self._model):
                if self._model.sha256 and not stored.sha256 and self._store.has_more_than(0):
                    raise self._holds_bare_embeddings()
                return stored
        raise GalleryError(f"{self._store.path}: its model was switched meanwhile; open it again")

    @cached_property
    def finder(self) -> FaceFinder:
        model = self.current()
        recogniser = model.recogniser
        if not recogniser or (not model.sha256 and self._store.has_more_than(0)):
            raise self._holds_bare_embeddings()
        recogniser = recogniser.pinned(self._models)
        self._model = model.model_copy(update={"sha256": recogniser.weights.sha256})
        return FaceFinder.shared(models=self._models, recogniser=recogniser)

    @property
    def profile(self) -> Profile | None:
        """The one chosen on opening, else the adopted one, else the model's own if it has one."""
        with self._store.transaction():
            model, text = self.current(), self._store.setting("profile")
        if self._chosen:
            return model.check(self._chosen)
        if text is None:
            return default_for(model.name)
        adopted = self._adopted
        if not adopted or adopted[0] != text:
            adopted = self._adopted = (text, Profile.parse(text, os.fspath(self._store.path)))
        return model.check(adopted[1])

    def adopt(self, profile: StrPath | Profile | None) -> None:
        loaded = None if profile is None else Profile.load(profile)
        with self._store.transaction(write=True):
            model = self.current()
            rebind(self._store, model, loaded and model.check(loaded))
        self._chosen = None

    def admit(self, length: int) -> None:
        """Notes what is about to be stored, within the caller's write transaction."""
        stored = self.current()
        if stored.length not in (None, length):
            raise UsageError(
                f"expected embeddings of {stored.length} values, as {self.name!r} makes, got "
                f"{length}; keep each model's embeddings in a gallery of their own"
            )
        known = {"length": length, "sha256": stored.sha256 or self._model.sha256}
        if (model := stored.model_copy(update=known)) != stored:
            self._store.set("model", model.model_dump_json())

    def _wanted(self, stored: Model | None, model: StrPath | None, metric: Metric | None) -> Model:
        if stored and model in (None, stored.name):
            if metric in (None, stored.metric):
                return stored
            model = stored.name
        if model is None:
            model = DEFAULT_RECOGNISER.name
        elif not metric and self._chosen and self._chosen.model == model:
            metric = self._chosen.metric
        wanted = Model.of(model, metric)
        if stored and stored.agrees_with(wanted):
            return stored.model_copy(update={"card": wanted.card})  # its weights may have moved
        return wanted

    def _bind(self) -> None:
        with self._store.transaction(write=True):
            stored = model_in(self._store)
            if stored and stored.agrees_with(self._model):
                self._model = stored.model_copy(update={"card": self._model.card})
                self._store.set("model", self._model.model_dump_json())
            elif stored and self._store.has_more_than(0):
                made = f"the model {stored.name!r}, not {self.name!r}"
                if stored.name == self.name:
                    made = f"other weights or settings for {self.name!r}"
                raise GalleryError(
                    f"{self._store.path}: made with {made}; use another gallery, "
                    "or re-embed this one with `facegauge switch MODEL`"
                )
            else:
                rebind(self._store, self._model)

    def _holds_bare_embeddings(self) -> ModelError:
        return ModelError(
            f"{self._store.path}: it is for another program's {self.name!r} embeddings, which "
            "cannot be compared with photos here; give embeddings, or use another gallery"
        )
