"""Finds the faces in a photo, whichever way up they lie and whoever else is there.

The photo's size alone decides how finely it is scanned. The detector proposes upright faces, and
hints at places where one may be turned; each is then looked at closely.
"""

import cmath
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from facegauge.arrays import Floats
from facegauge.vision.detector import Detection, Detector, Hint
from facegauge.vision.face import Box, DetectedFace, is_side_view
from facegauge.vision.geometry import Similarity, Square
from facegauge.vision.mesh import (
    MESH_SURE,
    Mesher,
    is_same_view,
    marks_of,
    square_around,
    square_for,
)
from facegauge.vision.photo import Photo
from facegauge.vision.sheet import Sheet

SMALLEST_FACE = 16  # pixels; below this nobody can be recognised

# A face of this many pixels, or this share of the photo's long side if that is less, is sought.
_SOUGHT_PIXELS, _SOUGHT_SHARE = 90, 0.025
_LEAST_IN_SCAN = 11.2  # the detector misses a face that is smaller than this in its input
_SMALL_IN_SCAN = 20  # a face this small suggests smaller ones that the scan missed

# Long sides, in pixels, of the picture that the detector scans.
_GLANCES = ((256, 128), (1024, 256), (math.inf, 512))  # by the photo's own long side
_FIXED_SIDES = (128, 192, 256, 384, 448, 512, 640, 768, 1024)  # each size costs a compilation
_WHOLE_FACES = 512  # a finer scan can miss the largest faces
_COARSE_SCAN = 256
_LAST_RESORT = 1024  # with no face seen, go on to this, or as far as the photo is decoded
_FINEST_SCAN = 4096  # with small faces seen, go no further
_TILE, _TILE_OVERLAP = 1024, 80  # scanning in tiles keeps memory flat

_ENOUGH_DETAIL = 80  # decode finer until a face is this high; recognition gains little beyond
_LOOK_SIDE = 96
_TURNED_SIDE = 85  # three fit across an input of 256
_MAGNIFIED_VIEW, _TURNED_VIEW = 2.1, 2.4  # the square around a hint, in times its size

# Log-odds from the rotation head: enough in one view, and in the sum of two.
_STRONG_HINT, _ENOUGH_EVIDENCE = 6.0, 1.5
# Log-odds from the mesh, below MESH_SURE.
_MESH_LIKELY, _MESH_FITS = 10.0, 7.0
# Scores from the detector. A cat reaches 0.84, ordinary faces 0.93.
_SURE, _CLEAR, _POSSIBLE, _GLIMPSED = 0.89, 0.85, 0.75, 0.6


