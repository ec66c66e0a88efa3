"""Sums up each face's time at one camera: who it was, when, and its best frames."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field

from facegauge.live.evidence import Observation
from facegauge.live.results import Change, Frame, TrackedFace
from facegauge.live.watcher import Watcher
from facegauge.matching.match import Verdict
from facegauge.people.examining import why_unusable
from facegauge.people.records import Sample
from facegauge.people.visits.linking import BRIEF_LOSS, FRAMES_KEPT
from facegauge.people.visits.results import Stay, VisitFrame
from facegauge.vision import Box, Photo
from facegauge.vision.crop import crop_of
from facegauge.vision.face import FRAME_SIDE

_CHECKPOINT = 30.0  # seconds between two saves of a stay that goes on
_LONGEST_DELAY = 10.0  # seconds; a frame that seems later means that a clock has jumped
_SAME_VIEW = 0.95  # the similarity of two frames' embeddings, above which only one is kept

_Answer = tuple[Verdict, int | None]  # with the named person's id


@dataclass(eq=False)
class _OpenStay:
    """Times are on the camera's clock."""

    first_seen: float
    last_seen: float
    box: Box  # where it was last seen
    resumes: bool
    last_saved: float | None = None
    seconds: dict[_Answer, float] = field(default_factory=lambda: defaultdict(float))
    readings: dict[_Answer, tuple[TrackedFace, int | None]] = field(default_factory=dict)
    frames: list[VisitFrame] = field(default_factory=list)  # best first

    @property
    def answer(self) -> _Answer:
        """The one that was settled for longest. Any other beats `unclear`, which says nothing."""
        return max(self.seconds, key=lambda a: (a[0] is not Verdict.UNCLEAR, self.seconds[a]))


class StayCollector:
    """Takes one watcher's frames, and hands on each stay when it changes and when it ends.

    Args:
        save: Is given a key, which is the same for all reports of one stay, and the stay.
        clock: Gives the Unix time.
    """

    def __init__(
        self,
        camera: str,
        watcher: Watcher,
        save: Callable[[object, Stay], None],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._camera, self._watcher, self._save = camera, watcher, save
        self._open: dict[int, _OpenStay] = {}
        self._ended: deque[tuple[float, Box]] = deque(maxlen=8)  # when and where, for the latest
        self._clock = clock
        self._time = -math.inf  # of the last frame that had a face
        self._to_unix = math.inf  # what to add to the camera's time

    def add(self, photo: Photo | None, frame: Frame) -> None:
        if not (frame.faces or self._open):
            if abs(frame.time - self._time) > _LONGEST_DELAY:
                self._to_unix = math.inf  # so that no drift between the clocks builds up
            return
        # Frames may come late, in bursts. The promptest one tells the time best.
        to_unix = self._clock() - frame.time
        if not 0 <= to_unix - self._to_unix <= _LONGEST_DELAY:
            self._to_unix = to_unix
        self._time, observed = frame.time, self._watcher.observed()
        changed = {event.track for event in frame.events if event.event is not Change.LEFT}
        for face in frame.faces:
            if face.track not in self._open:
                resumes = self._was_one_lost_near(face.box)
                self._open[face.track] = _OpenStay(frame.time, frame.time, face.box, resumes)
            stay = self._open[face.track]
            if photo and (observation := observed.get(face.track)):
                _offer_frame(stay.frames, photo, observation)
            if not face.held:
                self._note_reading(stay, face)
            waited = 0.0 if stay.last_saved is None else frame.time - stay.last_saved
            if face.track in changed or waited >= _CHECKPOINT:
                self._report(stay, finished=False)
        for track in self._open.keys() - self._watcher.tracks:
            stay = self._open.pop(track)
            self._ended.append((stay.last_seen, stay.box))
            self._report(stay, finished=True)

    def _was_one_lost_near(self, place: Box) -> bool:
        earlier = [*self._ended, *((each.last_seen, each.box) for each in self._open.values())]
        reach = 2 * (place.y1 - place.y0)
        return any(
            0 < self._time - seen <= BRIEF_LOSS and abs(box.centre - place.centre) < reach
            for seen, box in earlier
        )

    def _note_reading(self, stay: _OpenStay, face: TrackedFace) -> None:
        passed, stay.last_seen, stay.box = self._time - stay.last_seen, self._time, face.box
        if not face.settled or (face.settled.name, face.settled.verdict) != (
            face.name,
            face.verdict,
        ):
            return
        index = self._watcher.matcher.index
        nearest = int(index.ids[index.names.index(face.nearest)]) if face.nearest else None
        if any(person and person not in index.ids for _, person in stay.seconds):
            return  # they were forgotten while in view, and must not turn into a stranger's visit
        answer = (face.verdict, nearest if face.name else None)
        stay.seconds[answer] += passed
        if answer not in stay.readings or face.confidence > stay.readings[answer][0].confidence:
            stay.readings[answer] = (face, nearest)

    def _report(self, stay: _OpenStay, *, finished: bool) -> None:
        if not (stay.seconds and stay.frames):  # it was gone before any reading settled
            return
        stay.last_saved = self._time
        times = (stay.first_seen + self._to_unix, stay.last_seen + self._to_unix)
        face, nearest = stay.readings[stay.answer]
        frames = tuple(stay.frames)
        self._save(stay, Stay(self._camera, *times, face, nearest, frames, finished, stay.resumes))


def _offer_frame(kept: list[VisitFrame], photo: Photo, observation: Observation) -> None:
    """Keeps the largest, sharpest and most frontal frames, and only the best of each view."""
    if (face := observation.face) is None:
        return
    quality = face.quality_in(photo)
    score = min(quality.size, 2 * FRAME_SIDE) * quality.sharpness * face.score
    score /= (1 + 2 * abs(quality.turn)) * (2 if observation.weak else 1)
    usable = why_unusable(face) is None
    alike = [each for each in kept if each.sample.embedding @ face.embedding > _SAME_VIEW]
    rivals = alike or kept[FRAMES_KEPT - 1 :]
    if all((usable, score) > (each.usable, each.score) for each in rivals):
        sample = Sample(None, face.embedding, crop_of(photo, face), quality, face.magnitude)
        kept[:] = [each for each in kept if each not in rivals] + [
            VisitFrame(sample, score, usable)
        ]
        kept.sort(key=lambda each: (each.usable, each.score), reverse=True)
