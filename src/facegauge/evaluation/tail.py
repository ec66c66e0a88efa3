"""How near strangers come, judged cautiously from however few people there are."""

import numpy as np
from scipy.special import gammaincinv, ndtri, stdtrit

from facegauge.arrays import Floats
from facegauge.evaluation.fitting import rounded
from facegauge.evaluation.trials import Population
from facegauge.matching.profile import Table
from facegauge.matching.space import EmbeddingSpace

_AIM = 0.5  # of the promised rate, since new people differ from these
_EXPONENTS = np.arange(-8, 0, 0.5)
_LEAST_COUPLES = 10  # of people beyond a quantile, for it to count as measured
_HEAVINESS = 30  # Student's degrees of freedom at most: look-alikes are commoner than Gauss says
_MOST_PEOPLE, _MOST_PROBES, _MOST_PHOTOS = 2000, 3000, 10


def measure_strangers(
    population: Population, space: EmbeddingSpace, rng: np.random.Generator
) -> tuple[Table, float]:
    """A profile's `false_matches` and `spacing`.

    Averaging photos brings a template nearer to strangers too, so each row takes the nearer of
    two measurements: against one photo, and against the mean of many.
    """
    people = rng.permutation(population.people)[:_MOST_PEOPLE]
    rows = [rng.permutation(population.rows[person])[:_MOST_PHOTOS] for person in people]
    probed = [own[: max(1, _MOST_PROBES // len(people))] for own in rows]
    probes = space.points(population.embeddings[np.concatenate(probed)])
    other = population.person[np.concatenate(probed), None] != people
    singles = space.points(population.embeddings[[own[0] for own in rows]])
    means = np.stack([space.template(population.embeddings[own]) for own in rows])
    tails = [
        cautious_tail(space.distances(probes, templates)[other], len(people))
        for templates in (singles, means)
    ]
    table = zip(_EXPONENTS.tolist(), map(rounded, np.minimum(*tails)), strict=True)
    return tuple(table), rounded(space.spacing(means) or 0)


def cautious_tail(distances: Floats, people: int) -> Floats:
    """For each exponent, a distance that at most that share of strangers' comparisons fall below.

    As far as the couples of people reach, it is a 95% bound on the measured quantile. From there
    on it follows Student's t, whose tail is the heavier the fewer people there are.
    """
    couples = people * (people - 1) / 2
    shares = _AIM * 10**_EXPONENTS
    measured = shares * couples >= _LEAST_COUPLES
    bounds = gammaincinv(shares[measured] * couples, 0.05) / couples
    *quantiles, median = np.quantile(distances, [*bounds, 0.5])
    spread = float(np.sqrt(np.mean((median - distances[distances <= median]) ** 2)))
    last_share, last = 0.5, median
    if quantiles:
        last_share, last = shares[measured][0], quantiles[0]
        spread = max(spread, (last - median) / ndtri(bounds[0]))
    freedom = min(max(couples - 1, 1), _HEAVINESS)
    further = stdtrit(freedom, shares[~measured]) - stdtrit(freedom, last_share)
    return np.append(last + spread * np.sqrt(1 + 2 / people) * further, quantiles)
