"""What the parts of a cast file have in common."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field

from facegauge.errors import FacegaugeError

Figure = Annotated[float, Field(ge=-1e6, le=1e6)]
Six = tuple[Figure, Figure, Figure, Figure, Figure, Figure]  # in the order of TRAITS


class CastError(FacegaugeError):
    """A cast cannot be read or built."""


class Stored(BaseModel):
    """A part of the file, checked when it is read and unchanging after."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def replace(self, **changes: object) -> Self:
        """A copy with some fields changed, checked again."""
        return self.model_validate(dict(self) | changes)

    def __eq__(self, other: object) -> bool:
        # Pydantic's own would compare the cached arrays too.
        return type(other) is type(self) and self.model_dump() == other.model_dump()
