"""An audit's figures as text, so that the terminal, the report and the docs say the same."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from facegauge.animals import Audit, AuditPopulation, Cast
from facegauge.animals.audit import ALPHAS, METHODS, PhotoTest
from facegauge.animals.outcome import JITTERS
from facegauge.animals.proportions import TRAITS
from facegauge.animals.ranking import ARTICLE, BALANCED
from facegauge.animals.retest import Retest


@dataclass(frozen=True, slots=True)
class Grid:
    """A titled table of text."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


def spreads(audit: Audit) -> Grid:
    rows = [
        [str(method), *(str(audit.outcome(method, each).fairness) for each in AuditPopulation)]
        for method in METHODS
    ]
    return Grid("Spread: commonest animal over rarest", ["Method", *_titles(AuditPopulation)], rows)


def entropies(audit: Audit) -> Grid:
    rows = [
        [
            str(method),
            *(f"{audit.outcome(method, p).fairness.entropy:.3f}" for p in AuditPopulation),
        ]
        for method in METHODS
    ]
    title = f"Entropy, of {np.log2(len(audit.cast.animals)):.3f} bits"
    return Grid(title, ["Method", *_titles(AuditPopulation)], rows)


def wins(audit: Audit, population: AuditPopulation = AuditPopulation.SIMULATED) -> Grid:
    outcomes = [audit.outcome(method, population) for method in METHODS]
    distances = audit.outcome(ARTICLE, population).mean_distances
    rows = [
        [name, *(f"{each.fairness.shares[i]:.1%}" for each in outcomes), f"{distances[i]:.3f}"]
        for i, name in enumerate(audit.cast.names)
    ]
    headers = ["Animal", *_titles(METHODS), "Mean distance"]
    return Grid(f"Wins, {population} people", headers, rows)


def sweep(audit: Audit) -> Grid:
    rows = [
        [
            f"{alpha:g}",
            *(f"{s.fairness}, {s.changed:.0%}" for s in audit.alpha_sweep if s.alpha == alpha),
        ]
        for alpha in ALPHAS
    ]
    return Grid("Spread and answers changed, by α", ["α", *_titles(AuditPopulation)], rows)


def steadiness(audit: Audit, population: AuditPopulation = AuditPopulation.REAL) -> Grid:
    rows = [
        [
            str(method),
            *(
                f"{j.same:.0%} / {j.shortlisted:.1%}"
                for j in audit.outcome(method, population).jitter
            ),
        ]
        for method in METHODS
    ]
    headers = ["Method", *(f"Jitter {sigma:g}" for sigma in JITTERS)]
    if population is AuditPopulation.REAL:
        headers.append("Photo noise")
        for row in rows:
            row.append(f"{audit.survival[row[0]]:.0%}")
    return Grid(f"Winner kept / still shown, {population} people", headers, rows)


def percentages(audit: Audit, population: AuditPopulation = AuditPopulation.REAL) -> Grid:
    rows = [
        [
            each.method,
            "{0:.0f}–{2:.0f} ({1:.0f})".format(*each.winner_percent),
            *(f"{share:.1%}" for share in (each.clamped, each.disordered, each.outshone)),
        ]
        for each in (audit.outcome(method, population) for method in METHODS)
    ]
    headers = ["Method", "Winner's (median)", "At a clamp", "Out of order", "Runner-up higher"]
    return Grid(f"Percentages shown, {population} people", headers, rows)


def ranges(audit: Audit) -> Grid:
    rows = [
        [trait.label, *(" to ".join(map(_figure, ends)) for ends in (each.people, each.animals))]
        for trait, each in zip(TRAITS, audit.ranges, strict=True)
    ]
    return Grid("Ranges", ["Proportion", "People, 1st to 99th percentile", "Animals"], rows)


def retests(test: PhotoTest) -> Grid:
    def row(label: str, retest: Retest) -> list[str]:
        rates = (retest.same, retest.shortlisted, retest.three_against_three)
        return [label, f"{retest.people:,}", *(str(rate or "–") for rate in rates)]

    rows = [row(str(ARTICLE), test.article), row(str(BALANCED), test.balanced)]
    rows += [row(f"{BALANCED}: {group}", retest) for group, retest in test.groups.items()]
    headers = ["Method", "People", "Same animal", "Among the five", "Three against three"]
    return Grid(f"Retest on {test.used:,} usable photos of {test.photos:,}", headers, rows)


def animals(cast: Cast, *, intervals: bool = False) -> Grid:
    rows = [
        [
            animal.name,
            str(animal.faces),
            *(
                _figure(value) + (f" ({_figure(low)} to {_figure(high)})" if intervals else "")
                for value, low, high in zip(
                    animal.proportions, animal.low, animal.high, strict=True
                )
            ),
        ]
        for animal in cast.animals
    ]
    labels = _titles(trait.label for trait in TRAITS)
    return Grid("Median proportions", ["Animal", "Faces", *labels], rows)


def _titles(names: Iterable[object]) -> list[str]:
    return [str(name).capitalize() for name in names]


def _figure(value: float) -> str:
    return f"{value:.2f}" if abs(value) < 2 else f"{value:.0f}"
