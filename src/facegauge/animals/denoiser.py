"""From one photo to the proportions that the person usually shows.

The mesh is first turned frontal in 3-D. A linear map, fitted on people with several photos, then
takes out what is left of pose, expression and the mesh's own jitter.
"""

from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from facegauge.animals.proportions import IN_MESH
from facegauge.animals.stored import CastError, Six, Stored
from facegauge.arrays import Floats, unit
from facegauge.models.registry import KNOWN
from facegauge.models.spec import ModelSpec
from facegauge.vision import Face

# Mesh points that mirror each other, the picture's left first, and points on the midline.
# fmt: off
_LEFT, _RIGHT = np.array([
    (33, 263), (133, 362), (159, 386), (145, 374), (160, 387), (158, 385), (144, 373), (153, 380),
    (70, 300), (105, 334), (107, 336), (46, 276), (55, 285),  # brows
    (61, 291), (78, 308), (40, 270), (37, 267), (91, 321), (84, 314),  # lips
    (98, 327), (129, 358), (48, 278), (45, 275), (196, 419), (122, 351),  # nose
    (234, 454), (127, 356), (93, 323), (58, 288), (172, 397), (150, 379), (148, 377),  # outline
    (54, 284), (67, 297), (50, 280), (116, 345), (205, 425), (216, 436), (230, 450), (202, 422),
]).T
# fmt: on
_MIDLINE = [10, 151, 9, 168, 6, 195, 4, 1, 2, 164, 0, 13, 14, 17, 200, 152]
_FOREHEAD, _CHIN = [10, 151], [200, 152]
SHAPE_FEATURES = 3 * len(_LEFT) + 2 * len(_MIDLINE)
POSE_FEATURES = 3


def turn_frontal(mesh: Floats) -> tuple[Floats, Floats]:
    """The mesh (468, 3) facing the camera, in eye spans, and the rotation that took it there."""
    across = unit((mesh[_RIGHT] - mesh[_LEFT]).sum(axis=0, dtype=float))
    down = (mesh[_CHIN] - mesh[_FOREHEAD]).sum(axis=0)
    down = unit(down - (down @ across) * across)
    rotation = np.array([across, down, np.cross(across, down)]).T
    frontal = (mesh - mesh[IN_MESH[:4]].mean(axis=0)) @ rotation
    return frontal / (frontal[IN_MESH[3], 0] - frontal[IN_MESH[0], 0]), rotation


def features(face: Face) -> Floats:
    """The frontal shape with its two sides averaged, then the pose, then the embedding."""
    frontal, rotation = turn_frontal(face.mesh)
    sides = (frontal[_LEFT] * (-1, 1, 1) + frontal[_RIGHT]) / 2
    yaw, pitch = rotation[2, :2]
    pose = [yaw**2, pitch, pitch**2]
    return np.concatenate([sides.ravel(), frontal[_MIDLINE, 1:].ravel(), pose, face.embedding])


class Denoiser(Stored):
    """The fitted map from `features` to the six proportions."""

    recogniser: str  # whose embeddings it was fitted on
    intercept: Six
    slopes: tuple[Six, ...] = Field(repr=False)

    @model_validator(mode="after")
    def _covers_the_features(self) -> Self:
        if len(self.slopes) <= SHAPE_FEATURES + POSE_FEATURES:
            raise ValueError("too few slopes")
        return self

    @property
    def spec(self) -> ModelSpec:
        """The model that must describe the faces."""
        if (known := KNOWN.get(self.recogniser)) and known.weights:
            return known
        raise CastError(f"this cast needs the model {self.recogniser!r}, which is not built in")

    @cached_property
    def _slopes(self) -> Floats:
        return np.array(self.slopes)

    def __call__(self, face: Face) -> Floats:
        given = features(face)
        if len(given) != len(self.slopes):
            raise CastError(
                f"this cast needs faces described by {self.recogniser}, got an embedding of "
                f"{len(face.embedding)} values; find them with that model"
            )
        proportions: Floats = given @ self._slopes + self.intercept
        return proportions
