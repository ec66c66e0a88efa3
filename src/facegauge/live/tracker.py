"""Decides which face in a frame continues which track."""

from collections import deque
from itertools import count
from typing import NamedTuple

from facegauge.live.candidates import Candidate, FrameDetector
from facegauge.live.evidence import Evidence, Observation, TrackThresholds
from facegauge.live.track import HOLD, Track
from facegauge.vision import FaceFinder, Photo

_REPLACED = 0.25  # seconds after which a face whose place a newcomer has taken is gone
_BEHIND = 3.0  # seconds for which someone may stay behind another face
_SAME_VISIT = 60.0  # seconds within which a stranger who is found again has not started afresh


class _Examined(NamedTuple):
    candidate: Candidate
    look: Observation
    follows: Track | None  # the track that it continues, by its pixels


class Tracker:
    """Pixels carry a track from frame to frame; wherever they jump, recognition decides."""

    def __init__(self, limits: TrackThresholds) -> None:
        self.limits = limits
        self.tracks: list[Track] = []
        self._ids = count(1)
        self._detector = FrameDetector()
        self._strangers: deque[Track] = deque(maxlen=16)  # who lately went without a name

    def rebase(self, limits: TrackThresholds) -> None:
        self.limits = limits
        for track in self.tracks:
            track.evidence.rebase(limits)

    def see(self, finder: FaceFinder, photo: Photo, time: float) -> None:
        """Moves the tracks on to this frame, and starts one for each newcomer."""
        expected = [track.candidate for track in self.tracks if not track.hidden]
        candidates = self._detector.candidates(finder, photo, time, expected)
        continuing = self._continuing(candidates, photo, time)
        free, examined = list(self.tracks), []
        for candidate in candidates:
            track, look = continuing.get(candidate), None
            if track.is_due(candidate, time) if track else self._is_worth_a_look(candidate):
                crowded = any(other.covers(candidate) for other in continuing if other != candidate)
                look = self._look(finder, photo, candidate, time, crowded=crowded)
            if look and not (track and track.agrees(look, cut=False)):
                examined.append(_Examined(candidate, look, track))
            elif track:
                free.remove(track)
                if look:
                    track.examine(candidate, look, cut=False)
                else:
                    track.follow(candidate, time)
        newcomers = self._reunite(examined, free)
        self._admit(newcomers, free, time)

    def retire(self, time: float) -> list[Track]:
        """Ends and returns the tracks that were replaced, or have been missing for too long."""
        ended = [track for track in self.tracks if self._is_gone(track, time)]
        self.tracks = [track for track in self.tracks if track not in ended]
        self._strangers.extend(track for track in ended if track.evidence.row is None)
        while self._strangers and time - self._strangers[0].seen > _SAME_VISIT:
            self._strangers.popleft()
        return ended

    def clear(self) -> list[Track]:
        """Ends and returns every track, and keeps nothing of them."""
        ended, self.tracks, self._detector = self.tracks, [], FrameDetector()
        self._strangers.clear()
        return ended

    def _continuing(
        self, candidates: list[Candidate], photo: Photo, time: float
    ) -> dict[Candidate, Track]:
        pairs = [(s.offset(t.candidate), s, t) for s in candidates for t in self.tracks]
        continuing: dict[Candidate, Track] = {}
        for _, candidate, track in sorted((p for p in pairs if p[0] < 1), key=lambda p: p[0]):
            unclaimed = candidate not in continuing and track not in continuing.values()
            if unclaimed and track.continues_as(candidate, photo, time):
                continuing[candidate] = track
        return continuing

    def _is_worth_a_look(self, candidate: Candidate) -> bool:
        return candidate.is_sure or any(candidate.offset(t.candidate) < 1 for t in self.tracks)

    def _look(
        self, finder: FaceFinder, photo: Photo, candidate: Candidate, time: float, *, crowded: bool
    ) -> Observation | None:
        outline = candidate.outline or finder.confirm(photo, candidate.detection)
        if outline is None:
            return None
        embedding = finder.describe(photo, outline).embedding
        weak = crowded or outline.is_side_view or not outline.mesh_fits
        return Observation.of(self.limits.matcher, embedding, time, weak=weak)

    def _reunite(self, examined: list[_Examined], free: list[Track]) -> list[_Examined]:
        """Gives faces to the free tracks, first by looks and then by place; returns the rest."""
        offers = []
        for index, (candidate, look, follows) in enumerate(examined):
            for track in free:
                cut, offset = track is not follows, candidate.offset(track.candidate)
                if track.agrees(look, cut=cut):
                    # Place only breaks a tie, as between a person and their reflection.
                    rank = (0, track.evidence.apart(look) / self.limits.unit + 0.05 * offset)
                elif offset < 1 and not track.hidden and track.bears(look, cut=cut):
                    rank = (1, offset)
                else:
                    continue
                offers.append((rank, index, track))
        left = dict(enumerate(examined))
        for _, index, track in sorted(offers, key=lambda offer: offer[0]):
            if index in left and track in free:
                candidate, look, follows = left.pop(index)
                free.remove(track)
                track.examine(candidate, look, cut=track is not follows)
        return list(left.values())

    def _admit(self, newcomers: list[_Examined], missing: list[Track], time: float) -> None:
        """Starts tracks, and hides the missing ones that could be mistaken for someone in view."""
        behind = [track for track in missing if self._is_behind_another(track, time)]
        for track in behind:
            track.behind = time
        for candidate, look, _ in newcomers:
            # Half a face beside the one that someone went behind says nothing yet.
            if not (behind and self._covering(candidate, time)):
                evidence = Evidence(self.limits, self._tries_so_far(look))
                self.tracks.append(Track(next(self._ids), candidate, look, evidence))
        for track in missing:
            succeeded = any(other.born > track.seen for other in self.tracks)
            track.hidden |= succeeded or bool(self._covering(track.candidate, time))

    def _tries_so_far(self, look: Observation) -> float:
        """A stranger who looks away and back gets a new track, but no fresh start."""
        earlier = [t.evidence for t in (*self._strangers, *self.tracks) if t.evidence.row is None]
        tries = (e.tries + 1 for e in earlier if e.apart(look) <= self.limits.unit)
        return max(tries, default=1.0)

    def _covering(self, candidate: Candidate, time: float) -> list[Track]:
        """The tracks seen in this frame that may hide a place."""
        return [t for t in self.tracks if t.seen == time and t.candidate.may_hide(candidate)]

    def _is_behind_another(self, track: Track, time: float) -> bool:
        """Whether it went missing where someone is who was in view together with it."""
        return any(other.born <= track.seen for other in self._covering(track.candidate, time))

    def _is_gone(self, track: Track, time: float) -> bool:
        if track.seen == time:
            return False
        replaced = track.behind < time and self._covering(track.candidate, time)
        return (
            time - max(track.seen, track.behind) > HOLD
            or time - track.seen > _BEHIND
            or (bool(replaced) and time - track.trusted >= _REPLACED)
        )
