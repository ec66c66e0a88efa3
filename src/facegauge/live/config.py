"""The file that `serve --config` reads."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from facegauge.errors import UsageError
from facegauge.files import StrPath, path_of
from facegauge.live.address import is_live
from facegauge.live.broker import Broker
from facegauge.live.settings import WHOLE_FRAME, TrackerSettings, Zone, check_zone
from facegauge.tables import TableError, open_text

_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_EXPECTED = {  # by the start of the type of Pydantic's error
    "missing": "this is required",
    "model_type": "expected a table in [brackets], with keys under it",
    "dict_type": "expected tables such as [cameras.door]",
    "string_type": "expected text in quotes",
    "float_type": "expected a number, without quotes",
    "int_": "expected a whole number, without quotes",
    "bool_": "expected true or false",
}


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)  # inputs hold passwords

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                close = difflib.get_close_matches(key.lower(), cls.model_fields, 1)
                hint = (
                    f"did you mean {close[0]}?" if close else f"use {', '.join(cls.model_fields)}"
                )
                raise _UnknownKeyError(key, f"unknown key; {hint}")
        return table


class _UnknownKeyError(ValueError):
    pass


def _beside_file(path: StrPath, info: ValidationInfo) -> str:
    """A service has no meaningful working folder, so paths start from the file's."""
    return str(Path(info.context or "") / path_of(path))


def _check_name(name: str) -> str:
    if not re.fullmatch(r"\w[^/\\+#]{0,59}", name) or not name.isprintable():
        raise ValueError(
            "a camera's name starts with a letter or digit, and has up to 60 characters, "
            "none of them / \\ + or #"
        )
    return name


class CameraConfig(_Table):
    """One `[cameras.NAME]` table."""

    source: int | str = Field(repr=False)
    zone: Zone = WHOLE_FRAME
    min_face: _Number = Field(0, ge=0)

    @field_validator("source", mode="before")
    @classmethod
    def _check_source(cls, source: object, info: ValidationInfo) -> int | str:
        if type(source) is int and source >= 0:
            return source
        if not isinstance(source, str) or not source.strip() or not source.isprintable():
            raise ValueError("expected a stream's address in quotes, or a local camera's number")
        if is_live(source):
            return source.strip()
        if re.search(r":.*@", source) and not Path(_beside_file(source, info)).exists():
            raise ValueError("a stream's address starts with rtsp://, http:// or the like")
        return _beside_file(source, info)

    @field_validator("zone", mode="before")
    @classmethod
    def _check_zone(cls, zone: Any) -> Zone:
        numbers = isinstance(zone, list | tuple) and all(type(v) in (int, float) for v in zone)
        return check_zone(tuple(zone) if numbers else ())

    @property
    def settings(self) -> TrackerSettings:
        return TrackerSettings(zone=self.zone, min_face=round(self.min_face))


class VisitsConfig(_Table):
    """The `[visits]` table."""

    keep_days: _Number | None = Field(default=None, ge=0, le=36500)  # without it, nothing is kept
    max_megabytes: _Number = Field(default=250, ge=1)
    gap_seconds: _Number = Field(default=5, ge=0, le=3600)  # a shorter absence does not end a visit


class MqttConfig(_Table):
    """The `[mqtt]` table."""

    url: str = Field(repr=False)
    ca_file: Annotated[str, AfterValidator(_beside_file)] | None = None
    last_seen: bool = Field(True, strict=True)
    snapshots: bool = Field(False, strict=True)

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        Broker.parse(url)
        return url

    @field_validator("ca_file")
    @classmethod
    def _check_certificate(cls, file: str, info: ValidationInfo) -> str:
        if "url" in info.data:
            Broker.parse(info.data["url"], file).tls_context()
        return file

    @property
    def broker(self) -> Broker:
        return Broker.parse(self.url, self.ca_file)


class HomeConfig(_Table):
    """A home's cameras, visit log and broker."""

    cameras: dict[Annotated[str, AfterValidator(_check_name)], CameraConfig] = {}
    visits: VisitsConfig = VisitsConfig()
    mqtt: MqttConfig | None = None

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Reads a TOML file.

        Raises:
            UsageError: Names each mistake by its key, and never repeats a value.
        """
        file = path_of(path)
        try:
            with open_text(file) as text:
                tables = tomllib.loads(text.read())
            if not tables:
                raise UsageError(f"{path}: it sets nothing; add a table such as [cameras.door]")
            return cls.model_validate(tables, context=file.parent)
        except TableError as error:
            cause = getattr(error.__cause__, "strerror", "not a text file; save it as UTF-8")
            raise UsageError(f"{path}: {cause}") from None
        except tomllib.TOMLDecodeError as error:
            hint = "text goes in quotes, and in 'single' ones if it holds a backslash"
            raise UsageError(f"{path}: not valid TOML: {error}; {hint}") from None
        except ValidationError as error:
            raise UsageError("\n".join(f"{path}: {_explain(e)}" for e in error.errors())) from None


def _explain(mistake: Any) -> str:
    keys = [str(key) for key in mistake["loc"] if key != "[key]"]
    expected = (text for kind, text in _EXPECTED.items() if mistake["type"].startswith(kind))
    message = next(expected, mistake["msg"].replace("Input should", "must"))
    if isinstance(cause := mistake.get("ctx", {}).get("error"), _UnknownKeyError):
        key, message = cause.args
        keys.append(key)
    elif cause:
        message = str(cause)
    return f"{'.'.join(keys)}: {message}"
