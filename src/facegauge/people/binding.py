"""Ties an open gallery to one model and its profile, so that embeddings are never mixed."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from facegauge.arrays import Floats
from facegauge.errors import GalleryError, ModelError, UsageError
from facegauge.files import StrPath
from facegauge.matching.profile import Profile, default_for
from facegauge.matching.space import EmbeddingSpace, Metric
from facegauge.models.spec import DEFAULT_RECOGNISER
from facegauge.people.embeddings import checked
from facegauge.people.model import Model, adopted_in
from facegauge.people.store import Store
from facegauge.vision import FaceFinder


class Binding:
    """Follows a newly adopted profile, and refuses to go on once the model has been switched."""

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
        stored = Model.within(store)
        self._model = self._wanted(stored, model, metric)
        self._assumed = model is None and self._model.name == DEFAULT_RECOGNISER.name
        if self._chosen:
            self._check(self._chosen)
        if self._model != stored:
            self._bind()

    @property
    def name(self) -> str:
        return self._model.name

    def current(self) -> Model:
        """The model, with what the file has learnt of it, provided that it is still the same."""
        with self._store.transaction():
            stored = Model.within(self._store)
            if not stored or not stored.agrees_with(self._model):
                raise GalleryError(
                    f"{self._store.path}: its model was switched meanwhile; open it again"
                )
            if self._model.sha256 and not stored.sha256 and self._store.has_more_than(0):
                raise self._holds_bare_embeddings()
            self._model = stored.model_copy(update={"sha256": stored.sha256 or self._model.sha256})
            return self._model

    @cached_property
    def finder(self) -> FaceFinder:
        model = self.current()
        if not model.recogniser or (not model.sha256 and self._store.has_more_than(0)):
            raise self._holds_bare_embeddings()
        model = self._model = model.pinned(self._models)
        assert model.recogniser
        return FaceFinder.shared(models=self._models, recogniser=model.recogniser)

    @property
    def profile(self) -> Profile | None:
        """The one chosen on opening, else the adopted one, else the model's own if it has one."""
        with self._store.transaction():
            model = self.current()
            profile = self._chosen or adopted_in(self._store) or default_for(model.name)
        return profile and self._check(profile)

    def adopt(self, profile: StrPath | Profile | None) -> None:
        loaded = None if profile is None else self._check(Profile.load(profile))
        with self._store.transaction(write=True):
            self.current().bind(self._store, loaded)
        self._chosen = None

    def prepare(self, embeddings: ArrayLike) -> Floats:
        """Embeddings from outside, as rows to store."""
        rows = checked(embeddings, self._model.length)
        # dlib's embeddings have as many values as SFace's, whose constants would name everyone.
        foreign = not np.allclose(np.linalg.norm(rows, axis=1), 1, atol=0.01)
        if foreign and self._assumed and not self._store.has_more_than(0):
            raise UsageError(
                "these embeddings are not of length 1, so facegauge did not make them; "
                'say what did, as in Gallery(path, model="dlib") or model="sface"'
            )
        return EmbeddingSpace(self._model.metric).prepare(rows)

    def admit(self, embeddings: list[Floats]) -> None:
        """Checks and notes what is about to be stored, within the caller's write transaction."""
        model = self.current()
        if embeddings:
            length = checked(embeddings, model.length).shape[1]
            model = model.model_copy(update={"length": length})
            if profile := self.profile:
                model.check(profile)
            self._store.set("model", model.model_dump_json())

    def _check(self, profile: Profile) -> Profile:
        if self._model.is_pinned_by(profile) and not self._store.has_more_than(0):
            self._model = self._model.pinned(self._models)
        return self._model.check(profile)

    def _wanted(self, stored: Model | None, model: StrPath | None, metric: Metric | None) -> Model:
        if stored and model in (None, stored.name):
            if metric in (None, stored.metric):
                return stored
            model = stored.name
        if model is None:
            model = DEFAULT_RECOGNISER.name
        elif not metric and self._chosen and self._chosen.model == model:
            metric = self._chosen.metric
        return _informed(Model.of(model, metric), stored)

    def _bind(self) -> None:
        with self._store.transaction(write=True):
            stored = Model.within(self._store)
            if stored and stored.agrees_with(self._model):
                self._model = _informed(self._model, stored)
                self._store.set("model", self._model.model_dump_json())
            elif stored and self._store.has_more_than(0):
                raise GalleryError(
                    f"{self._store.path}: made with {stored.contrast(self._model)}; use another "
                    "gallery, or re-embed this one with `facegauge switch MODEL`"
                )
            else:
                self._model.bind(self._store)

    def _holds_bare_embeddings(self) -> ModelError:
        return ModelError(
            f"{self._store.path}: it is for another program's {self.name!r} embeddings, which "
            "cannot be compared with photos here; give embeddings, or use another gallery"
        )


def _informed(wanted: Model, stored: Model | None) -> Model:
    """The stored record if it is of the same model, with the card's file where it lies now."""
    if stored and stored.agrees_with(wanted):
        return stored.model_copy(update={"card": wanted.card})
    return wanted
