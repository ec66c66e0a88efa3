"""From pixels to faces."""

from facegauge.vision.crop import Quality
from facegauge.vision.face import Box, Face, Outline, dominant
from facegauge.vision.finder import FaceFinder
from facegauge.vision.photo import Photo, PhotoSource

__all__ = ["Box", "Face", "FaceFinder", "Outline", "Photo", "PhotoSource", "Quality", "dominant"]
