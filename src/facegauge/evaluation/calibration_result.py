"""What `calibrate` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from facegauge.arrays import Metric
from facegauge.evaluation.identification import Identification
from facegauge.evaluation.intervals import share
from facegauge.evaluation.labelled import LeftOut
from facegauge.evaluation.validation import Comparison
from facegauge.matching.profile import Profile

_HEADERS = ("Enrolled", "", "Threshold", "Strangers named", "Missed", "Green", "Calibration error")


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """A new profile, and how its way of fitting fared on people left out of the fit."""

    profile: Profile = field(repr=False)
    source: str
    model: str
    metric: Metric
    people: int
    photos: int
    left_out: tuple[LeftOut, ...]
    before: str  # the name of the profile that it is compared with
    leans_on: str | None  # the profile whose threshold it keeps, or tightens
    threshold: float  # for a gallery of one
    loosened: bool  # whether that, or a larger gallery's, is looser than before
    proven_people: int  # the largest gallery whose held-out stranger rate is surely within 1%
    validation: tuple[Comparison, ...]  # empty with fewer than four people
    advice: tuple[str, ...]

    def __str__(self) -> str:
        head = (
            f"{self.source}: {self.photos:,} photos of {self.people:,} people; model {self.model}, "
            f"{self.metric} distance, threshold {self.threshold:.3g} for a gallery of one"
        )
        if not self.validation:
            return head
        rows: list[tuple[str, ...]] = [_HEADERS]
        for each in self.validation:
            rows.append((f"{each.before.people:,}", "before", *_cells(each.before)))
            rows.append(("", "after", *_cells(each.after)))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        title = f"On people left out of the fit, before ({self.before}) and after:"
        return "\n".join([head, title, *table])


def _cells(row: Identification) -> Iterator[str]:
    yield f"{row.threshold:.3g}"
    yield str(row.strangers_named)
    yield share(row.missed.value) if row.missed else "–"
    yield "–" if row.green is None else share(row.green)
    yield share(row.calibration_error.value) if row.calibration_error else "–"
