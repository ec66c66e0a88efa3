"""Turns frames into steady readings and events."""

import math
import threading
from collections.abc import Iterator
from functools import cached_property

from facegauge.errors import UsageError
from facegauge.live.address import Source
from facegauge.live.evidence import Observation, TrackThresholds
from facegauge.live.latest import LatestMatcher
from facegauge.live.results import Change, Event, Frame, Settled, TrackedFace
from facegauge.live.settings import TrackerSettings
from facegauge.live.track import Track
from facegauge.live.tracker import Tracker
from facegauge.live.video import Video
from facegauge.matching.match import Match
from facegauge.matching.matcher import Matcher
from facegauge.people.gallery import Gallery
from facegauge.vision import FaceFinder, Photo, PhotoSource


class Watcher:
    """Follows the faces in one camera's frames, and notices changes to the gallery as it goes.

    Args:
        gallery: The people to name.
        settings: How faces are followed and named.

    Example:
        >>> watcher = Watcher(gallery)
        >>> for step in range(8):
        ...     frame = watcher.see("door.jpg", step / 10)
        >>> [face.name for face in frame.faces]
        ['Ada']
    """

    def __init__(self, gallery: Gallery, *, settings: TrackerSettings | None = None) -> None:
        self.gallery = gallery
        self.settings = settings or TrackerSettings()
        self._matcher = LatestMatcher(gallery)
        self._tracker = Tracker(TrackThresholds(self._matcher(), self.settings))
        self._frame, self._time = -1, -math.inf
        self._lock = threading.Lock()

    @cached_property
    def _finder(self) -> FaceFinder:
        return self.gallery.finder

    def see(self, photo: PhotoSource | None, time: float, *, everyone: bool = False) -> Frame:
        """Takes the next frame.

        Args:
            photo: The frame, or None to let time pass without one.
            time: In seconds, on any clock. If it runs backwards, a new scene begins.
            everyone: Whether to give each face's distance to everyone enrolled.

        Returns:
            The faces in view, and the events that this frame caused.

        Raises:
            PhotoError: If the frame cannot be read.
            UsageError: If the time is not a finite number.
        """
        if not math.isfinite(time):
            raise UsageError(f"expected a time in seconds, got {time}")
        picture = None if photo is None else Photo.of(photo)
        with self._lock:
            tracker = self._tracker
            ended = [] if 0 <= time - self._time <= self.settings.scene_gap else tracker.clear()
            self._frame, self._time = self._frame + 1, time
            if tracker.tracks or (picture and not tracker.is_idle(picture, time)):
                ended += self._follow_gallery()
                if picture:
                    tracker.update(self._finder, picture, time)
            events = self._departures(ended + tracker.remove_ended(time))
            faces = []
            for track in tracker.tracks:
                match = track.semaphore.read(track.evidence, time)
                if change := track.semaphore.settle(time, seen=track.last_seen == time):
                    events.append(self._event(change, track, match))
                if not track.hidden:
                    faces.append(self._face(track, match, everyone=everyone))
            faces.sort(key=lambda face: -face.box.area)
            return Frame(self._frame, time, faces, events, signal=picture is not None)

    def finish(self) -> list[Event]:
        """Ends the scene.

        Returns:
            A `left` event for everyone who is still there.
        """
        with self._lock:
            return self._departures(self._tracker.clear())

    @property
    def matcher(self) -> Matcher:
        """The matcher that judged the faces in the last frame."""
        return self._tracker.thresholds.matcher

    @property
    def tracks(self) -> set[int]:
        """The tracks that have not ended, including those of faces that are hidden for now."""
        return {track.id for track in self._tracker.tracks}

    def observed(self) -> dict[int, Observation]:
        """By track, what the recogniser made of the last frame. It runs on few frames."""
        latest = {track.id: track.evidence.observations[-1] for track in self._tracker.tracks}
        return {id: each for id, each in latest.items() if each.time == self._time}

    def _follow_gallery(self) -> list[Track]:
        """Takes in the gallery's changes, and returns the tracks that those ended."""
        tracker, matcher = self._tracker, self._matcher()
        if matcher is tracker.thresholds.matcher:
            return []
        ended = [] if matcher.profile == tracker.thresholds.matcher.profile else tracker.clear()
        tracker.reassess(TrackThresholds(matcher, self.settings))
        return ended

    def _departures(self, tracks: list[Track]) -> list[Event]:
        return [
            self._event(Change.LEFT, track, state)
            for track in tracks
            if (state := track.semaphore.settled)
        ]

    def _event(self, change: Change, track: Track, state: Match | Settled) -> Event:
        who = (state.name, state.band, state.verdict, state.reason)
        return Event(change, self._frame, self._time, track.id, *who)

    def _face(self, track: Track, match: Match, *, everyone: bool) -> TrackedFace:
        names, pooled = track.evidence.thresholds.matcher.index.names, track.evidence.distances
        return TrackedFace(
            name=match.name,
            nearest=match.nearest,
            distance=match.distance,
            confidence=match.confidence,
            band=match.band,
            probability=match.probability,
            verdict=match.verdict,
            reason=match.reason,
            box=track.candidate.box,
            track=track.id,
            held=track.last_seen != self._time,
            settled=track.semaphore.settled,
            distances=dict(zip(names, pooled.tolist(), strict=True)) if everyone else None,
        )


def watch(gallery: Gallery, source: Source = 0, *, everyone: bool = False) -> Iterator[Frame]:
    """Says who is in each frame of a camera, a video file or a stream.

    A file gives every frame, timed by its own timestamps. A camera or stream gives the newest
    frame each time, and is reconnected when it drops.

    Args:
        gallery: The people to name.
        source: A camera's index, a video file, or an address such as `rtsp://door.local/stream`.
        everyone: Whether to give each face's distance to everyone enrolled.

    Yields:
        One `Frame` for each picture, with its faces and events.

    Raises:
        VideoError: If the source gives no picture at the start, or a file is cut off.

    Example:
        >>> for frame in watch(gallery, "door.mp4"):
        ...     for event in frame.events:
        ...         print(event)
        0.6 s: Ada arrived (green)
    """
    watcher = Watcher(gallery)
    with Video(source) as video:
        for photo, time in video:
            yield watcher.see(photo, time, everyone=everyone)
