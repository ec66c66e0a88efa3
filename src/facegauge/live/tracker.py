"""Decides which face in a frame continues which track."""

from collections import deque
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from facegauge.live.assignment import FORBIDDEN, assign
from facegauge.live.candidates import Candidate
from facegauge.live.detection import FrameDetector
from facegauge.live.evidence import Evidence, Observation, TrackThresholds
from facegauge.live.track import Track
from facegauge.people.identify import probe_of
from facegauge.vision import Face, FaceFinder, Photo


class _Unmatched(NamedTuple):
    """A recognised face that has no track yet."""

    candidate: Candidate
    observation: Observation
    continues: Track | None  # the track that its pixels continue


class Tracker:
    """Follows faces by their pixels. Where the pixels jump, recognition decides."""

    def __init__(self, thresholds: TrackThresholds) -> None:
        self.thresholds = thresholds
        self.tracks: list[Track] = []
        self._settings = thresholds.settings
        self._ids = count(1)
        self._detector = FrameDetector(self._settings)
        self._recent_unnamed: deque[Track] = deque(maxlen=16)

    def reassess(self, thresholds: TrackThresholds) -> None:
        """Judges every track again, after the gallery has changed."""
        self.thresholds = thresholds
        for track in self.tracks:
            track.evidence.reassess(thresholds)

    def is_idle(self, photo: Photo, time: float) -> bool:
        """Whether a frame can be skipped, as nobody is there and nothing has moved."""
        return not self.tracks and self._detector.is_idle(photo, time)

    def update(self, finder: FaceFinder, photo: Photo, time: float) -> None:
        """Moves the tracks on to this frame, and starts one for each newcomer."""
        expected = [track.candidate for track in self.tracks if not track.hidden]
        candidates, view = self._detector.candidates(finder, photo, time, expected)
        continuing = self._assign_by_pixels(candidates, view, time)
        missing, unmatched = list(self.tracks), []
        for candidate in candidates:
            track, observation = continuing.get(candidate), None
            if track.needs_observation(candidate, time) if track else self._may_be_face(candidate):
                covered = any(each.overlaps(candidate) for each in continuing if each != candidate)
                if face := candidate.face or finder.confirm(view, candidate.detection):
                    observation = self._observe(finder.describe(photo, face), time, covered=covered)
            if observation and not (track and track.matches(observation, jump=False)):
                unmatched.append(_Unmatched(candidate, observation, track))
            elif track:
                missing.remove(track)
                if observation:
                    track.update(candidate, observation, jump=False)
                else:
                    track.follow(candidate, time)
        newcomers, missing = self._assign_by_recognition(unmatched, missing)
        self._start_tracks(newcomers, missing, time)

    def remove_ended(self, time: float) -> list[Track]:
        """Ends and returns the tracks that were replaced, or have been missing for too long."""
        ended = [track for track in self.tracks if self._has_ended(track, time)]
        self.tracks = [track for track in self.tracks if track not in ended]
        recent = self._recent_unnamed
        recent.extend(track for track in ended if track.evidence.row is None)
        while recent and time - recent[0].last_seen > self._settings.attempt_memory:
            recent.popleft()
        return ended

    def clear(self) -> list[Track]:
        """Ends and returns every track, and keeps nothing of them."""
        ended, self.tracks, self._detector = self.tracks, [], FrameDetector(self._settings)
        self._recent_unnamed.clear()
        return ended

    def _assign_by_pixels(
        self, candidates: list[Candidate], photo: Photo, time: float
    ) -> dict[Candidate, Track]:
        def cost(candidate: Candidate, track: Track) -> float:
            offset = candidate.offset(track.candidate)
            return (
                offset if offset < 1 and track.continues_as(candidate, photo, time) else FORBIDDEN
            )

        pairs = assign([[cost(each, track) for track in self.tracks] for each in candidates])
        return {candidates[row]: self.tracks[column] for row, column in pairs}

    def _assign_by_recognition(
        self, faces: list[_Unmatched], tracks: list[Track]
    ) -> tuple[list[_Unmatched], list[Track]]:
        """Gives faces to the tracks that they match, or else to those whose place they are in.

        Returns the faces and the tracks that are left over.
        """
        for cost in (self._identity_cost, self._place_cost):
            pairs = dict(assign([[cost(face, track) for track in tracks] for face in faces]))
            for row, column in pairs.items():
                (candidate, observation, continues), track = faces[row], tracks[column]
                track.update(candidate, observation, jump=track is not continues)
            faces = [face for row, face in enumerate(faces) if row not in pairs]
            tracks = [track for column, track in enumerate(tracks) if column not in pairs.values()]
        return faces, tracks

    def _identity_cost(self, face: _Unmatched, track: Track) -> float:
        if not track.matches(face.observation, jump=track is not face.continues):
            return FORBIDDEN
        distance = track.evidence.distance_to_face(face.observation) / self.thresholds.unit
        # Place only breaks a tie, as between a person and their reflection.
        return distance + 0.05 * face.candidate.offset(track.candidate)

    def _place_cost(self, face: _Unmatched, track: Track) -> float:
        offset, jump = face.candidate.offset(track.candidate), track is not face.continues
        fits = offset < 1 and not track.hidden and track.tolerates(face.observation, jump=jump)
        return offset if fits else FORBIDDEN

    def _may_be_face(self, candidate: Candidate) -> bool:
        near_a_track = any(candidate.offset(track.candidate) < 1 for track in self.tracks)
        return near_a_track or (self._is_large(candidate) and candidate.is_sure(self._settings))

    def _is_large(self, candidate: Candidate) -> bool:
        return candidate.detection.side >= self._settings.min_face

    def _observe(self, face: Face, time: float, *, covered: bool) -> Observation:
        weak = covered or face.is_side_view or not face.mesh_fits
        observation = Observation.of(self.thresholds, probe_of(face), time, weak=weak)
        return replace(observation, face=face)

    def _start_tracks(self, newcomers: list[_Unmatched], missing: list[Track], time: float) -> None:
        """Starts tracks, and hides the missing ones that could be mistaken for someone in view."""
        occluded = [track for track in missing if self._is_occluded(track, time)]
        for track in occluded:
            track.last_occluded = time
        for candidate, observation, _ in newcomers:
            # Beside a face that hides someone, this is probably half of the hidden one.
            if self._is_large(candidate) and not (occluded and self._in_front_of(candidate, time)):
                evidence = Evidence(self.thresholds, self._earlier_attempts(observation))
                self.tracks.append(Track(next(self._ids), candidate, observation, evidence))
        for track in missing:
            someone_came = any(other.first_seen > track.last_seen for other in self.tracks)
            track.hidden |= someone_came or bool(self._in_front_of(track.candidate, time))

    def _earlier_attempts(self, observation: Observation) -> float:
        """A stranger who looks away and back gets a new track, but keeps the count of attempts."""
        earlier = (track.evidence for track in (*self._recent_unnamed, *self.tracks))
        same = (
            each
            for each in earlier
            if each.row is None and each.distance_to_face(observation) <= self.thresholds.unit
        )
        return max((each.attempts + 1 for each in same), default=1.0)

    def _in_front_of(self, candidate: Candidate, time: float) -> list[Track]:
        """The tracks seen in this frame that may hide the candidate's place."""
        return [t for t in self.tracks if t.last_seen == time and t.candidate.may_hide(candidate)]

    def _is_occluded(self, track: Track, time: float) -> bool:
        """Whether it went missing behind someone who was in view together with it."""
        in_front = self._in_front_of(track.candidate, time)
        return any(other.first_seen <= track.last_seen for other in in_front)

    def _has_ended(self, track: Track, time: float) -> bool:
        if track.last_seen == time:
            return False
        settings = self._settings
        replaced = track.last_occluded < time and self._in_front_of(track.candidate, time)
        return (
            time - max(track.last_seen, track.last_occluded) > settings.hold_time
            or time - track.last_seen > settings.occluded_time
            or (bool(replaced) and time - track.last_confirmed >= settings.replaced_time)
        )
