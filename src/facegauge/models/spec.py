"""A recogniser: the network that turns a framed face into an embedding."""

import hashlib
import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from facegauge.errors import UsageError
from facegauge.files import StrPath
from facegauge.models.download import FACENET, SFACE, Weights, locate, sha256_of
from facegauge.models.runtime import Input

MAX_VIEW = 1.6  # the widest view that a stored crop can give


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelSpec:
    """Which weights to run, and what they expect to see."""

    name: str  # galleries and profiles are bound to it
    weights: Weights
    expects: Input
    view: float = 1.0  # how much of the head it sees: 1 is the standard frame, more is wider
    stretch: float = 1.0  # widens the face, as squeezing a tall box into a square does
    length: int | None = None  # of its embeddings, if known beforehand

    @property
    def fingerprint(self) -> str | None:
        """Changes with anything that changes the embeddings; None until it is `pinned`."""
        fed = self.expects  # named one by one: saved profiles must outlive a new field
        picture = (fed.size, fed.channels, fed.layout, fed.mean, fed.scale, self.view, self.stretch)
        settings = json.dumps((self.weights.sha256, *picture))
        return self.weights.sha256 and hashlib.sha256(settings.encode()).hexdigest()[:16]

    def pinned(self, models: StrPath | None = None) -> "ModelSpec":
        """With the hash of the weights at hand, if they were to be taken on trust."""
        if self.weights.sha256:
            return self
        [path] = locate([self.weights], models)
        return replace(self, weights=replace(self.weights, sha256=sha256_of(path)))


DEFAULT_RECOGNISER = ModelSpec(name="sface", weights=SFACE, expects=Input(size=112), length=128)
_FACENET = ModelSpec(
    name="facenet",
    weights=FACENET,
    expects=Input(size=160, layout="NHWC", mean=127.5, scale=128.0),
    view=1.2,  # both measured: see docs/reference/models.md
    stretch=1.3,
    length=512,
)
BUILT_IN = {each.name: each for each in (DEFAULT_RECOGNISER, _FACENET)}


def is_card(model: StrPath) -> bool:
    """Whether this is a file's path rather than a model's name."""
    if not isinstance(model, str):
        return True
    return model.lower().endswith((".toml", ".onnx")) or ("." in model and Path(model).is_file())


def load_recogniser(model: StrPath | None = None) -> ModelSpec:
    """A built-in recogniser by name (sface, the default, or facenet), or a TOML card's."""
    if model is None:
        return DEFAULT_RECOGNISER
    if is_card(model):
        from facegauge.models.cards import Card

        return Card.load(model).recogniser
    if known := BUILT_IN.get(os.fspath(model)):
        return known
    raise UsageError(f"no model is called {model!r}; give {', '.join(BUILT_IN)} or a .toml card")
