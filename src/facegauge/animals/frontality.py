"""The gate: proportions are measured only on a face that looks at the camera."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from facegauge.errors import PhotoError
from facegauge.vision import DetectedFace

GATE = 0.5
_NOSE_TIP, _FACE_EDGES, _OUTER_EYE_CORNERS = 1, [234, 454], [33, 263]


@dataclass(frozen=True, slots=True)
class Frontality:
    """How squarely a face looks at the camera.

    Attributes:
        score: 1 when it faces the camera, 0 in a side view. A match needs 0.5.
        turn: The side to which the person should turn, as their own left or right, if the photo is
            not mirrored.
    """

    score: float
    turn: Literal["left", "right"]

    @classmethod
    def of(cls, face: DetectedFace) -> Self:
        """Nose tip to the nearer edge of the face, over nose tip to the farther."""
        points = face.mesh[:, :2]
        across = np.diff(points[_OUTER_EYE_CORNERS], axis=0)[0]
        left, right = ((points[_FACE_EDGES] - points[_NOSE_TIP]) @ across * (-1, 1)).tolist()
        score = max(0.0, min(left, right)) / max(left, right, 1e-9)
        return cls(score if face.mesh_fits else 0.0, "left" if left < right else "right")

    @property
    def passes(self) -> bool:
        return self.score >= GATE

    def __str__(self) -> str:
        shown = f"frontality {int(self.score * 100) / 100:.2f}"  # never rounded up to the gate
        if self.passes:
            return f"facing the camera ({shown})"
        towards = "right" if self.turn == "left" else "left"
        return (
            f"the face is turned away or covered ({shown}, needs {GATE:.2f}); "
            f"turn to your {self.turn}, towards the picture's {towards}"
        )


class TurnedFaceError(PhotoError):
    """A face is turned too far to be measured. Its `frontality` says how far."""

    def __init__(self, frontality: Frontality) -> None:
        super().__init__(frontality)
        self.frontality = frontality
