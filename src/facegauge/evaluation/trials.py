"""Draws galleries from labelled embeddings and records what probes meet in them."""

from dataclasses import dataclass

import numpy as np

from facegauge.arrays import Bools, Floats, Ints
from facegauge.evaluation.population import Population
from facegauge.matching.matcher import Matcher

_SIZES = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
    """One gallery, and for each probe the nearest person in it."""

    matcher: Matcher  # for a gallery of this size and spacing
    probe: Ints  # rows of the population
    nearest: Ints  # people of the population
    distance: Floats
    traits: tuple[Floats, Floats]  # of the probe, and of the nearest template
    photos: Ints  # enrolled for the nearest person
    right: Bools  # the nearest person is the probe's
    stranger: Bools  # the probe's person is not enrolled
    ruled_out: Bools  # its verdict is `stranger`

    @property
    def named(self) -> Bools:
        return self.distance <= self.matcher.threshold

    @property
    def probability(self) -> Floats | None:
        return self.matcher.probability(self.distance, photos=self.photos, points=self.traits)

    @property
    def weights(self) -> Floats:
        """Per probe, summing to 1, so that strangers make up half."""
        strangers = int(self.stranger.sum())
        enrolled = len(self.stranger) - strangers
        return np.where(self.stranger, 0.5 / max(strangers, 1), 0.5 / max(enrolled, 1))


def draw_trials(
    population: Population,
    matcher: Matcher,
    rng: np.random.Generator,
    *,
    people: int,
    photos: int,
    probes: int = 20_000,
) -> list[Trial]:
    """Galleries of one size, enough of them to try up to so many strangers in all."""
    each, points = min(max(20 * people, 60), 1000), population.points(matcher.space)
    trials, traits_of = [], matcher.space.traits
    for _ in range(max(1, probes // each)):
        chosen, enrolled = draw_gallery(population, rng, people=people, photos=photos)
        templates = population.templates(matcher.index.space, enrolled)
        sized = matcher.resized(len(chosen), matcher.space.spacing(templates))
        unused, is_known = ~population.enrol_only, np.isin(population.person, chosen)
        unused[np.concatenate(enrolled)] = False
        known, unknown = (np.flatnonzero(unused & kind) for kind in (is_known, ~is_known))
        probe = np.concatenate([rng.permutation(kind)[:each] for kind in (known, unknown)])
        found = sized.compare(points[probe], templates)
        best = found.distances.argmin(axis=1)
        trials.append(
            Trial(
                matcher=sized,
                probe=probe,
                nearest=chosen[best],
                distance=found.distances[np.arange(len(probe)), best],
                traits=(traits_of(points[probe]), traits_of(templates)[best]),
                photos=np.array([len(rows) for rows in enrolled])[best],
                right=chosen[best] == population.person[probe],
                stranger=~is_known[probe],
                ruled_out=sized.rules_out(found).all(axis=1) & population.conclusive[probe],
            )
        )
    return trials


def draw_gallery(
    population: Population, rng: np.random.Generator, *, people: int, photos: int
) -> tuple[Ints, list[Ints]]:
    """Up to so many people, and up to so many rows to enrol for each.

    People with a photo to spare are chosen first, so that there are misses to count.
    """
    order = rng.permutation(population.people)
    order = order[population.enrollable[order] > 0]
    chosen = order[np.argsort(population.photos[order] <= photos, kind="stable")][:people]
    usable = (rows[~population.probe_only[rows]] for rows in (population.rows[p] for p in chosen))
    return chosen, [rng.permutation(rows)[:photos] for rows in usable]


def gallery_sizes(people: int, most: int = _SIZES[-1]) -> list[int]:
    """Sizes to try among so many people, leaving at least a fifth of them as strangers."""
    largest = min(people - max(1, people // 5), most)
    return [size for size in _SIZES if size * 1.5 <= largest] + [largest]


def photo_counts(population: Population) -> list[int]:
    """One photo each, and up to three if enough people then have one to spare."""
    spare = population.photos[population.photos > 1] - 1
    return sorted({1, min(3, int(np.quantile(spare, 0.7))) if len(spare) else 1})
