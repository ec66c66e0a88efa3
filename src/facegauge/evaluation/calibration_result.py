"""What `calibrate` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from facegauge.arrays import Metric
from facegauge.evaluation.diagnosis import Diagnosis
from facegauge.evaluation.identification import Identification
from facegauge.evaluation.intervals import share
from facegauge.evaluation.labelled import LeftOut, size_of_input
from facegauge.evaluation.validation import Comparison
from facegauge.matching.forecast import Forecast
from facegauge.matching.profile import Profile

_HEADERS = ("Enrolled", "", "Threshold", "Strangers named", "Missed", "Green", "Calibration error")

_SIZE_HEADERS = ("Enrolled", "Threshold", "Missed", "")


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """A new profile, what to ship from it, and how its fit fared on people who were left out.

    Attributes:
        profile: The new profile.
        source: The input's name.
        model: The model that the profile is for.
        metric: How its embeddings are compared.
        people: How many people the input has; None for a log that names nobody.
        photos: How many photos it has; None for a log.
        distances: How many rows a log has; None for faces.
        left_out: The photos that gave no face.
        before: The name of the profile that the new one is compared with.
        leans_on: The profile whose threshold the new one keeps or tightens, if any.
        threshold: The threshold for the gallery that was asked for; by default, a gallery of one.
        forecast: That threshold with its misses and the constants of a fixed gauge.
        sizes: The same for galleries of 1 to 10,000 people; empty if `unproven`.
        unproven: Whether the people were too few to measure a threshold, so the bands are fixed.
        diagnosis: Whether the people lie well apart; None if six or more are named.
        loosened: Whether the threshold is looser than before, at any size.
        proven_people: The largest gallery whose held-out stranger rate is surely within 1%.
        validation: Held-out people under both profiles; empty for a log, or with too few people.
        advice: Whole sentences on what the data can and cannot prove.
    """

    profile: Profile = field(repr=False)
    source: str
    model: str
    metric: Metric
    people: int | None = None
    photos: int | None = None
    distances: int | None = None
    left_out: tuple[LeftOut, ...] = ()
    before: str = ""
    leans_on: str | None
    threshold: float
    forecast: Forecast
    sizes: tuple[Forecast, ...]
    unproven: bool
    diagnosis: Diagnosis | None = None
    loosened: bool = False
    proven_people: int = 0
    validation: tuple[Comparison, ...] = ()
    advice: tuple[str, ...] = ()

    def __str__(self) -> str:
        amount = size_of_input(self.people, self.photos, self.distances)
        lines = [f"{self.source}: {amount}; model {self.model}, {self.metric} distance"]
        if self.diagnosis:
            lines.append(f"Diagnosis: {self.diagnosis}")
        if self.validation:
            rows: list[tuple[str, ...]] = [_HEADERS]
            for each in self.validation:
                rows.append((f"{each.before.people:,}", "before", *_cells(each.before)))
                rows.append(("", "after", *_cells(each.after)))
            lines.append(f"On people left out of the fit, before ({self.before}) and after:")
            lines += _aligned(rows)
        if self.sizes:
            lines.append("As the gallery grows:")
            lines += _aligned([_SIZE_HEADERS, *map(_size_cells, self.sizes)])
        return "\n".join([*lines, str(self.forecast)])


def _aligned(rows: list[tuple[str, ...]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _size_cells(size: Forecast) -> tuple[str, ...]:
    support = "" if size.supported else "beyond the data"
    return f"{size.people:,}", f"{size.threshold:.3g}", size.misses, support


def _cells(row: Identification) -> Iterator[str]:
    yield f"{row.threshold:.3g}"
    yield str(row.strangers_named)
    yield str(row.missed or "–")
    yield "–" if row.green is None else share(row.green)
    yield share(row.calibration_error.value) if row.calibration_error else "–"
