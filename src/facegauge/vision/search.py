"""Finds the faces in a photo: one cheap look, and costlier ones only when it falls short."""

import cmath
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from facegauge.arrays import Floats
from facegauge.vision.detector import Detection, Detector
from facegauge.vision.face import DetectedFace
from facegauge.vision.geometry import Similarity, Square
from facegauge.vision.mesh import Mesher, marks_of, square_around, square_for
from facegauge.vision.photo import Photo

SMALLEST_FACE = 16  # pixels; below this nobody can be recognised

# Long sides, in pixels, of the picture that the detector scans.
_FIRST_SCANS = ((256, 128), (1024, 256), (math.inf, 512))  # by the photo's own long side
_FINE_ENOUGH = 1024  # with no face seen yet, go on to this, and a large photo one step further
_FINEST_SCAN = 4096  # with small faces seen, go no further
_TILE, _TILE_OVERLAP = 512, 80  # scanning in tiles keeps memory flat

_SMALL_IN_SCAN = 20  # a face this small suggests smaller ones that the scan missed
_ENOUGH_DETAIL = 80  # decode finer until a face is this high; recognition gains little beyond
_LOOK_SIDE = 96

# Log-odds from the mesh. Upside-down faces reach 14, profiles about 0, ordinary faces 25.
_MESH_SURE, _MESH_LIKELY, _MESH_FITS = 15.0, 10.0, 7.0
# Scores from the detector. A cat reaches 0.84, ordinary faces 0.93.
_SURE, _CLEAR, _POSSIBLE = 0.89, 0.85, 0.75


@dataclass(frozen=True, slots=True)
class Search:
    """The detector proposes; the mesh and a closer look confirm."""

    detector: Detector
    mesher: Mesher

    def locate(self, photo: Photo) -> list[DetectedFace]:
        """Every face, largest first."""
        found: list[DetectedFace] = []
        first = side = _first_scan(photo)
        while True:
            self._confirm_all(photo, self._scan(photo, side, 0), found)
            if any(map(_lies_turned, found)) or (not found and side == first):
                for quarters in (1, 2, 3):
                    self._confirm_all(photo, self._scan(photo, side, quarters), found)
            if not found and side == first:
                self._confirm_all(photo, self._scan_padded(photo), found)
            if not _worth_finer(found, side, max(photo.size)):
                return sorted(found, key=lambda outline: -outline.box.area)
            side *= 2

    def glance(self, photo: Photo) -> list[Detection]:
        """What may be upright faces, from the first scan alone."""
        return list(self._scan(photo, _first_scan(photo), 0))

    def glance_near(self, photo: Photo, last: Detection) -> Detection | None:
        """The face that is now about where `last` was."""
        return next(iter(self._look(photo, last.square(2.0))), None)

    def confirm(self, photo: Photo, proposal: Detection) -> DetectedFace | None:
        """The outline of a proposal, or None if it is no face."""
        outline = self._examine(photo, proposal) if proposal.side >= SMALLEST_FACE else None
        return outline if outline and outline.box.area else None

    def _scan(self, photo: Photo, side: int, quarters: int) -> Iterator[Detection]:
        """Scans the photo scaled down to `side` and turned anticlockwise by `quarters`."""
        upright = photo.fitted(side)
        height, width = upright.shape[:2]
        corner = (0, width, complex(width, height), height * 1j)[quarters]
        zoom = max(photo.size) / max(width, height)
        to_photo = Similarity(1j**quarters * zoom, corner * zoom)
        pixels = np.rot90(upright, quarters)
        for top, low, high in _tiles(pixels.shape[0]):
            for left, near, far in _tiles(pixels.shape[1]):
                from_tile = Similarity(1, complex(left, top)).then(to_photo)
                for each in self.detector(pixels[top : top + _TILE, left : left + _TILE]):
                    if near <= each.centre.real < far and low <= each.centre.imag < high:
                        yield each.moved(from_tile)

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
            outline = self.confirm(photo, detection)
            if outline and not _is_among(outline.box.centre, found):
                found.append(outline)

    def _examine(self, photo: Photo, proposal: Detection) -> DetectedFace | None:
        if proposal.score >= _CLEAR:
            photo.refine(_ENOUGH_DETAIL / proposal.side)
            mesh, presence = self.mesher(photo, square_for(proposal))
            if presence >= _MESH_SURE:
                return self._outline(photo, proposal, mesh)
        closer = self._look(photo, proposal.square(2.0))
        if closer and photo.refine(_ENOUGH_DETAIL / closer[0].side):
            closer = self._look(photo, closer[0].square(2.0))
        if not closer or closer[0].score < _POSSIBLE:
            return None
        best = closer[0]
        # The scan's box and marks are the better ones if it saw the face clearly, the right way up.
        seen_twice = proposal.score >= _CLEAR and math.cos(proposal.roll - best.roll) > 0.8
        if seen_twice:
            best = proposal._replace(score=max(best.score, proposal.score))
        mesh, presence = self.mesher(photo, square_for(best))
        outline = self._outline(photo, best, mesh, fits=presence >= _MESH_FITS)
        # One network must be sure, or both nearly so. The mesh knows no profiles.
        nearly = (seen_twice and presence >= _MESH_LIKELY) or outline.is_side_view
        is_face = presence >= _MESH_SURE or best.score >= (_CLEAR if nearly else _SURE)
        return outline if is_face else None

    def _outline(
        self, photo: Photo, detection: Detection, mesh: Floats, *, fits: bool = True
    ) -> DetectedFace:
        if fits:  # a second pass, framed by the first, no longer depends on the detector's box
            mesh, _ = self.mesher(photo, square_around(mesh))
        marks = marks_of(mesh) if fits else detection.marks
        return DetectedFace(
            detection.box(photo.size), detection.score, photo.size, marks, mesh, fits
        )


def _first_scan(photo: Photo) -> int:
    return next(scan for up_to, scan in _FIRST_SCANS if max(photo.size) <= up_to)


def _tiles(length: int) -> Iterator[tuple[int, float, float]]:
    """Each tile's start, and the span within it whose faces it answers for."""
    starts = range(0, max(1, length - _TILE_OVERLAP), _TILE - _TILE_OVERLAP)
    for start in starts:
        low = -math.inf if start == 0 else _TILE_OVERLAP / 3
        high = math.inf if start == starts[-1] else _TILE - _TILE_OVERLAP / 3
        yield start, low, high


def _is_among(centre: complex, found: list[DetectedFace]) -> bool:
    return any(outline.box.holds(centre) for outline in found)


def _lies_turned(outline: DetectedFace) -> bool:
    turn = outline.to_frame.turn
    return abs(turn.imag) > turn.real


def _worth_finer(found: list[DetectedFace], side: int, longest: int) -> bool:
    scale = side / longest
    if scale > 0.75:
        return False
    if not found:
        return side < (_FINE_ENOUGH if scale > 0.4 else 2 * _FINE_ENOUGH)
    smallest = min(max(x1 - x0, y1 - y0) for x0, y0, x1, y1 in (each.box for each in found))
    return smallest * scale < _SMALL_IN_SCAN and side < _FINEST_SCAN
