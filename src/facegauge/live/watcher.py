"""Turns frames into steady readings and events."""

import math
import threading
from collections.abc import Iterator

from facegauge.errors import UsageError
from facegauge.live.address import Source
from facegauge.live.evidence import TrackThresholds
from facegauge.live.results import Change, Event, Frame, TrackedFace
from facegauge.live.track import Track
from facegauge.live.tracker import Tracker
from facegauge.live.video import Video
from facegauge.matching.match import Match
from facegauge.people.gallery import Gallery
from facegauge.vision import Photo, PhotoSource

_PAUSE = 5.0  # seconds between two frames, beyond which no visit carries over


class Watcher:
    """Follows the faces in one camera's frames, and notices changes to the gallery as it goes."""

    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self._tracker = Tracker(TrackThresholds(gallery.matcher()))
        self._frame, self._time = -1, -math.inf
        self._turn = threading.Lock()

    def see(self, photo: PhotoSource | None, time: float, *, everyone: bool = False) -> Frame:
        """Takes the next frame, or None to let time pass without one.

        Args:
            time: In seconds, on any clock. If it runs backwards, a new scene begins.
            everyone: Whether to give each face's distance to everyone enrolled.
        """
        if not math.isfinite(time):
            raise UsageError(f"expected a time in seconds, got {time}")
        picture = None if photo is None else Photo.of(photo)
        with self._turn:
            tracker, matcher = self._tracker, self.gallery.matcher()
            ended = [] if 0 <= time - self._time <= _PAUSE else tracker.clear()
            if matcher is not tracker.limits.matcher:
                if matcher.profile != tracker.limits.matcher.profile:
                    ended += tracker.clear()
                tracker.rebase(TrackThresholds(matcher))
            self._frame, self._time = self._frame + 1, time
            if picture:
                tracker.see(self.gallery.finder, picture, time)
            events = self._departures(ended + tracker.retire(time))
            faces = []
            for track in tracker.tracks:
                match = track.semaphore.read(track.evidence, time)
                if change := track.semaphore.settle(time, seen=track.seen == time):
                    events.append(
                        Event(change, self._frame, time, track.id, match.name, match.band)
                    )
                if not track.hidden:
                    faces.append(self._face(track, match, everyone=everyone))
            faces.sort(key=lambda face: -face.box.area)
            return Frame(self._frame, time, faces, events, signal=picture is not None)

    def finish(self) -> list[Event]:
        """Ends the scene: everyone who has arrived leaves."""
        with self._turn:
            return self._departures(self._tracker.clear())

    def _departures(self, tracks: list[Track]) -> list[Event]:
        return [
            Event(Change.LEFT, self._frame, self._time, track.id, state.name, state.band)
            for track in tracks
            if (state := track.semaphore.settled)
        ]

    def _face(self, track: Track, match: Match, *, everyone: bool) -> TrackedFace:
        names, pooled = track.evidence.limits.matcher.index.names, track.evidence.distances
        return TrackedFace(
            name=match.name,
            nearest=match.nearest,
            distance=match.distance,
            confidence=match.confidence,
            band=match.band,
            probability=match.probability,
            box=track.candidate.box,
            track=track.id,
            held=track.seen != self._time,
            settled=track.semaphore.settled,
            distances=dict(zip(names, pooled.tolist(), strict=True)) if everyone else None,
        )


def watch(gallery: Gallery, source: Source = 0, *, everyone: bool = False) -> Iterator[Frame]:
    """Who is in each frame of a camera (by its index), a video file or a stream address.

    A file gives every frame, timed by its own timestamps. A camera or stream gives the newest
    frame each time, and is reconnected when it drops.
    """
    watcher = Watcher(gallery)
    with Video(source) as video:
        for photo, time in video:
            yield watcher.see(photo, time, everyone=everyone)
