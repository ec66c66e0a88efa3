"""Several small patches of a photo side by side, so that one run of the detector sees them all."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from facegauge.vision.detector import Detection, Hint
from facegauge.vision.geometry import Similarity, Square
from facegauge.vision.photo import Photo

Seen = TypeVar("Seen", Detection, Hint)


class Sheet:
    """Holds up to `across` × `across` squares of a photo, each scaled to `side` pixels."""

    def __init__(self, photo: Photo, squares: Sequence[Square], across: int, side: int) -> None:
        self._squares, self._across, self._side = squares, across, side
        rows = 1 if len(squares) <= across else across  # few shapes, as each costs a compilation
        cells = np.zeros((rows, side, across, side, 3), np.uint8)
        for number, square in enumerate(squares):
            cells[number // across, :, number % across] = photo.warp(square.to_patch(side), side)
        self.pixels = cells.reshape(rows * side, across * side, 3)

    def centred(self, seen: Iterable[Seen]) -> Iterator[tuple[int, Seen]]:
        """The square's number and the photo's coordinates for all that lies near a middle."""
        for each in seen:
            column, row = each.centre.real // self._side, each.centre.imag // self._side
            if 0 <= (number := int(row * self._across + column)) < len(self._squares):
                square = self._squares[number]
                to_patch = Similarity(1, -complex(column, row) * self._side)
                in_photo = each.moved(to_patch.then(square.to_patch(self._side).inverse()))
                if abs(in_photo.centre - square.centre) < 0.4 * square.side:
                    yield number, in_photo
