"""Frames a face as a recogniser is used to seeing it."""

import cv2
import numpy as np

from facegauge.arrays import Pixels
from facegauge.models.spec import ModelSpec
from facegauge.vision.face import FRAME_SIDE
from facegauge.vision.geometry import Similarity, Square
from facegauge.vision.photo import Photo


def aligned_face(spec: ModelSpec, photo: Photo, to_frame: Similarity) -> Pixels:
    """The network's input, for the face that `to_frame` brings into the standard frame."""
    side = spec.expects.size
    margin = round(side * (spec.stretch - 1) / 2)
    whole = side + 2 * margin
    square = photo.warp(to_frame.then(view_of_frame(spec.view, whole)), whole)
    if not margin:
        return square
    return np.asarray(cv2.resize(square[:, margin:-margin], (side, side)), np.uint8)


def view_of_frame(view: float, side: int) -> Similarity:
    """From the standard frame to a patch of `side` pixels that shows `view` times as much."""
    return Square(complex(FRAME_SIDE, FRAME_SIDE) / 2, FRAME_SIDE * view, 0.0).to_patch(side)
