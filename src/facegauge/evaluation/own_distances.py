"""Records how far a person's new photos lie from their template, so that misses can be foreseen."""

import numpy as np

from facegauge.arrays import Floats
from facegauge.evaluation.population import Population
from facegauge.evaluation.tail import rounded
from facegauge.matching.profile import OwnDistances
from facegauge.matching.space import EmbeddingSpace

_PHOTOS = (1, 2, 3, 5)
_SHARES = (0, 0.02, 0.1, 0.25, 0.5, 0.65, 0.75, 0.85, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 1)
_MOST_PEOPLE, _MOST_PROBES = 2000, 20
_TEMPLATES = 5  # drawn for each person
_LEAST_PEOPLE = 5  # with a photo to spare; fewer would only describe themselves


def measure_own_distances(
    population: Population, space: EmbeddingSpace
) -> tuple[OwnDistances, ...]:
    """A profile's `own_distances`, for each number of photos that enough people can spare."""
    rng, measured = np.random.default_rng(0), []
    for photos in _PHOTOS:
        able = [rows for rows in population.rows if len(rows) > photos][:_MOST_PEOPLE]
        if len(able) < (1 if photos == 1 else _LEAST_PEOPLE):
            break
        people = []
        for rows in able:
            draws = [rng.permutation(rows)[: photos + _MOST_PROBES] for _ in range(_TEMPLATES)]
            templates = population.templates(space, [each[:photos] for each in draws])
            probes = population.points(space, np.concatenate([each[photos:] for each in draws]))
            distances = space.distances(probes, templates).reshape(_TEMPLATES, -1, _TEMPLATES)
            people.append(distances.diagonal(axis1=0, axis2=2).ravel())
        measured.append(summarise_own_distances(people, photos))
    return tuple(measured)


def summarise_own_distances(people: list[Floats], photos: int) -> OwnDistances:
    """From each person's distances to their own template. Every person counts once."""
    weights = np.concatenate([np.full(len(own), 1 / len(own)) for own in people])
    distances = np.quantile(np.concatenate(people), _SHARES, weights=weights, method="inverted_cdf")
    quantiles = tuple(zip(_SHARES, map(rounded, distances), strict=True))
    return OwnDistances(photos=photos, people=len(people), quantiles=quantiles)


def distances_to_templates(population: Population, space: EmbeddingSpace) -> tuple[Floats, Floats]:
    """From each photo to its person's other photos, and to each other person. For a few people."""
    people = [rows[: 10 * _MOST_PROBES] for rows in population.rows]
    templates, own, others = population.templates(space, people), [], []
    for person, rows in enumerate(people):
        points = population.points(space, rows)
        others.append(np.delete(space.distances(points, templates), person, axis=1).ravel())
        if len(rows) > 1:
            rest = population.templates(space, [np.delete(rows, at) for at in range(len(rows))])
            own.append(space.distances(points, rest).diagonal())
    return np.concatenate(own), np.concatenate(others)
