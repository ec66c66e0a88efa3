"""Finds where faces may be in each frame, with as little work as possible. No recognition."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facegauge.live.candidates import Candidate
from facegauge.live.motion import Scene
from facegauge.live.settings import TrackerSettings
from facegauge.vision import Box, DetectedFace, FaceFinder, Photo
from facegauge.vision.detector import Detection

_WINDOW_SIDES = (256, 512)  # pixels; few, since each size needs a compiled detector
_DIM_GAIN, _DIM_BLUR = 2.5, 1.0  # a factor, and pixels
_WINDOW_MARGIN = 64  # pixels around a change, since only part of a face may have moved


class FrameDetector:
    """Finds each frame's faces in the cheapest of three ways that will do.

    Most frames only follow the known faces by their patches. A quick scan for new faces runs five
    or ten times a second. A full search, for small and rotated faces, runs more seldom.
    """

    def __init__(self, settings: TrackerSettings) -> None:
        self._settings = settings
        self._last_check = self._last_scan = self._last_search = -math.inf
        self._scanned: Scene | None = None
        self._searched: Scene | None = None
        self._empty_searches = 0  # in a row
        self._search_waits = False  # something moved too soon after the last search

    def is_idle(self, photo: Photo, time: float) -> bool:
        """Whether a frame can be skipped, given that no face is in view."""
        settings = self._settings
        if time - max(self._last_check, self._last_scan) < settings.scan_interval:
            return True
        if self._search_waits or time - self._last_scan >= settings.idle_scan_interval:
            return False
        self._last_check = time
        return self._change(Scene.of(photo), self._scanned) is None

    def candidates(
        self, finder: FaceFinder, photo: Photo, time: float, expected: Sequence[Candidate]
    ) -> tuple[list[Candidate], Photo]:
        """The faces in a frame's zone, given where they last were, and the picture that shows them.

        That is the frame itself or, in a dim scene, a brighter and smoother copy. The copy is only
        for finding faces: the stranger rate was measured on pictures as cameras give them.
        """
        left, top, right, bottom = self._settings.zone
        width, height = photo.size
        zone = Box(*map(round, (left * width, top * height, right * width, bottom * height)))
        is_dim = (self._scanned if expected and self._scanned else Scene.of(photo)).is_dim
        view = _brightened(photo) if is_dim else photo
        found = self._find(finder, photo, view, time, expected)
        return [each for each in found if zone.holds(each.box.centre)], view

    def _find(
        self,
        finder: FaceFinder,
        photo: Photo,
        view: Photo,
        time: float,
        expected: Sequence[Candidate],
    ) -> list[Candidate]:
        settings = self._settings
        if time - self._last_scan < (
            settings.busy_scan_interval if expected else settings.scan_interval
        ):
            followed = [last.followed_to(view, settings.unchanged_patch) for last in expected]
            if None not in followed:
                return [each for each in followed if each]
        scene = Scene.of(photo)
        self._scanned, self._search_waits = scene, False
        if scene.is_dark:
            return []
        self._last_scan = time
        found = self._scan(finder, view, expected)
        interval = self._search_interval(photo, found, expected)
        if interval is None or not (change := self._change(scene, self._searched)):
            return found
        if time - self._last_search < interval:
            self._search_waits = True
            return found
        self._last_search, self._searched = time, scene
        return self._search(finder, view, change, found)

    def _change(self, scene: Scene, earlier: Scene | None) -> Box | None:
        return scene.change_since(earlier, self._settings.motion_level, self._settings.zone)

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
        if found and len(large) == len(found):
            return None
        new = (each for each in found if all(each.offset(last) >= 1 for last in expected))
        likely = any(settings.likely_score <= e.detection.score < settings.sure_score for e in new)
        hopeful = not sure and self._empty_searches < settings.eager_searches
        return settings.eager_search_interval if likely or hopeful else settings.search_interval

    def _search(
        self, finder: FaceFinder, photo: Photo, change: Box, found: list[Candidate]
    ) -> list[Candidate]:
        """Adds what a full search finds. A face that both found keeps the scan's steadier box."""
        faces = _locate_near(finder, photo, change)
        self._empty_searches = 0 if faces else self._empty_searches + 1
        for face in faces:
            same = [each for each in found if each.box.holds(face.box.centre)]
            found = [each for each in found if each not in same]
            scanned = (each.detection for each in same if each.is_sure(self._settings))
            found.append(Candidate.of(photo, next(scanned, _detection_of(face)), face))
        return found


def _brightened(photo: Photo) -> Photo:
    pixels = cv2.GaussianBlur(cv2.convertScaleAbs(photo.pixels, alpha=_DIM_GAIN), (5, 5), _DIM_BLUR)
    return Photo.from_array(np.asarray(pixels, np.uint8), order="RGB")


def _locate_near(finder: FaceFinder, photo: Photo, change: Box) -> list[DetectedFace]:
    """Searches only a window around a small change, such as a camera's clock ticking."""
    needed = max(change.x1 - change.x0, change.y1 - change.y0) + 2 * _WINDOW_MARGIN
    side = next((each for each in _WINDOW_SIDES if needed <= each <= min(photo.size) / 2), None)
    if side is None:
        return finder.locate(photo)
    x, y = (
        min(max(0, round(middle - side / 2)), limit - side)
        for middle, limit in zip((change.centre.real, change.centre.imag), photo.size, strict=True)
    )
    window = Photo.from_array(photo.pixels[y : y + side, x : x + side], order="RGB")
    return [
        replace(
            face,
            box=Box(face.box.x0 + x, face.box.y0 + y, face.box.x1 + x, face.box.y1 + y),
            photo_size=photo.size,
            marks=tuple(mark + complex(x, y) for mark in face.marks),
            mesh=face.mesh + np.array([x, y, 0], np.float32),
        )
        for face in finder.locate(window)
    ]


def _detection_of(face: DetectedFace) -> Detection:
    x0, y0, x1, y1 = face.box
    return Detection(face.score, face.box.centre, x1 - x0, y1 - y0, face.marks)
