"""Composes videos from photos of faces, and scores a watcher against who is really in them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facegauge.live import Frame, Video, Watcher
from facegauge.vision import FaceFinder, Photo, dominant
from facegauge.vision.geometry import Square

VGA = (640, 480)
FACE = 100  # pixels
_HEAD = 1.6  # a head's cut-out is this many times the face's height


class Head(NamedTuple):
    person: str
    pixels: np.ndarray  # square, RGB


class Placed(NamedTuple):
    head: Head
    centre: complex


class Take(NamedTuple):
    """One frame, and who is in it; later ones are in front."""

    pixels: np.ndarray
    time: float
    cast: Sequence[Placed]


Script = Callable[[float], Sequence[Placed]]


def head_of(person: str, path: Path, face: int = FACE) -> Head:
    photo = Photo(path)
    box = dominant(FaceFinder.shared().locate(photo), clearly=False).box
    side = round(_HEAD * face)
    square = Square(box.centre, _HEAD * (box.y1 - box.y0), 0.0)
    return Head(person, photo.warp(square.to_patch(side), side))


def film(
    script: Script, seconds: float, *, rate=30.0, size=VGA, blanked=0.0, seed=0
) -> Iterator[Take]:
    """Heads sway, tilt and come nearer on a plain wall, with sensor noise."""
    rng = np.random.default_rng(seed)
    walls = [rng.integers(146, 154, (size[1], size[0], 3), np.uint8) for _ in range(3)]
    phase = rng.uniform(0, 6)
    for index in range(round(seconds * rate)):
        time = index / rate
        pixels, cast = walls[index % 3].copy(), script(time)
        for head, centre in cast:
            _paste(pixels, head, centre, time + phase, rng)
        yield Take(pixels * (rng.random() >= blanked), time, cast)


def standing(*heads: Head, every: float = 2.0, place: complex = 320 + 240j) -> Script:
    """One head after another in exactly the same place, with no gap."""
    return lambda time: [Placed(heads[int(time / every + 1e-6) % len(heads)], place)]


def crossing(behind: Head, front: Head, seconds: float = 4.0) -> Script:
    def script(time):
        gone = 400 * time / seconds
        return [Placed(behind, 120 + gone + 240j), Placed(front, 520 - gone + 245j)]

    return script


def played(*paths):
    """Real clips, one straight after another."""
    start = 0.0
    for path in paths:
        cast = [Placed(Head(path.parent.name, np.empty(0)), 0j)]
        with Video(path) as video:
            for photo, moment in video:
                yield Take(photo.pixels, start + moment, cast)
        start += moment + 1 / video.rate


def save(takes: Iterable[Take], path: Path, *, rate=30.0, codec="mp4v") -> Path:
    writer = cv2.VideoWriter()
    for take in takes:
        if not writer.isOpened():
            writer.open(path, cv2.VideoWriter.fourcc(*codec), rate, take.pixels.shape[1::-1])
        writer.write(cv2.cvtColor(take.pixels, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


def watched(gallery, takes: Iterable[Take]) -> Iterator[tuple[Take, Frame]]:
    watcher = Watcher(gallery)
    for take in takes:
        yield take, watcher.see(Photo.from_array(take.pixels, order="RGB"), take.time)


@dataclass
class Score:
    """Counts over any number of videos."""

    due: int = 0  # faces of enrolled people that have been in full view for 0.5 s
    named: int = 0
    flickers: int = 0  # times that such a face lost its name or changed its band
    wrong: int = 0  # frames with a name on someone else's face
    longest_wrong: float = 0.0  # in seconds
    misnamed: list[tuple[str, str]] = field(default_factory=list)  # (person, name), per video

    def add(self, gallery, takes: Iterable[Take]) -> "Score":
        enrolled = {person.name for person in gallery.people()}
        since, bands, wrong_since, misnamed = {}, {}, None, set()
        for take, frame in watched(gallery, takes):
            if wrong_since is not None:
                self.longest_wrong = max(self.longest_wrong, take.time - wrong_since)
            since = {who: since.get(who, take.time) for who in _in_full_view(take.cast)}
            shown = [(_person_at(take.cast, face.box.centre), face) for face in frame.faces]
            wrong = {(who, f.name) for who, f in shown if who and f.name not in (None, who)}
            self.wrong += bool(wrong)
            misnamed |= wrong
            wrong_since = (take.time if wrong_since is None else wrong_since) if wrong else None
            due = [who for who in since if who in enrolled and take.time - since[who] >= 0.5]
            now = {who: face.band for who, face in shown if who in due and face.name == who}
            self.due, self.named = self.due + len(due), self.named + len(now)
            self.flickers += sum(who in bands and now.get(who) != bands[who] for who in due)
            bands = now
        self.misnamed += misnamed
        return self


def _in_full_view(cast: Sequence[Placed]) -> list[str]:
    return [
        head.person
        for index, (head, centre) in enumerate(cast)
        if all(abs(centre - other.centre) > 0.7 * len(head.pixels) for other in cast[index + 1 :])
    ]


def _person_at(cast: Sequence[Placed], place: complex) -> str | None:
    in_front = [each for each in cast if abs(each.centre - place) < len(each.head.pixels) / 6][-1:]
    nearest = min(in_front or cast, key=lambda each: abs(each.centre - place), default=None)
    return nearest and nearest.head.person


def _paste(pixels, head: Head, centre: complex, time: float, rng) -> None:
    side = len(head.pixels)
    middle = (side / 2, side / 2)
    move = cv2.getRotationMatrix2D(middle, 6 * np.sin(1.7 * time), 0.95 + 0.05 * np.sin(time))
    move[:, 2] += (4 * np.sin(2.3 * time), 3 * np.sin(3.1 * time))
    oval = np.zeros((side, side), np.uint8)
    cv2.ellipse(oval, (middle, (0.72 * side, 0.92 * side), 0), 1, -1)
    moved, mask = (cv2.warpAffine(each, move, (side, side)) for each in (head.pixels, oval))
    noisy = cv2.add(moved, rng.integers(0, 8, moved.shape, np.uint8))
    left, top = round(centre.real - side / 2), round(centre.imag - side / 2)
    np.copyto(pixels[top : top + side, left : left + side], noisy, where=mask[..., None] > 0)
