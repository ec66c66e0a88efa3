"""From pixels to faces."""

from facegauge.vision.crop import Quality
from facegauge.vision.face import Box, DetectedFace, Face, dominant
from facegauge.vision.finder import FaceFinder
from facegauge.vision.photo import Photo, PhotoSource

__all__ = [
    "Box",
    "DetectedFace",
    "Face",
    "FaceFinder",
    "Photo",
    "PhotoSource",
    "Quality",
    "dominant",
]
