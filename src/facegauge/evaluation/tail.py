"""How near strangers come, judged cautiously from however few people there are."""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaincinv, ndtri, stdtrit

from facegauge.arrays import Floats
from facegauge.evaluation.population import Cohort, Population
from facegauge.matching.normalisation import POORNESS
from facegauge.matching.schema import Rows
from facegauge.matching.space import EmbeddingSpace

_AIM = 0.5  # of the promised rate, since new people differ from these
_EXPONENTS = np.arange(-8, 0, 0.5)
_LEAST_COUPLES = 10  # of people beyond a quantile, for it to count as measured
_HEAVINESS = 30  # Student's degrees of freedom at most: look-alikes are commoner than Gauss says
_MOST_PEOPLE, _MOST_PROBES, _MOST_PHOTOS = 2000, 3000, 10
_MIXED_AIM = 0.35  # all poor cameras are pooled, and strangers come twice as often on some


def rounded(value: float, digits: int = 4) -> float:
    """To so many significant digits, as other models' distances come in any unit."""
    return float(f"{value:.{digits}g}")


def measure_strangers(
    population: Population, space: EmbeddingSpace, rng: np.random.Generator
) -> tuple[Rows, float]:
    """A profile's `false_matches` and `spacing`.

    Averaging photos brings a template nearer to strangers too, so each row takes the nearer of
    two measurements: against one photo, and against the mean of many.
    """
    people = rng.permutation(population.people)[:_MOST_PEOPLE]
    rows = [rng.permutation(population.rows[person])[:_MOST_PHOTOS] for person in people]
    probed = [own[: max(1, _MOST_PROBES // len(people))] for own in rows]
    probes = population.points(space, np.concatenate(probed))
    other = population.person[np.concatenate(probed), None] != people
    singles = population.templates(space, [own[:1] for own in rows])
    means = population.templates(space, rows)
    tails = [
        cautious_tail(space.distances(probes, templates)[other], len(people))
        for templates in (singles, means)
    ]
    return as_curve(np.minimum(*tails)), rounded(space.spacing(means) or 0)


def as_curve(tail: Floats) -> Rows:
    """The distances of `cautious_tail`, each with its exponent."""
    return tuple(zip(_EXPONENTS.tolist(), map(rounded, tail), strict=True))


def relatives_curve(parents: Population, children: Population, space: EmbeddingSpace) -> Rows:
    """A profile's `relatives`, from one photo of each; row n of both is one family."""
    distances = space.distances(children.points(space), parents.points(space)).diagonal()
    return _quantiles(distances, (-2, -1, -0.5), 1)


def mixed_curve(
    cohorts: Sequence[Cohort], space: EmbeddingSpace, rng: np.random.Generator
) -> Rows | None:
    """A profile's `mixed_false_matches`, from homes that enrol on one camera and use another."""
    found = []
    for home in (home for cohort in cohorts for home in cohort.homes if home.enrol_only.any()):
        people = rng.permutation(np.flatnonzero(home.enrollable))[:100]
        enrolled = [own[home.enrol_only[own]] for own in (home.rows[each] for each in people)]
        points = home.points(space)
        poor = space.traits(points)[:, POORNESS] >= 1
        distances = space.distances(points[poor], home.templates(space, enrolled))
        strangers = distances[home.person[poor, None] != people]
        found.append(_quantiles(strangers, (-4, -3, -2, -1), _MIXED_AIM))
    return tuple(map(min, zip(*found, strict=True))) or None


def _quantiles(distances: Floats, exponents: Sequence[float], aim: float) -> Rows:
    return tuple((x, rounded(float(np.quantile(distances, aim * 10.0**x)))) for x in exponents)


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
