"""One face over time: where it is, when to recognise it, and whether it is still the same person.

A "jump" is a break in the picture: the face's pixels do not continue from the frame before, as
after a cut or when someone steps into another's place.
"""

from facegauge.live.candidates import Candidate
from facegauge.live.evidence import Evidence, Observation
from facegauge.live.steady import Semaphore
from facegauge.vision import Photo


class Track:
    """Follows one person. Anyone else in their place gets a track of their own."""

    def __init__(
        self, id: int, candidate: Candidate, observation: Observation, evidence: Evidence
    ) -> None:
        self.id = id
        self.evidence = evidence
        self.semaphore = Semaphore(evidence.settings)
        self.candidate = candidate
        self.first_seen = self.last_seen = observation.time
        self.last_confirmed = observation.time  # seen, with no doubt about who it is
        self.last_occluded = observation.time  # taken to be behind another face
        self.hidden = False  # missing, with someone else where it might have been
        self._settings = evidence.settings
        self._observed_candidate, self._last_observed = candidate, observation.time
        self._in_doubt = False  # the last observation did not match
        self._jumped = False  # there was a jump since the last one that did
        evidence.add(observation)

    def continues_as(self, candidate: Candidate, photo: Photo, time: float) -> bool:
        """Whether the pixels alone show that this is the same face, a moment later."""
        last, same = self.candidate, self._settings.same_patch
        return time - self.last_seen <= self._settings.max_gap and (
            candidate.correlation(last) >= same
            or (candidate.offset(last) < 0.3 and last.correlation_in(photo) >= same)
        )

    def needs_observation(self, candidate: Candidate, time: float) -> bool:
        """Whether running the recogniser on this face now could change the answer."""
        settings, evidence, waited = self._settings, self.evidence, time - self._last_observed
        if self._in_doubt or waited >= settings.still_interval:
            return True
        if waited >= settings.undecided_interval and (evidence.is_new or evidence.is_promising):
            return True
        return (
            waited >= settings.moving_interval
            and candidate.correlation(self._observed_candidate) < settings.same_patch
        )

    def matches(self, observation: Observation, *, jump: bool) -> bool:
        """Whether an observation shows this person. After a jump the threshold is stricter."""
        evidence, thresholds = self.evidence, self.evidence.thresholds
        limit = thresholds.naming() if jump or self._jumped else thresholds.keeping
        return (
            evidence.is_same_face(observation) or evidence.distance_to_person(observation) <= limit
        )

    def tolerates(self, observation: Observation, *, jump: bool) -> bool:
        """Whether an observation that does not match may still be this person, turned or hidden."""
        if observation.weak and not (jump or self._jumped):
            return True
        settings, evidence = self._settings, self.evidence
        nearest = min(
            evidence.distance_to_face(observation), evidence.distance_to_person(observation)
        )
        if nearest > evidence.thresholds.other_face:
            grace = settings.weak_other_grace if observation.weak else 0.0
        else:
            grace = settings.weak_mismatch_grace if observation.weak else settings.mismatch_grace
        return observation.time - self.last_confirmed < grace

    def follow(self, candidate: Candidate, time: float) -> None:
        """Moves the track to the face's new place, without recognising it."""
        self.candidate, self.last_seen, self.hidden = candidate, time, False
        if not self._in_doubt:
            self.last_confirmed = time

    def update(self, candidate: Candidate, observation: Observation, *, jump: bool) -> None:
        """Moves the track, and adds the observation to its evidence if it matches."""
        evidence, matched = self.evidence, self.matches(observation, jump=jump)
        self._jumped |= jump
        self._in_doubt = not matched and (self._jumped or not observation.weak)
        self._observed_candidate, self._last_observed = candidate, observation.time
        self.follow(candidate, observation.time)
        self._jumped &= not evidence.is_same_face(observation)
        # A weak observation may confirm a name, but never counts against one.
        if not matched or (observation.weak and evidence.row is not None and not evidence.is_new):
            return
        if self._jumped:  # it matches the named person, but not the face seen so far
            evidence.restart(observation)
        else:
            evidence.add(observation)
        self._jumped = False