@dataclass(frozen=True, slots=True)
class Search:
    """The detector proposes; the mesh and a closer look confirm."""

    detector: Detector
    mesher: Mesher

    def locate(self, photo: Photo) -> list[DetectedFace]:
        """Every face, largest first."""
        found: list[DetectedFace] = []
        fine = _fine_scan(photo)
        detections, hints = self._scan(photo, fine)
        coarse = min(_glance_scan(photo), _COARSE_SCAN)
        if coarse < fine and (fine > _WHOLE_FACES or any(map(_is_doubtful, detections))):
            # A coarse scan sees large faces whole and frames side views best, so it goes first.
            seen, hinted = self._scan(photo, coarse)
            large = [h for h in hinted if h.side * fine / max(photo.size) > _TILE_OVERLAP]
            self._add_faces(photo, seen, large if fine > _WHOLE_FACES else [], found)
        self._add_faces(photo, detections, hints, found)
        if not found:
            self._confirm_all(photo, self._scan_padded(photo), found)
        for side in _further_scans(photo, fine, found):
            detections, hints = self._scan(photo, side)
            # These scans have too many weak hints to follow them all. A huge photo is worth more.
            least = 0.0 if fine > _LAST_RESORT and not found else _ENOUGH_EVIDENCE
            strong = [each for each in hints if each.log_odds >= least]
            self._add_faces(photo, detections, strong, found)
        return sorted(found, key=lambda face: -face.box.area)

    def glance(self, photo: Photo) -> list[Detection]:
        """What may be upright faces, from one coarse scan."""
        pixels = photo.fitted(_glance_scan(photo))
        to_photo = Similarity(max(photo.size) / max(pixels.shape[:2]), 0)
        return [each.moved(to_photo) for each in self.detector(pixels)]

    def glance_near(self, photo: Photo, last: Detection) -> Detection | None:
        """The face that is now about where `last` was."""
        return next(iter(self._look(photo, last.square(2.0))), None)

    def confirm(self, photo: Photo, proposal: Detection) -> DetectedFace | None:
        """The face at a proposal, or None if it is no face."""
        face = self._examine(photo, proposal) if proposal.side >= 0.9 * SMALLEST_FACE else None
        return face if face and face.box.area else None

    def _scan(self, photo: Photo, side: int) -> tuple[list[Detection], list[Hint]]:
        """Scans the photo scaled down to `side`."""
        pixels = photo.fitted(side)
        zoom = max(photo.size) / max(pixels.shape[:2])
        detections: list[Detection] = []
        hints: list[Hint] = []
        for (top, low, high), (left, near, far) in product(*map(_tiles, pixels.shape[:2])):
            to_photo = Similarity(zoom, complex(left, top) * zoom)
            own = Box(near, low, far, high)
            seen, hinted = self.detector.scan(pixels[top : top + _TILE, left : left + _TILE])
            detections += [each.moved(to_photo) for each in seen if own.holds(each.centre)]
            hints += [each.moved(to_photo) for each in hinted if own.holds(each.centre)]
        return detections, hints

    def _add_faces(
        self, photo: Photo, seen: list[Detection], hints: list[Hint], found: list[DetectedFace]
    ) -> None:
        """Adds to `found` each new face that a scan saw or hinted at."""
        self._confirm_all(photo, seen, found)
        hints = [each for each in hints if not _is_on_a_head(each, found)]
        strong = [each for each in hints if each.log_odds >= _STRONG_HINT]
        strong += self._magnify(photo, [each for each in hints if each.log_odds < _STRONG_HINT])
        for hint in sorted(strong, key=lambda each: -each.log_odds):
            if not _is_on_a_head(hint, found):
                self._confirm_all(photo, self._turn_upright(photo, hint), found)

    def _magnify(self, photo: Photo, hints: list[Hint]) -> Iterator[Hint]:
        """The hints that hold up when seen larger and at another angle, as only a face does."""
        for start in range(0, len(hints), 16):
            some = hints[start : start + 16]
            squares = [Square(each.centre, _MAGNIFIED_VIEW * each.side, 2.4) for each in some]
            sheet = Sheet(photo, squares, across=4, side=48)
            seen = sorted(self.detector.hints(sheet.pixels), key=lambda each: each.log_odds)
            for number, best in dict(sheet.centred(seen)).items():
                evidence = some[number].log_odds + best.log_odds
                if evidence >= _ENOUGH_EVIDENCE:
                    yield best
                if evidence >= _STRONG_HINT:  # worth a second try, in the scan's own framing
                    yield some[number]

    def _turn_upright(self, photo: Photo, hint: Hint) -> list[Detection]:
        """The face at a hinted place, if the detector sees one there at any of eight angles."""
        turns = [Square(hint.centre, _TURNED_VIEW * hint.side, n * math.pi / 4) for n in range(8)]
        sheet = Sheet(photo, turns, across=3, side=_TURNED_SIDE)
        seen = (each for each in self.detector(sheet.pixels) if each.score >= _GLIMPSED)
        best = next((each for _, each in sheet.centred(seen)), None)
        if best and best.side / turns[0].side * _TURNED_SIDE < _SMALL_IN_SCAN:  # its box is rough
            return self._look(photo, best.square(2.0))[:1]
        return [best] if best else []

    def _scan_padded(self, photo: Photo) -> list[Detection]:
        """Steps back from the photo, for a face that fills it."""
        return self._look(photo, Square(complex(*photo.size) / 2, 1.6 * max(photo.size), 0.0))

    def _look(self, photo: Photo, square: Square) -> list[Detection]:
        """What the detector sees in the middle of a square, each way up; best first."""
        to_patch = square.to_patch(_LOOK_SIDE)
        patch = photo.warp(to_patch, _LOOK_SIDE)
        # The four turns go side by side into one picture, for one run of the network.
        top = np.hstack([patch, np.rot90(patch, -1)])
        middle = complex(2 * _LOOK_SIDE - 1, 2 * _LOOK_SIDE - 1) / 2
        seen = []
        for each in self.detector(np.vstack([top, top[::-1, ::-1]])):
            # Each quarter of that picture is the first, turned about the picture's middle.
            quarters = math.floor(cmath.phase(middle - each.centre) / (math.pi / 2))
            back = 1j**-quarters
            in_photo = each.moved(Similarity(back, middle * (1 - back)).then(to_patch.inverse()))
            if abs(in_photo.centre - square.centre) < square.side / 5:
                seen.append(in_photo)
        return seen

    def _confirm_all(
        self, photo: Photo, proposed: Iterable[Detection], found: list[DetectedFace]
    ) -> None:
        """Adds to `found` each proposal that is a face, and a new one."""
        for detection in sorted(proposed, key=lambda each: -each.score):
            if _is_among(detection.centre, found):
                continue
            face = self.confirm(photo, detection)
            if face and not _is_among(face.box.centre, found):
                found.append(face)

    def _examine(self, photo: Photo, proposal: Detection) -> DetectedFace | None:
        if proposal.score >= _CLEAR:
            photo.refine(_ENOUGH_DETAIL / proposal.side)
            mesh, presence = self.mesher(photo, square_for(proposal))
            if presence >= MESH_SURE:
                return self._detected(photo, proposal, mesh)
        closer = self._look(photo, proposal.square(2.0))
        glimpsed = closer and closer[0].score >= _GLIMPSED  # decoding again is costly
        if glimpsed and photo.refine(_ENOUGH_DETAIL / closer[0].side):
            closer = self._look(photo, closer[0].square(2.0))
        if not closer or closer[0].score < _POSSIBLE:
            return None
        best = closer[0]
        # The scan's box and marks are the better ones if it saw the face clearly, the right way up.
        seen_twice = proposal.score >= _CLEAR and math.cos(proposal.roll - best.roll) > 0.8
        if seen_twice:
            best = proposal._replace(score=max(best.score, proposal.score))  # it has its mesh
        else:
            mesh, presence = self.mesher(photo, square_for(best))
        face = self._detected(photo, best, mesh, fits=presence >= _MESH_FITS)
        # One network must be sure, or both nearly so. The mesh knows no side views.
        nearly = (seen_twice and presence >= _MESH_LIKELY) or face.is_side_view
        is_face = presence >= MESH_SURE or best.score >= (_CLEAR if nearly else _SURE)
        return face if is_face else None

    def _detected(
        self, photo: Photo, detection: Detection, mesh: Floats, *, fits: bool = True
    ) -> DetectedFace:
        # Where the detector framed the face badly, the mesh is laid again in its own frame.
        if fits and not is_same_view(own := square_around(mesh), square_for(detection)):
            mesh, _ = self.mesher(photo, own)
        marks = marks_of(mesh) if fits else detection.marks
        return DetectedFace(
            detection.box(photo.size), detection.score, photo.size, marks, mesh, fits
        )


