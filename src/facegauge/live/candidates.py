"""Where faces may be in a frame, and whether they look as they just did. No recognition."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facegauge.arrays import Floats, Ints, Pixels
from facegauge.vision import Box, DetectedFace, FaceFinder, Photo
from facegauge.vision.detector import Detection
from facegauge.vision.geometry import Similarity

_THUMBNAIL, _SLACK = 32, 3  # pixels; the slack absorbs the detector's jitter
_ALIKE = 0.85  # correlation; different people in one pose and light stay below it
_UNCHANGED = 0.9
_SURE = 0.85  # a detection under this score starts no track until a full search confirms it
_GLANCE = 0.095  # seconds between scans for newcomers
_LIKELY = 0.65  # from this score, that search comes soon
_SEARCH_SOON, _SEARCH_LATER = 0.25, 1.0  # seconds between full searches
_SMALL = 0.07  # of the frame's long side
_SCENE_SIDE, _SCENE_NOISE, _DARK = 80, 8, 20  # pixels, and grey levels


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """What may be a face, in one frame."""

    detection: Detection
    box: Box
    thumbnail: Floats  # its fine structure, whatever the light
    outline: DetectedFace | None = None  # if a full search has confirmed it

    @classmethod
    def of(
        cls, photo: Photo, detection: Detection, outline: DetectedFace | None = None
    ) -> "Candidate":
        return cls(detection, detection.box(photo.size), _thumbnail_of(photo, detection), outline)

    @property
    def is_sure(self) -> bool:
        return self.outline is not None or self.detection.score >= _SURE

    def looks_like(self, other: "Candidate") -> bool:
        """Whether the two are so alike that they cannot be different people."""
        return (
            self.thumbnail is other.thumbnail
            or _match(self.thumbnail, other.thumbnail)[0] >= _ALIKE
        )

    def is_still_in(self, photo: Photo) -> bool:
        """Whether a later frame has this face in this place, wherever the detector puts its box."""
        return _match(_thumbnail_of(photo, self.detection), self.thumbnail)[0] >= _ALIKE

    def carried_to(self, photo: Photo) -> "Candidate | None":
        """The same face in a later frame, found without a network; None unless it is unchanged."""
        likeness, shift = _match(_thumbnail_of(photo, self.detection), self.thumbnail)
        if likeness < _UNCHANGED:
            return None
        moved = self.detection.moved(Similarity(1, shift / _to_thumbnail(self.detection).turn))
        return Candidate(moved, moved.box(photo.size), self.thumbnail)

    def offset(self, other: "Candidate") -> float:
        """How far apart they are in place and size; under 1, one may have moved to the other."""
        here, there = self.detection, other.detection
        moved = abs(here.centre - there.centre) / max(here.side, there.side)
        return max(moved / 0.6, abs(math.log2(here.side / there.side)))

    def may_hide(self, other: "Candidate") -> bool:
        """Whether the other is within reach of this one's head and shoulders."""
        return abs(self.detection.centre - other.detection.centre) < 1.3 * self.detection.side

    def covers(self, other: "Candidate") -> bool:
        """Whether it hides more than a sliver of the other's box."""
        a, b = self.box, other.box
        across, down = min(a.x1, b.x1) - max(a.x0, b.x0), min(a.y1, b.y1) - max(a.y0, b.y0)
        return across > 0 and across * down > 0.1 * b.area


class FrameDetector:
    """Carries faces along by their pixels, scans ten times a second, and seldom searches fully."""

    def __init__(self) -> None:
        self._glanced = self._searched = -math.inf
        self._scene: Ints = np.empty(0, np.int16)  # as it was at that search

    def candidates(
        self, finder: FaceFinder, photo: Photo, time: float, expected: Sequence[Candidate]
    ) -> list[Candidate]:
        """The faces in a frame, given where they last were."""
        if is_dark(photo):
            return []
        if time - self._glanced < _GLANCE:
            carried = [each for last in expected if (each := last.carried_to(photo))]
            if len(carried) == len(expected):
                return carried
        self._glanced = time
        found = [Candidate.of(photo, detection) for detection in finder.glance(photo)]
        for last in expected:
            if any(each.offset(last) < 1 for each in found):
                continue
            near = finder.glance_near(photo, last.detection)
            if near and not any(each.box.holds(near.centre) for each in found):
                found.append(Candidate.of(photo, near))
        # Beside faces that are clear and large, a full search would stop at the same scan.
        small = _SMALL * max(photo.size)
        if expected and found and all(e.is_sure and e.detection.side > small for e in found):
            return found
        new = (each for each in found if all(each.offset(last) >= 1 for last in expected))
        likely = any(_LIKELY <= each.detection.score < _SURE for each in new)
        wait = _SEARCH_SOON if likely or not any(e.is_sure for e in found) else _SEARCH_LATER
        if time - self._searched < wait or not self._has_changed(photo):
            return found
        self._searched = time
        for outline in finder.locate(photo):
            twins = [each for each in found if each.box.holds(outline.box.centre)]
            found = [each for each in found if each not in twins]
            scanned = (each.detection for each in twins if each.is_sure)
            found.append(Candidate.of(photo, next(scanned, _detection_of(outline)), outline))
        return found

    def _has_changed(self, photo: Photo) -> bool:
        before, scene = self._scene, _scene_of(photo).astype(np.int16)
        if before.shape == scene.shape and np.abs(scene - before).max() < _SCENE_NOISE:
            return False
        self._scene = scene
        return True


def is_dark(photo: Photo) -> bool:
    """Whether nothing at all is lit, as in a camera's first frames."""
    return bool(_scene_of(photo).max() < _DARK)


def _scene_of(photo: Photo) -> Pixels:
    return photo.reduced(2 ** max(0, round(math.log2(max(photo.size) / _SCENE_SIDE))))


def _to_thumbnail(detection: Detection) -> Similarity:
    return detection.square(0.9).to_patch(_THUMBNAIL)


def _thumbnail_of(photo: Photo, detection: Detection) -> Floats:
    patch = photo.warp(_to_thumbnail(detection), _THUMBNAIL)
    grey = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return np.asarray(grey - cv2.GaussianBlur(grey, (0, 0), 3), np.float32)


def _match(thumbnail: Floats, earlier: Floats) -> tuple[float, complex]:
    """Their best correlation, and the shift at which it is reached."""
    inner = earlier[_SLACK:-_SLACK, _SLACK:-_SLACK]
    _, best, _, place = cv2.minMaxLoc(cv2.matchTemplate(thumbnail, inner, cv2.TM_CCOEFF_NORMED))
    return best, complex(*place) - complex(_SLACK, _SLACK)


def _detection_of(outline: DetectedFace) -> Detection:
    x0, y0, x1, y1 = outline.box
    return Detection(outline.score, outline.box.centre, x1 - x0, y1 - y0, outline.marks)
