"""Tries a way of fitting on people whom the fit did not see."""

from dataclasses import dataclass

import numpy as np

from facegauge.evaluation.fitter import Fitter
from facegauge.evaluation.identification import Identification, identification
from facegauge.evaluation.population import Cohort, Population
from facegauge.evaluation.trials import draw_trials, gallery_sizes, photo_counts
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import Profile

_FOLDS = 3


@dataclass(frozen=True, slots=True)
class Comparison:
    """The same galleries and probes, under the old profile and the new.

    Attributes:
        before: The results under the old profile.
        after: The results under the new one.
    """

    before: Identification
    after: Identification


def validate(
    population: Population, before: Profile, base: Profile, rng: np.random.Generator, *, lean: bool
) -> tuple[Comparison, ...]:
    """Holds out each share of the people in turn. Empty if there are too few to split."""
    folds = min(_FOLDS, population.people // 2)
    if folds < 2:
        return ()
    splits = [
        (Fitter([Cohort([seen])], base, rng).fit(lean=lean)[0], held)
        for seen, held in population.folds(folds, rng)
    ]
    photos, seed = photo_counts(population)[-1], rng.integers(2**32)

    def tried(cases: list[tuple[Profile, Population]], size: int) -> Identification:
        draws = np.random.default_rng(seed)
        gallery = {"people": size, "photos": photos, "probes": 8000}
        drawn = [
            (held, draw_trials(held, Matcher(profile=profile), draws, **gallery))
            for profile, held in cases
        ]
        return identification(drawn, draws, photos=photos)

    return tuple(
        Comparison(tried([(before, held) for _, held in splits], size), tried(splits, size))
        for size in gallery_sizes(population.people // folds)
    )