def _is_doubtful(detection: Detection) -> bool:
    return detection.score < _SURE or is_side_view(detection.marks)


def _glance_scan(photo: Photo) -> int:
    return next(side for up_to, side in _GLANCES if max(photo.size) <= up_to)


def _fine_scan(photo: Photo) -> int:
    """The coarsest scan that shows every face that is sought."""
    longest = max(photo.size)
    sought = max(SMALLEST_FACE, min(_SOUGHT_PIXELS, _SOUGHT_SHARE * longest))
    needed = math.ceil(longest * _LEAST_IN_SCAN / sought)
    if longest > _TILE:  # in a coarser scan, the marks of a camera's dark faces go astray
        needed = max(needed, _WHOLE_FACES)
    return next((side for side in _FIXED_SIDES if side >= needed), needed)


def _further_scans(photo: Photo, side: int, found: list[DetectedFace]) -> Iterator[int]:
    """Scans for faces smaller than those sought: one if there is no face yet, more for a crowd.

    `found` fills up meanwhile.
    """
    longest = max(photo.size)
    # The first scan of a huge photo only just shows the smallest face that is sought.
    last = min(photo.decoded_side, _LAST_RESORT) if side <= _LAST_RESORT else 3 * side // 2
    if not found and side <= 0.8 * (last := min(last, _FINEST_SCAN)):
        yield (side := last)
    while side <= 0.75 * min(longest, _FINEST_SCAN) and _any_small(found, side / longest):
        yield (side := min(2 * side, _FINEST_SCAN))


def _any_small(found: list[DetectedFace], scale: float) -> bool:
    return any(face.box.side * scale < _SMALL_IN_SCAN for face in found)


def _tiles(length: int) -> Iterator[tuple[int, int, int]]:
    """Each tile's start, and the span within it whose faces it answers for."""
    starts = range(0, max(1, length - _TILE_OVERLAP), _TILE - _TILE_OVERLAP)
    for start in starts:
        low = -_TILE if start == 0 else _TILE_OVERLAP // 3
        high = 2 * _TILE if start == starts[-1] else _TILE - _TILE_OVERLAP // 3
        yield start, low, high


def _is_among(centre: complex, found: list[DetectedFace]) -> bool:
    return any(face.box.holds(centre) for face in found)


def _is_on_a_head(hint: Hint, found: list[DetectedFace]) -> bool:
    """In a side view the ear lies outside the box, and can pass for a face that is turned."""
    near = (abs(hint.centre - face.box.centre) < face.box.side / 2 for face in found)
    return any(near) or _is_among(hint.centre, found)
