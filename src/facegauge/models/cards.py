"""A card: the short TOML file that plugs in any ONNX recogniser."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from facegauge.errors import ModelError
from facegauge.files import StrPath, path_of
from facegauge.formats import JsonFormat
from facegauge.models.download import Weights, sha256_of
from facegauge.models.runtime import Input
from facegauge.models.spec import MAX_VIEW, ModelSpec

FORMAT = JsonFormat("model card", ModelError)
_MAX_BYTES = 100_000
_INPUT_FIELDS = {"size", "channels", "layout", "mean", "scale"}

Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class CardFile(BaseModel):
    """A card's fields. Those that would spoil the results if guessed have no default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    format: int = FORMAT.version
    name: Annotated[str, Field(min_length=1, max_length=64)]
    file: str
    sha256: Sha256 | None = None
    size: Annotated[int, Field(ge=16, le=1024)]
    channels: Literal["RGB", "BGR"]
    layout: Literal["NCHW", "NHWC"] = "NCHW"
    mean: float | tuple[float, float, float]
    scale: float | tuple[float, float, float]
    view: Annotated[float, Field(ge=0.5, le=MAX_VIEW)] = 1.0
    stretch: Annotated[float, Field(ge=1, le=2)] = 1.0

    @field_validator("channels", "layout", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.upper() if isinstance(value, str) else value

    @field_validator("scale")
    @classmethod
    def _in_pixels(cls, scale: float | tuple[float, ...]) -> float | tuple[float, ...]:
        # A factor of 1/128, or figures for pixels from 0 to 1, would run and give nonsense.
        if (min(scale) if isinstance(scale, tuple) else scale) < 1:
            raise ValueError("the input is (pixel - mean) / scale for pixels 0 to 255; try 127.5")
        return scale

    @classmethod
    def load(cls, path: StrPath) -> "CardFile":
        """Reads a card, and fills in the full path and the hash of the weights that it names."""
        card = cls._read(path_of(path))
        try:
            file = (path_of(path).parent / path_of(card.file)).resolve()
            found = sha256_of(file)
        except (OSError, ValueError, RuntimeError) as error:
            raise ModelError(
                f"{path}: cannot read its file {card.file!r}; give the weights' path from the "
                "card's own folder"
            ) from error
        if card.sha256 not in (None, found):
            raise ModelError(f"{path}: {file} has the SHA-256 {found}, not the card's")
        return card.model_copy(update={"file": str(file), "sha256": found})

    @classmethod
    def _read(cls, path: Path) -> "CardFile":
        if path.suffix.lower() == ".onnx":
            raise ModelError(
                f"{path}: weights need a card that describes them; see docs/reference/models.md"
            )
        try:
            with path.open("rb") as file:
                fields = tomllib.loads(file.read(_MAX_BYTES).decode("utf-8-sig"))
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from error
        except (ValueError, RecursionError) as error:
            raise ModelError(f"{path}: not a model card; its TOML is broken ({error})") from error
        return FORMAT.validate(cls, fields, path)

    @classmethod
    def of(cls, spec: ModelSpec) -> "CardFile | None":
        """The card that describes a spec; None if it has no weights."""
        if not spec.weights:
            return None
        fields = {key: getattr(spec.expects, key) for key in _INPUT_FIELDS}
        known = {"name": spec.name, "file": spec.weights.file, "sha256": spec.sha256}
        return cls.model_validate(fields | known | {"view": spec.view, "stretch": spec.stretch})

    def spec(self) -> ModelSpec:
        expects = Input(**self.model_dump(include=_INPUT_FIELDS))
        weights = Weights(self.file, self.sha256, stand_ins=(Path(self.file).name,))
        return ModelSpec(
            name=self.name, weights=weights, expects=expects, view=self.view, stretch=self.stretch
        )
