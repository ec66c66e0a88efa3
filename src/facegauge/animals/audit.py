"""Puts a cast through the matcher's own ranking, on simulated and on real people."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from facegauge.animals.balance import load_balanced
from facegauge.animals.cast import Cast, CastSource
from facegauge.animals.frontality import Frontality
from facegauge.animals.outcome import AuditPopulation, Fairness, Outcome
from facegauge.animals.proportions import TRAIT_NAMES
from facegauge.animals.ranking import ARTICLE, BALANCED, Method, Percentile, Ranker, Raw
from facegauge.animals.retest import Agreement, Retest
from facegauge.errors import PhotoError, UsageError
from facegauge.vision import Face

METHODS: tuple[Method, ...] = (Raw(), Percentile(), ARTICLE, BALANCED)
ALPHAS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5)
SIZE, LARGEST_SIZE = 20_000, 200_000


@dataclass(frozen=True, slots=True)
class AlphaStep:
    """The published method's correction at one strength.

    Attributes:
        population: Who was matched.
        alpha: The strength of the correction; 0 is none.
        fairness: How evenly the animals won.
        changed: The share of answers that differ from those without a correction.
    """

    population: AuditPopulation
    alpha: float
    fairness: Fairness
    changed: float


@dataclass(frozen=True, slots=True)
class TraitRange:
    """How far people and animals range on one proportion, measured alike.

    Attributes:
        trait: The proportion's name.
        people: Its 1st and 99th percentile among people.
        animals: Its least and greatest value among the animals.
    """

    trait: str
    people: tuple[float, float]
    animals: tuple[float, float]


@dataclass(frozen=True, slots=True)
class PhotoTest:
    """How well real photos of the same person agreed.

    Attributes:
        photos: How many photos were given.
        used: How many were measured. The others were unreadable, had no face, or were turned.
        article: The agreement under the published method.
        balanced: The agreement under the default method.
        groups: The agreement for each group of people, under the default method.
    """

    photos: int
    used: int
    article: Retest
    balanced: Retest
    groups: Mapping[str, Retest]


@dataclass(frozen=True, slots=True, kw_only=True)
class Audit:
    """Every figure of an audit. None is an accuracy, as no animal is the right one.

    Attributes:
        seed: The seed of the simulated people.
        size: The number of people in each simulated population.
        outcomes: One for each method and population.
        alpha_sweep: The published method's correction at several strengths.
        ranges: The range of each proportion.
        survival: For each method, how often the winner stays the same in another photo.
        retest: The results on your photos; None if you gave none.
    """

    cast: Cast = field(repr=False)
    seed: int
    size: int
    outcomes: tuple[Outcome, ...]
    alpha_sweep: tuple[AlphaStep, ...]
    ranges: tuple[TraitRange, ...]
    survival: Mapping[str, float]
    retest: PhotoTest | None

    def outcome(
        self, method: Method = BALANCED, population: AuditPopulation = AuditPopulation.SIMULATED
    ) -> Outcome:
        """Picks one of the outcomes.

        Args:
            method: `Balanced()`, `Raw()`, `Percentile()` or `Percentile(alpha=0.5)`.
            population: Who was matched.

        Returns:
            That method's figures on that population.
        """
        wanted = (str(method), population)
        return next(each for each in self.outcomes if (each.method, each.population) == wanted)

    def __str__(self) -> str:
        return "\n".join(map(str, self.outcomes))


def audit_cast(
    cast: CastSource = None,
    *,
    seed: int = 0,
    size: int = SIZE,
    faces: Iterable[tuple[str, Face | PhotoError]] | None = None,
    groups: Mapping[str, str] | None = None,
) -> Audit:
    """Measures how fair a cast is, and how repeatable its answers are.

    Args:
        cast: A cast or its file; None means the shipped one.
        seed: The seed of the simulated people.
        size: The number of people in each simulated population, 100 to 200,000.
        faces: Pairs of a name and a face, as `AnimalMatcher.find_people` yields them. They add a
            test of whether a person's photos agree.
        groups: The group of each of those names.

    Returns:
        All the figures. `audit_report` makes a web page of them.

    Raises:
        CastError: The cast cannot be read.
        PhotoError: None of `faces` looks at the camera.
        UsageError: The size or seed is out of range, or there are groups but no faces.

    Example:
        >>> audit_cast().outcome().fairness.spread < 1.5
        True
    """
    if not 100 <= size <= LARGEST_SIZE or seed < 0:
        raise UsageError(f"expected a size of 100 to {LARGEST_SIZE:,} and a seed of 0 or more")
    if groups and faces is None:
        raise UsageError("groups divide people's photos; give those too")
    cast = load_balanced(cast)
    rankers = [Ranker(cast, method) for method in METHODS]
    people = np.quantile(cast.flat.values, [0.01, 0.99], axis=0).T.tolist()
    animals = np.quantile(cast.proportions, [0, 1], axis=0).T.tolist()
    return Audit(
        cast=cast,
        seed=seed,
        size=size,
        retest=None if faces is None else _retest(cast, faces, groups or {}),
        outcomes=tuple(
            Outcome.of(ranker, population, size=size, seed=seed)
            for ranker in rankers
            for population in AuditPopulation
        ),
        alpha_sweep=tuple(
            step for population in AuditPopulation for step in _sweep(cast, population, size, seed)
        ),
        ranges=tuple(map(TraitRange, TRAIT_NAMES, map(tuple, people), map(tuple, animals))),
        survival={str(ranker.method): _survival(ranker, seed) for ranker in rankers},
    )


def _sweep(cast: Cast, population: AuditPopulation, size: int, seed: int) -> list[AlphaStep]:
    people = population.draw(cast.flat, size, np.random.default_rng(seed))
    winners = [Ranker(cast, Percentile(alpha=alpha)).winners(people) for alpha in ALPHAS]
    return [
        AlphaStep(
            population,
            alpha,
            Fairness.of(np.bincount(won, minlength=len(cast.animals))),
            float((won != winners[0]).mean()),
        )
        for alpha, won in zip(ALPHAS, winners, strict=True)
    ]


def _survival(ranker: Ranker, seed: int) -> float:
    """The mean of what a result reports as `survival`, over the reference people."""
    rng, people = np.random.default_rng(seed), ranker.reference.values
    others = [rng.choice(ranker.reference.other_photos(each[None]), 10) for each in people]
    return float((ranker.winners(np.array(others)) == ranker.winners(people)[:, None]).mean())


def _retest(
    cast: Cast, faces: Iterable[tuple[str, Face | PhotoError]], groups: Mapping[str, str]
) -> PhotoTest:
    rankers = (Ranker(cast, ARTICLE), Ranker(cast, BALANCED))
    measured: dict[str, list[object]] = {}
    photos = 0
    for person, face in faces:
        photos += 1
        if isinstance(face, Face) and Frontality.of(face).passes:
            measured.setdefault(person, []).append([ranker.measure(face) for ranker in rankers])
    if not measured:
        raise PhotoError(f"none of the {photos} photos shows a face that looks at the camera")
    article, balanced = (
        {who: Agreement.among(np.array(each)[:, index], ranker) for who, each in measured.items()}
        for index, ranker in enumerate(rankers)
    )
    members: dict[str, list[Agreement]] = {}
    for person in filter(groups.__contains__, balanced):
        members.setdefault(groups[person], []).append(balanced[person])
    return PhotoTest(
        photos,
        sum(map(len, measured.values())),
        Retest.over(list(article.values())),
        Retest.over(list(balanced.values())),
        {group: Retest.over(members[group]) for group in sorted(members)},
    )
