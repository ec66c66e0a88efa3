"""From pixels to faces."""

from facegauge.vision.face import Box, DetectedFace, Face, dominant
from facegauge.vision.finder import FaceFinder
from facegauge.vision.photo import Photo, PhotoSource
from facegauge.vision.quality import Quality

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
