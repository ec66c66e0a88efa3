"""A recogniser: the network that turns a framed face into an embedding."""

from dataclasses import dataclass

from facegauge.vision.face import FRAME_SIDE
from facegauge.vision.geometry import Similarity, Square
from facegauge.vision.runtime import Input
from facegauge.vision.weights import SFACE, Weights


@dataclass(frozen=True, slots=True, kw_only=True)
class Recogniser:
    """Which weights to run, and what they expect to see."""

    name: str  # galleries and profiles are bound to it
    weights: Weights
    expects: Input
    view: float = 1.0  # how much of the head it sees: 1 is the standard frame, more is wider

    @property
    def side(self) -> int:
        return self.expects.size or FRAME_SIDE

    @property
    def from_frame(self) -> Similarity:
        """From the standard frame to this network's input."""
        return view_of_frame(self.view, self.side)


def view_of_frame(view: float, side: int) -> Similarity:
    """From the standard frame to a patch of `side` pixels that shows `view` times as much."""
    return Square(complex(FRAME_SIDE, FRAME_SIDE) / 2, FRAME_SIDE * view, 0.0).to_patch(side)


DEFAULT_RECOGNISER = Recogniser(name="sface", weights=SFACE, expects=Input(size=FRAME_SIDE))
