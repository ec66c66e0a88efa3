"""One face's visit: where it is, when to look at it, and whether it is still the same person."""

from facegauge.live.candidates import Candidate
from facegauge.live.evidence import Evidence, Observation
from facegauge.live.steady import Semaphore
from facegauge.vision import Photo

HOLD = 0.8  # seconds for which a face that is not found keeps its place
_UNBROKEN = 0.35  # seconds; after a longer absence, looking alike is not enough

# Seconds between looks: at a face whose answer is open, one that moves, and one that is still.
_OPEN, _MOVING, _STILL = 0.095, 0.19, 1.0

# Seconds for which a name outlasts looks that do not bear it out, by (weak, plainly another).
_PATIENCE = {(False, True): 0.0, (False, False): 0.15, (True, True): 0.2, (True, False): 1.5}


class Track:
    """Follows one person. Anyone else in their place gets a track of their own."""

    def __init__(
        self, id: int, candidate: Candidate, look: Observation, evidence: Evidence
    ) -> None:
        self.id = id
        self.evidence = evidence
        self.semaphore = Semaphore()
        self.candidate = self._examined = candidate
        self.born = self.seen = self.trusted = self._looked = look.time
        self.behind = look.time  # when it was last taken to be behind another face
        self.hidden = False  # missing, with someone else where it might have been
        self._doubted = False  # the last look did not bear it out
        self._cut = False  # the picture has jumped since the last look that did
        evidence.add(look)

    def continues_as(self, candidate: Candidate, photo: Photo, time: float) -> bool:
        """Whether this is plainly the same face, a moment later."""
        last = self.candidate
        return time - self.seen <= _UNBROKEN and (
            candidate.looks_like(last) or (candidate.offset(last) < 0.3 and last.is_still_in(photo))
        )

    def is_due(self, candidate: Candidate, time: float) -> bool:
        """Whether a look at this continuing face could change the answer."""
        waited = time - self._looked
        if self._doubted or waited >= _STILL:
            return True
        if waited >= _OPEN and (self.evidence.is_young or self.evidence.is_promising):
            return True
        return waited >= _MOVING and not candidate.looks_like(self._examined)

    def agrees(self, look: Observation, *, cut: bool) -> bool:
        """Whether a look shows this person. After a cut it must be good enough to earn the name."""
        evidence, limits = self.evidence, self.evidence.limits
        limit = limits.naming() if cut or self._cut else limits.keeping
        return evidence.apart(look) <= limits.same_face or evidence.from_name(look) <= limit

    def bears(self, look: Observation, *, cut: bool) -> bool:
        """Whether a look that does not agree may yet be this person, turned or behind a hand."""
        if look.weak and not (cut or self._cut):
            return True
        nearest = min(self.evidence.apart(look), self.evidence.from_name(look))
        patience = _PATIENCE[look.weak, nearest > self.evidence.limits.other_face]
        return look.time - self.trusted < patience

    def follow(self, candidate: Candidate, time: float) -> None:
        """Moves on without a look."""
        self.candidate, self.seen, self.hidden = candidate, time, False
        if not self._doubted:
            self.trusted = time

    def examine(self, candidate: Candidate, look: Observation, *, cut: bool) -> None:
        """Moves on with a look that it agrees with or bears."""
        evidence, agreed = self.evidence, self.agrees(look, cut=cut)
        self._cut |= cut
        self._doubted = not agreed and (self._cut or not look.weak)
        self._examined, self._looked = candidate, look.time
        self.follow(candidate, look.time)
        self._cut &= evidence.apart(look) > evidence.limits.same_face
        # A weak look may bear a name out, but it is not held against one.
        if not agreed or (look.weak and evidence.row is not None and not evidence.is_young):
            return
        if self._cut:  # only the name speaks for it
            evidence.restart(look)
        else:
            evidence.add(look)
        self._cut = False
