"""Everything that facegauge knows about a recogniser, the model that makes embeddings."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from facegauge.arrays import Metric
from facegauge.files import StrPath
from facegauge.models.download import Weights, locate, sha256_of
from facegauge.models.runtime import Input

MAX_VIEW = 1.6  # the widest view that a stored crop can give
_RUN_ELSEWHERE = "elsewhere"  # the fingerprint of a model that only another program runs


class Signature(NamedTuple):
    """What decides whether embeddings can be compared. None means "not known"."""

    name: str
    metric: Metric
    length: int | None
    fingerprint: str | None

    def conflict(self, other: "Signature") -> str | None:
        """How this differs from `other`, to follow "made with"; None if nothing known does.

        This is the one compatibility check, for galleries, exports, tables and profiles.
        """
        if self.name != other.name:
            return f"the model {self.name!r}, not {other.name!r}"
        if self.metric != other.metric:
            return f"other settings for {self.name!r}: {self.metric} distances, not {other.metric}"
        if self.length and other.length and self.length != other.length:
            return f"embeddings of {self.length} values, not {other.length}"
        if self.fingerprint and other.fingerprint and self.fingerprint != other.fingerprint:
            return f"other weights or settings for {self.name!r}"
        return None


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelSpec:
    """A built-in model, one from a card, or one that only another program runs.

    Attributes:
        name: What galleries and profiles call it.
        metric: How its embeddings are compared: "cosine" or "euclidean".
        length: The number of values in an embedding; None until it is known.
        weights: Its file, with its hash and addresses; None if only another program runs it.
        fixed_weights: Whether the name always means the same weights.
        expects: The size, channel order and scaling of the network's input.
        view: How much of the head it sees. 1 is the standard frame; more is wider.
        stretch: How much the face is widened, as when a tall box is squeezed into a square.
        ranges: The measured ranges that let its deep layers run in 8 bits.
        profile: The shipped profile that was measured on it, which applies by default.
        published_profile: A shipped profile of published constants, which applies only if chosen.
        cast: The shipped cast of animals whose denoiser was fitted on its embeddings.
    """

    name: str
    metric: Metric = "cosine"
    length: int | None = None
    weights: Weights | None = field(default=None, repr=False)
    fixed_weights: bool = field(default=False, repr=False)
    expects: Input = field(default=Input(size=112), repr=False)
    view: float = field(default=1.0, repr=False)
    stretch: float = field(default=1.0, repr=False)
    ranges: str | None = field(default=None, repr=False)
    profile: str | None = None
    published_profile: str | None = None
    cast: str | None = field(default=None, repr=False)

    @property
    def sha256(self) -> str | None:
        """The hash of its weights; None until they are `pinned`."""
        return self.weights.sha256 if self.weights else None

    @property
    def fingerprint(self) -> str | None:
        """Changes with anything that changes the embeddings; None until it is `pinned`."""
        fed = self.expects  # named one by one: saved profiles must outlive a new field
        picture = (fed.size, fed.channels, fed.layout, fed.mean, fed.scale, self.view, self.stretch)
        settings = json.dumps((self.sha256, *picture))
        return self.sha256 and hashlib.sha256(settings.encode()).hexdigest()[:16]

    @property
    def signature(self) -> Signature:
        """What `Signature.conflict` compares."""
        fingerprint = self.fingerprint if self.weights else _RUN_ELSEWHERE
        return Signature(self.name, self.metric, self.length, fingerprint)

    @property
    def identity(self) -> str:
        """What a profile measured on it calls it. "facenet@…" fits only these weights."""
        if self.fixed_weights or not self.sha256:
            return self.name
        return f"{self.name}@{self.fingerprint}"

    def pinned(self, models: StrPath | None = None) -> Self:
        """With the hash of the weights in the folder `models`, which are downloaded if need be."""
        if not self.weights or self.sha256:
            return self
        [path] = locate([self.weights], models)
        return replace(self, weights=replace(self.weights, sha256=sha256_of(path)))

    def completed_by(self, other: "ModelSpec") -> Self:
        """With what only `other`, a spec of the same model, knows: its length and its weights."""
        weights = other.weights if other.sha256 and not self.sha256 else self.weights
        return replace(self, weights=weights, length=self.length or other.length)


def data_file(name: str) -> Path:
    """One of the shipped files that a spec names."""
    return Path(__file__).parents[1] / "data" / name
