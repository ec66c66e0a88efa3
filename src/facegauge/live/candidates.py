"""Finds where faces may be in each frame, with as little work as possible. No recognition."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facegauge.arrays import Floats, Ints, Pixels
from facegauge.live.settings import TrackerSettings
from facegauge.vision import Box, DetectedFace, FaceFinder, Photo
from facegauge.vision.detector import Detection
from facegauge.vision.geometry import Similarity

_PATCH_SIDE = 32  # pixels
_PATCH_SLACK = 3  # pixels by which a patch may shift; absorbs the detector's jitter
_SCENE_SIDE = 80  # pixels to which a frame is reduced, to look for light and motion
_DARK = 20  # grey level


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """What may be a face, in one frame."""

    detection: Detection
    box: Box
    patch: Floats  # a small grey picture of it, with the lighting filtered out
    face: DetectedFace | None = None  # set if a full search has confirmed it

    @classmethod
    def of(
        cls, photo: Photo, detection: Detection, face: DetectedFace | None = None
    ) -> "Candidate":
        return cls(detection, detection.box(photo.size), _patch_of(photo, detection), face)

    def is_sure(self, settings: TrackerSettings) -> bool:
        """Whether it is clear enough to start a track."""
        return self.face is not None or self.detection.score >= settings.sure_score

    def correlation(self, earlier: "Candidate") -> float:
        """How alike the two patches are, up to 1."""
        return 1.0 if self.patch is earlier.patch else _correlate(self.patch, earlier.patch)[0]

    def correlation_in(self, photo: Photo) -> float:
        """How alike the same place is in a later frame, wherever the detector puts its box."""
        return _correlate(_patch_of(photo, self.detection), self.patch)[0]

    def followed_to(self, photo: Photo, min_correlation: float) -> "Candidate | None":
        """The same face in a later frame, found by its patch; None if it has changed."""
        correlation, shift = _correlate(_patch_of(photo, self.detection), self.patch)
        if correlation < min_correlation:
            return None
        moved = self.detection.moved(Similarity(1, shift / _to_patch(self.detection).turn))
        return Candidate(moved, moved.box(photo.size), self.patch)

    def offset(self, other: "Candidate") -> float:
        """How far apart they are in place and size; under 1, one may have moved to the other."""
        here, there = self.detection, other.detection
        moved = abs(here.centre - there.centre) / max(here.side, there.side)
        return max(moved / 0.6, abs(math.log2(here.side / there.side)))

    def may_hide(self, other: "Candidate") -> bool:
        """Whether the other is within reach of this one's head and shoulders."""
        return abs(self.detection.centre - other.detection.centre) < 1.3 * self.detection.side

    def overlaps(self, other: "Candidate") -> bool:
        """Whether it covers more than a tenth of the other's box."""
        a, b = self.box, other.box
        across, down = min(a.x1, b.x1) - max(a.x0, b.x0), min(a.y1, b.y1) - max(a.y0, b.y0)
        return across > 0 and across * down > 0.1 * b.area


class FrameDetector:
    """Finds each frame's faces in the cheapest of three ways that will do.

    Most frames only follow the known faces by their patches. A quick scan for new faces runs ten
    times a second. A full search, for small and rotated faces, runs more seldom.
    """

    def __init__(self, settings: TrackerSettings) -> None:
        self._settings = settings
        self._last_scan = self._last_search = -math.inf
        self._searched_scene: Ints = np.empty(0, np.int16)

    def candidates(
        self, finder: FaceFinder, photo: Photo, time: float, expected: Sequence[Candidate]
    ) -> list[Candidate]:
        """The faces in a frame, given where they last were."""
        if is_dark(photo):
            return []
        settings = self._settings
        if time - self._last_scan < settings.scan_interval:
            followed = [last.followed_to(photo, settings.unchanged_patch) for last in expected]
            if None not in followed:
                return [each for each in followed if each]
        self._last_scan = time
        found = self._scan(finder, photo, expected)
        interval = self._search_interval(photo, found, expected)
        due = interval is not None and time - self._last_search >= interval
        if not (due and self._has_changed(photo)):
            return found
        self._last_search = time
        return self._search(finder, photo, found)

    def _scan(
        self, finder: FaceFinder, photo: Photo, expected: Sequence[Candidate]
    ) -> list[Candidate]:
        """Scans the whole frame, and then more closely where an expected face is missing."""
        found = [Candidate.of(photo, detection) for detection in finder.glance(photo)]
        for last in expected:
            if any(each.offset(last) < 1 for each in found):
                continue
            near = finder.glance_near(photo, last.detection)
            if near and not any(each.box.holds(near.centre) for each in found):
                found.append(Candidate.of(photo, near))
        return found

    def _search_interval(
        self, photo: Photo, found: list[Candidate], expected: Sequence[Candidate]
    ) -> float | None:
        """The time between full searches in a scene like this; None if it needs none."""
        settings = self._settings
        sure = [each for each in found if each.is_sure(settings)]
        large = [e for e in sure if e.detection.side > settings.large_face * max(photo.size)]
        if expected and found and len(large) == len(found):
            return None
        new = (each for each in found if all(each.offset(last) >= 1 for last in expected))
        likely = any(settings.likely_score <= e.detection.score < settings.sure_score for e in new)
        return settings.eager_search_interval if likely or not sure else settings.search_interval

    def _search(self, finder: FaceFinder, photo: Photo, found: list[Candidate]) -> list[Candidate]:
        """Adds what a full search finds. A face that both found keeps the scan's steadier box."""
        for face in finder.locate(photo):
            same = [each for each in found if each.box.holds(face.box.centre)]
            found = [each for each in found if each not in same]
            scanned = (each.detection for each in same if each.is_sure(self._settings))
            found.append(Candidate.of(photo, next(scanned, _detection_of(face)), face))
        return found

    def _has_changed(self, photo: Photo) -> bool:
        """Whether anything has moved since the last full search."""
        before, scene = self._searched_scene, _scene_of(photo).astype(np.int16)
        if (
            before.shape == scene.shape
            and np.abs(scene - before).max() < self._settings.motion_level
        ):
            return False
        self._searched_scene = scene
        return True


def is_dark(photo: Photo) -> bool:
    """Whether nothing at all is lit, as in a camera's first frames."""
    return bool(_scene_of(photo).max() < _DARK)


def _scene_of(photo: Photo) -> Pixels:
    return photo.reduced(2 ** max(0, round(math.log2(max(photo.size) / _SCENE_SIDE))))


def _to_patch(detection: Detection) -> Similarity:
    return detection.square(0.9).to_patch(_PATCH_SIDE)


def _patch_of(photo: Photo, detection: Detection) -> Floats:
    patch = photo.warp(_to_patch(detection), _PATCH_SIDE)
    grey = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return np.asarray(grey - cv2.GaussianBlur(grey, (0, 0), 3), np.float32)


def _correlate(patch: Floats, earlier: Floats) -> tuple[float, complex]:
    """Their best correlation, and the shift at which it is reached."""
    inner = earlier[_PATCH_SLACK:-_PATCH_SLACK, _PATCH_SLACK:-_PATCH_SLACK]
    _, best, _, place = cv2.minMaxLoc(cv2.matchTemplate(patch, inner, cv2.TM_CCOEFF_NORMED))
    return best, complex(*place) - complex(_PATCH_SLACK, _PATCH_SLACK)


def _detection_of(face: DetectedFace) -> Detection:
    x0, y0, x1, y1 = face.box
    return Detection(face.score, face.box.centre, x1 - x0, y1 - y0, face.marks)
