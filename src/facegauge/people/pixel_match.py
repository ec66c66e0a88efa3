"""Whether two stored crops come from the same picture."""

import cv2
import numpy as np

from facegauge.arrays import Floats
from facegauge.vision.crop import frame_of_crop

_TOP, _LEFT, _HEIGHT, _WIDTH = 34, 30, 66, 52  # in the frame; a cropped copy still holds this
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-4)


def detail(crop: bytes) -> Floats:
    """A face without its grain and shading, as three layers: plain, softened and re-toned.

    A resized or brightened copy is a mix of its original's layers; another shot is not.
    """
    grey = cv2.cvtColor(frame_of_crop(crop), cv2.COLOR_RGB2GRAY).astype(np.float32)
    layers = np.dstack([grey, cv2.GaussianBlur(grey, (0, 0), 1), grey * grey / 255])
    return np.asarray(cv2.GaussianBlur(layers, (0, 0), 1) - cv2.GaussianBlur(layers, (0, 0), 3))


def correlation(first: Floats, second: Floats) -> float:
    """The correlation of two faces' `detail`, once laid over each other; 1 for the same picture."""
    window = first[_TOP : _TOP + _HEIGHT, _LEFT : _LEFT + _WIDTH]
    best = 0.0
    for other in (second, np.ascontiguousarray(second[:, ::-1])):  # phones mirror selfies
        if (laid := _laid_over(window, other)) is not None:
            best = max(best, _explained(window, laid), _explained(laid, window))
    return best


def _laid_over(window: Floats, other: Floats) -> Floats | None:
    start = np.array([[1, 0, _LEFT], [0, 1, _TOP]], np.float32)
    plain = (np.ascontiguousarray(each[..., 0]) for each in (window, other))
    try:
        _, move = cv2.findTransformECC(next(plain), next(plain), start, cv2.MOTION_AFFINE, _STOP)
    except cv2.error:  # how OpenCV says that they have too little in common
        return None
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(other, move, (_WIDTH, _HEIGHT), flags=flags), np.float32)


def _explained(original: Floats, copy: Floats) -> float:
    layers, target = original.reshape(-1, 3), copy[..., 0].ravel()
    fitted = layers @ np.linalg.lstsq(layers, target, rcond=None)[0]
    return float(np.linalg.norm(fitted)) / max(float(np.linalg.norm(target)), 1e-6)
