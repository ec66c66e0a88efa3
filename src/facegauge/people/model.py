"""A gallery's record of which model made its embeddings, and of its adopted profile."""

import os
import re
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from facegauge.arrays import Metric
from facegauge.errors import GalleryError
from facegauge.files import write_file
from facegauge.matching.profile import Profile
from facegauge.models.cards import CardFile, Sha256
from facegauge.models.registry import BUILT_IN, KNOWN, MAX_NAME, spec_of_card, with_metric
from facegauge.models.spec import ModelSpec
from facegauge.people.embeddings import MAX_LENGTH
from facegauge.people.profiles import check_profile
from facegauge.people.store import Store


class ModelRecord(BaseModel):
    """A ModelSpec as galleries and exports write it."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: str = Field(min_length=1, max_length=MAX_NAME)
    metric: Metric = "cosine"
    card: CardFile | None = None
    sha256: Sha256 | None = None  # of the weights; None unless they have been run here
    length: int | None = Field(default=None, gt=0, le=MAX_LENGTH)

    @classmethod
    def of(cls, spec: ModelSpec) -> Self:
        card = None if spec.name in BUILT_IN else CardFile.of(spec)
        known = {"sha256": spec.sha256, "length": spec.length}
        return cls.model_validate({"name": spec.name, "metric": spec.metric, "card": card, **known})

    def spec(self, *, in_use: bool) -> ModelSpec:
        """Raises ValueError if the record contradicts itself.

        A model that is `in_use` and yet was never run here has another program's embeddings.
        """
        known = spec_of_card(self.card) if self.card else KNOWN.get(self.name)
        spec = with_metric(known or ModelSpec(name=self.name), self.metric)
        if self.card and (spec.name, spec.sha256) != (self.name, self.sha256 or ""):
            raise ValueError("the card is another model's")
        if spec.length not in (None, self.length):
            raise ValueError(f"{self.name!r} makes embeddings of {spec.length} values")
        weights = spec.weights and replace(spec.weights, sha256=self.sha256 or spec.sha256)
        elsewhere = in_use and not (weights and weights.sha256)
        return replace(spec, length=self.length, weights=None if elsewhere else weights)


def model_in(store: Store) -> ModelSpec | None:
    """The model that a gallery's file names; None in a new file."""
    with store.transaction():
        if (text := store.setting("model")) is None:
            return None
        try:
            spec = _parsed(text, in_use=False)
            return spec if spec.sha256 else _parsed(text, in_use=store.has_more_than(0))
        except ValueError as error:
            raise GalleryError(
                f"{store.path}: its record of the model is damaged; restore it from a backup"
            ) from error


def adopted_in(store: Store) -> Profile | None:
    """The profile that a gallery's file holds."""
    text = store.setting("profile")
    return None if text is None else Profile.parse(text, os.fspath(store.path))


def save_model(store: Store, spec: ModelSpec) -> None:
    """Notes what has been learnt of the gallery's model."""
    store.set("model", ModelRecord.of(spec).model_dump_json())


def bind(store: Store, spec: ModelSpec, profile: Profile | None) -> None:
    """Gives the gallery this model, and this adopted profile or none."""
    with store.transaction(write=True):
        save_model(store, spec)
        store.set("profile", check_profile(spec, profile).model_dump_json() if profile else None)
        store.advance(reload=True)


def rebind(store: Store, spec: ModelSpec, profile: Profile | None) -> Path | None:
    """The same, when losing the adopted profile is only a side effect.

    That may be its only copy, so it is saved beside the gallery. Returns the file, if any.
    """
    with store.transaction(write=True):
        old = adopted_in(store)
        bind(store, spec, profile)
        return _save_beside(store.path, old) if old and old != profile else None


def settle_model(store: Store, wanted: ModelSpec) -> ModelSpec:
    """Makes `wanted` the gallery's model. Only an empty gallery may change to another one."""
    with store.transaction(write=True):
        stored = model_in(store)
        conflict = stored and stored.signature.conflict(wanted.signature)
        if stored and not conflict:
            wanted = wanted.completed_by(stored)
            save_model(store, wanted)  # a card's weights may have moved
        elif conflict and store.has_more_than(0):
            raise GalleryError(
                f"{store.path}: made with {conflict}; use another gallery, or re-embed this one "
                "with `facegauge switch MODEL`"
            )
        else:
            rebind(store, wanted, None)
    return wanted


@lru_cache(maxsize=16)
def _parsed(text: str, *, in_use: bool) -> ModelSpec:
    return ModelRecord.model_validate_json(text).spec(in_use=in_use)


def _save_beside(gallery: Path, profile: Profile) -> Path | None:
    shipped = {name for spec in KNOWN.values() for name in (spec.profile, spec.published_profile)}
    if profile.name in shipped and profile == Profile.load(profile.name):
        return None
    text = profile.model_dump_json(indent=1).encode() + b"\n"
    model = re.sub(r"\W+", "-", profile.model.partition("@")[0])[:40]
    names = (f"{gallery.stem}-{model}-profile{f'-{n}' * (n > 1)}.json" for n in count(1))
    paths = map(gallery.with_name, names)
    path = next(each for each in paths if not each.exists() or each.read_bytes() == text)
    write_file(path, text, private=True)
    return path
