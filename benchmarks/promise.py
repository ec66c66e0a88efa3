"""Counts what happens to strangers and to enrolled people, in galleries drawn from one home."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from facegauge import Profile
from facegauge.evaluation.population import Population
from facegauge.evaluation.scores import balanced, calibration_error
from facegauge.evaluation.trials import Trial, draw_trials
from facegauge.matching.matcher import Matcher
from scripts import datasets, homes


class Rates(NamedTuple):
    strangers_named: float
    missed: float
    enrolled_called_stranger: float
    strangers_called_stranger: float
    calibration_error: float

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> "Rates":
        named, right, stranger, ruled_out = (
            np.concatenate([getattr(trial, name) for trial in trials])
            for name in ("named", "right", "stranger", "ruled_out")
        )
        error = np.nan  # fixed bands have no probability
        if trials[0].probability is not None:
            stated = np.concatenate([trial.probability for trial in trials])
            error = calibration_error(stated, right, balanced(stranger, np.ones(len(right))))
        return cls(
            named[stranger].mean(),
            1 - (named & right)[~stranger].mean(),
            ruled_out[~stranger].mean(),
            ruled_out[stranger].mean(),
            error,
        )


def rates(
    cases: Iterable[tuple[Profile, Population]], people: int, photos: int, probes: int = 20_000
) -> Rates:
    """Pooled over homes, each judged by a profile. At least one person is left as a stranger."""
    rng, trials = np.random.default_rng(1), []
    for profile, home in cases:
        gallery = {"people": min(people, home.people - 1), "photos": photos, "probes": probes}
        trials += draw_trials(home, Matcher(profile=profile), rng, **gallery)
    return Rates.of(trials)


def clip_homes(count: int = 12) -> list[Population]:
    """In each, everyone enrols from the frames of one clip and is seen in their other clips."""
    rng, frames = np.random.default_rng(1), datasets.clip_frames()
    everyone, found = homes.population(frames), []
    for _ in range(count):
        chosen = {rng.choice(sorted({s.path for s in own})) for own in homes.by_person(frames)}
        enrolled = np.array([each.path in chosen for each in frames])
        found.append(replace(everyone, probe_only=~enrolled, enrol_only=enrolled))
    return found


def passing_for_parent(profile: Profile, parents: Population, children: Population) -> np.ndarray:
    """For each family, whether the child is named in a gallery of the parent's one photo."""
    matcher = Matcher(profile=profile)
    distances = matcher.space.distances(
        *(each.points(matcher.space) for each in (children, parents))
    )
    return distances.diagonal() <= matcher.threshold
