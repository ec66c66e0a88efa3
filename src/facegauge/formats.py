"""One way to check a file's format and to bring an older one up to date.

To change a format, add one function to its `migrations`. That raises its version by one.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from facegauge.errors import FacegaugeError

Content = TypeVar("Content")
Schema = TypeVar("Schema", bound=BaseModel)
Fields = dict[str, Any]


@dataclass(frozen=True)
class Format(Generic[Content]):
    """The versions of one kind of file."""

    kind: str  # what messages call the file, such as "profile"
    error: type[FacegaugeError]
    # Each changes the content in place: the first from version 1 to 2, the next from 2 to 3.
    migrations: Sequence[Callable[[Content], object]] = ()

    @property
    def version(self) -> int:
        """The one that is written today."""
        return len(self.migrations) + 1

    def migrate(self, content: Content, found: object, origin: object) -> None:
        """Brings content of the version `found` up to date; `origin` names the file in errors.

        The caller makes this all or nothing, with a transaction or by passing a copy.
        """
        if type(found) is not int or found < 1:
            raise self.invalid(origin, f"format: {found!r} is not a version")
        if found > self.version:
            raise self.error(
                f"{origin}: format {found} is newer than {self.version}; upgrade facegauge"
            )
        for version, migration in enumerate(self.migrations[found - 1 :], found):
            try:
                migration(content)
            except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else _cause(error)
                raise self.invalid(origin, f"read as format {version}, {cause}") from error

    def invalid(self, origin: object, cause: str) -> FacegaugeError:
        """The error for a file that is not of this kind, or is damaged."""
        return self.error(f"{origin}: not a valid {self.kind}; {cause}")


class JsonFormat(Format[Fields]):
    """A format of named fields, with its version in `format`. Without that field, it is 1.

    Migrations work on the fields in memory, so reading never changes the file.
    """

    def parse(self, schema: type[Schema], text: str | bytes, origin: object) -> Schema:
        """Reads JSON of any known version."""
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise self.invalid(origin, f"its JSON is broken ({error})") from error
        return self.validate(schema, fields, origin)

    def validate(self, schema: type[Schema], fields: object, origin: object) -> Schema:
        """The same for fields that were already parsed, which it may change."""
        if not isinstance(fields, dict):
            raise self.invalid(origin, "it has no named fields")
        self.migrate(fields, fields.get("format", 1), origin)
        try:
            return schema.model_validate(fields | {"format": self.version})
        except ValidationError as error:
            raise self.invalid(origin, first_problem(error)) from error


def first_problem(error: ValidationError) -> str:
    """Pydantic's first complaint, on one line."""
    # A misspelt key also leaves the right one missing; the misspelling is the better clue.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    keys = [str(key) for key in first["loc"] if str(key).replace("_", "").isalnum()]
    place = ".".join(key for key in keys if key != "float")
    message = first["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message


def _cause(error: Exception) -> str:
    return first_problem(error) if isinstance(error, ValidationError) else str(error)
