"""What the parts of a profile's file have in common, and the files that ship."""

from bisect import bisect
from itertools import pairwise
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

_PROFILES = Path(__file__).parents[1] / "data" / "profiles"
SHIPPED = {path.stem: path for path in sorted(_PROFILES.glob("*.json"))}

Rows = tuple[tuple[float, float], ...]
Vector = tuple[float, ...]


def _rising(rows: Rows) -> Rows:
    if any(x0 >= x1 or y0 > y1 for (x0, y0), (x1, y1) in pairwise(rows)):
        raise ValueError("its rows must rise")
    return rows


Positive = Annotated[float, Field(gt=0)]
Curve = Annotated[Rows, Field(min_length=2), AfterValidator(_rising)]  # points (x, y)


class ProfilePart(BaseModel):
    """Checked when it is read, and unchanging after."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def follow(curve: Rows, x: float) -> float:
    """Reads a curve along straight lines; its first and last run on beyond its ends."""
    row = min(max(bisect(curve, x, key=lambda each: each[0]), 1), len(curve) - 1)
    (x0, y0), (x1, y1) = curve[row - 1], curve[row]
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
