"""What `evaluate` returns."""

from dataclasses import dataclass, field

from facegauge.arrays import Metric
from facegauge.evaluation.identification import Identification
from facegauge.evaluation.intervals import share
from facegauge.evaluation.labelled import LeftOut, size_of_input
from facegauge.evaluation.plots import Plots
from facegauge.evaluation.roc import FoldAccuracy
from facegauge.evaluation.verification import CalibrationMetrics, Errors, Separation
from facegauge.matching.gauge import Band
from facegauge.matching.matcher import STRANGER_RATE


@dataclass(frozen=True, slots=True)
class HardPair:
    """Two photos of one person that lie far apart, or of two people that lie close.

    Attributes:
        people: The person in each photo.
        photos: Each photo's file, or else its place in the input.
        distance: The distance between them.
        band: The gauge's colour; None without a profile.
    """

    people: tuple[str, str]
    photos: tuple[str, str]
    distance: float
    band: Band | None
    crops: tuple[bytes | None, bytes | None] = field(repr=False)  # JPEG


@dataclass(frozen=True, slots=True)
class Group:
    """The errors among the pairs within one group of people.

    Attributes:
        name: The group's name.
        people: How many people it has.
        errors: Its error rates.
    """

    name: str
    people: int
    errors: Errors


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """The error rates of a model and its profile on labelled faces. `evaluation_report` draws them.

    Attributes:
        source: What was measured, such as a folder's name.
        model: The model's name.
        metric: How the embeddings were compared.
        people, photos: How many were used.
        left_out: The photos that gave no face.
        advice: What to know or do about the results, in words.
        profile: The profile's name; None if the model has none.
        stranger_rate: The stranger rate that was asked for.
        own_pairs, stranger_pairs: How many pairs show one person, and how many show two.
        separation: How well the distances tell people apart.
        errors: The error rates of `verify`. Without a profile, they are at the equal-error
            threshold.
        ten_fold: The accuracy on a list of pairs; None if there was no list.
        identification: The error rates for several sizes of gallery.
        probability: How well the probability is calibrated; None if the profile gives none.
        gauge: The same for the gauge; None without a profile.
        usual_formula: The same for `1 - distance / 0.6`, for comparison.
        groups: The error rates within each group.
        hardest_own: The pairs of one person that lie furthest apart.
        hardest_strangers: The pairs of two people that lie closest.
    """

    source: str = ""
    model: str
    metric: Metric
    profile: str | None
    stranger_rate: float = STRANGER_RATE
    people: int | None = None
    photos: int | None = None
    own_pairs: int
    stranger_pairs: int
    left_out: tuple[LeftOut, ...] = ()
    separation: Separation
    errors: Errors
    ten_fold: FoldAccuracy | None = None
    identification: tuple[Identification, ...] = ()
    probability: CalibrationMetrics | None
    gauge: CalibrationMetrics | None
    usual_formula: CalibrationMetrics
    groups: tuple[Group, ...] = ()
    hardest_own: tuple[HardPair, ...]
    hardest_strangers: tuple[HardPair, ...]
    advice: tuple[str, ...] = ()
    plots: Plots = field(repr=False)

    @property
    def size(self) -> str:
        """How much was measured, in words."""
        return size_of_input(self.people, self.photos, self.own_pairs + self.stranger_pairs)

    @property
    def most_strangers_named(self) -> Identification | None:
        """The gallery size that did worst by strangers; in a tie, the largest."""
        rows = reversed(self.identification)
        return max(rows, key=lambda row: row.strangers_named.value, default=None)

    @property
    def most_missed(self) -> Identification | None:
        """The gallery size that missed most, among those with the most photos each."""
        rows = [row for row in reversed(self.identification) if row.missed]
        return max(rows, key=lambda r: (r.photos, r.missed and r.missed.value), default=None)

    @property
    def most_enrolled_called_stranger(self) -> float | None:
        """The largest share of enrolled people's faces with the verdict `stranger`, at any size."""
        shares = (row.enrolled_called_stranger for row in self.identification)
        return max((each for each in shares if each is not None), default=None)

    def __str__(self) -> str:
        figures: dict[str, object] = {
            "Ten-fold accuracy": self.ten_fold,
            "Equal error rate": self.separation.equal_error,
        }
        if self.profile:
            figures["Pairs of one person missed"] = self.errors.missed
            figures["Pairs of strangers matched"] = self.errors.false_matches
        for point in self.separation.operating_points[-3:]:
            label = f"Missed at {share(point.false_matches)} false matches"
            figures[label] = f"{point.missed}, at distance {point.threshold:.3g}"
        if row := self.most_strangers_named:
            figures["Strangers named, at worst"] = f"{row.strangers_named}, {row.people:,} enrolled"
        if row := self.most_missed:
            label = f"Missed, enrolled from {row.photos} photo{'s' * (row.photos > 1)}"
            figures[label] = f"{row.missed}, {row.people:,} enrolled"
        if (wronged := self.most_enrolled_called_stranger) is not None:
            figures["Enrolled called stranger, at worst"] = share(wronged)
        if self.identification:
            caught = min(each.strangers_called_stranger for each in self.identification)
            figures["Strangers called stranger, at worst"] = share(caught)
        if self.probability and (cllr := self.probability.cllr):
            figures["Calibration error"] = self.probability.calibration_error
            figures["Cllr"] = f"{cllr.value:.3f} ({cllr.low:.3f} to {cllr.high:.3f})"
        for group in self.groups:
            missed, false = group.errors.missed, group.errors.false_matches
            figures[f"Group {group.name}"] = f"missed {missed or '–'}, false matches {false or '–'}"
        width = max(map(len, figures))
        head = (
            f"{self.source}: {self.size}; model {self.model}, "
            f"{self.metric} distance, profile {self.profile or 'none'}"
        )
        return "\n".join([head, *(f"  {k:<{width}}  {v}" for k, v in figures.items() if v)])
