"""The models that are known by name, and how a user's `model=` becomes a ModelSpec."""

import os
from dataclasses import replace
from pathlib import Path
from typing import get_args

from facegauge.arrays import Metric
from facegauge.errors import ModelError, UsageError
from facegauge.files import StrPath
from facegauge.models import download
from facegauge.models.cards import CardFile
from facegauge.models.runtime import Input
from facegauge.models.spec import ModelSpec

MAX_NAME = 200

DEFAULT_MODEL = ModelSpec(
    name="sface",
    length=128,
    weights=download.SFACE,
    fixed_weights=True,
    expects=Input(size=112),
    ranges="sface_ranges.json",
    profile="sface",
    cast="cast.json",
)
_FACENET = ModelSpec(
    name="facenet",
    length=512,
    weights=download.FACENET,
    expects=Input(size=160, layout="NHWC", mean=127.5, scale=128.0),
    view=1.2,  # both measured: see docs/methods/facenet.md
    stretch=1.3,
    published_profile="djl",
)
_DLIB = ModelSpec(name="dlib", metric="euclidean", published_profile="dlib")

KNOWN = {spec.name: spec for spec in (DEFAULT_MODEL, _FACENET, _DLIB)}
BUILT_IN = [spec.name for spec in KNOWN.values() if spec.weights]  # those that can embed photos


def find_model(model: StrPath | None = None, metric: Metric | None = None) -> ModelSpec:
    """The spec for a known name in any case, a card's path, or another program's model.

    Args:
        model: The name or path; None means the default model.
        metric: For another program's model, how its embeddings are compared.

    Raises:
        ModelError: The card cannot be used.
        UsageError: The name is empty or too long, or the model cannot have this metric.
    """
    if model is None:
        return with_metric(DEFAULT_MODEL, metric)
    if _is_card(model):
        card = CardFile.load(model)
        if card.name.casefold() in BUILT_IN:
            raise ModelError(f"{model}: {card.name!r} is a built-in model; choose another name")
        return with_metric(spec_of_card(card), metric)
    name = os.fspath(model)
    if not name.strip() or len(name) > MAX_NAME:
        raise UsageError(f"a model's name needs 1 to {MAX_NAME} characters")
    return with_metric(KNOWN.get(name.strip().casefold()) or ModelSpec(name=name), metric)


def runnable_model(model: StrPath | None = None, models: StrPath | None = None) -> ModelSpec:
    """The same, for a model that must embed photos here. Its weights are found and pinned."""
    spec = find_model(model)
    if not spec.weights:
        raise UsageError(
            f"no model called {spec.name!r} can embed photos here; "
            f"give {', '.join(BUILT_IN)} or a .toml card"
        )
    return spec.pinned(models)


def spec_of_card(card: CardFile) -> ModelSpec:
    """A card for a known network gets its 8-bit ranges, and so the same embeddings."""
    spec = card.spec()
    same = (each for each in KNOWN.values() if each.sha256 and each.sha256 == spec.sha256)
    return replace(spec, ranges=next((e.ranges for e in same if e.expects == spec.expects), None))


def with_metric(spec: ModelSpec, metric: Metric | None) -> ModelSpec:
    """Only a model that another program runs can be given a metric other than its own."""
    if metric is None or metric == spec.metric:
        return spec
    if metric not in get_args(Metric):
        raise UsageError(f"the metric must be {' or '.join(get_args(Metric))}, got {metric!r}")
    if spec.weights:
        raise UsageError(f"{spec.name!r} is compared by {spec.metric}; name your model otherwise")
    return replace(spec, metric=metric)


def _is_card(model: StrPath) -> bool:
    if not isinstance(model, str):
        return True
    return model.lower().endswith((".toml", ".onnx")) or ("." in model and Path(model).is_file())
