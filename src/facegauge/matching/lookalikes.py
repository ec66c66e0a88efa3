"""Faces that the user has said are not a certain person's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from facegauge.arrays import Floats, Ints
from facegauge.matching.index import TemplateIndex, template_of
from facegauge.matching.match import Probe


@dataclass(frozen=True, eq=False)
class LookalikeIndex:
    """One template for each look-alike. It can only take names away, never give one."""

    rows: Ints  # of the person whom each resembles, in the gallery's index
    templates: Floats

    @classmethod
    def of(cls, index: TemplateIndex, faces: Sequence[tuple[int, Sequence[Probe]]]) -> Self | None:
        """From each look-alike's person's id and its photos; None if there are none."""
        if not faces:
            return None
        templates = [template_of(index.space, photos) for _, photos in faces]
        return cls(np.searchsorted(index.ids, [person for person, _ in faces]), np.array(templates))

    def excluded(self, to_lookalikes: Floats, to_people: Floats) -> Ints:
        """The rows of the people who lie further from a face than one of their look-alikes."""
        return self.rows[to_lookalikes < to_people[self.rows]]
