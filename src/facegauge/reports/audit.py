"""An audit as one HTML page."""

import numpy as np
from markupsafe import Markup

from facegauge.animals import CAVEAT, Audit, AuditPopulation, Cast
from facegauge.animals.audit import ALPHAS
from facegauge.animals.outcome import JITTERS
from facegauge.animals.proportions import TRAITS
from facegauge.animals.ranking import ARTICLE, BALANCED
from facegauge.reports import audit_tables
from facegauge.reports.page import (
    ACCENT,
    CONTRAST,
    FAINT,
    INK,
    MUTED,
    inline_svg,
    new_chart,
    render_page,
)
from facegauge.reports.portraits import portrait_uri

_RIVALS = ((ARTICLE, "published", CONTRAST), (BALANCED, "balanced", ACCENT))
_MOST_BARS = 30


def audit_report(audit: Audit) -> str:
    """Writes an audit up as a web page.

    Args:
        audit: What `audit_cast` returned.

    Returns:
        The HTML, which needs no other file.

    Example:
        >>> Path("audit.html").write_text(audit_report(audit_cast()), "utf-8")
    """
    cast = audit.cast
    wins = {
        str(population): _wins(
            cast,
            [audit.outcome(method, population).fairness.shares for method, _, _ in _RIVALS],
            f"Each animal's share of {population} people",
        )
        for population in AuditPopulation
    }
    if test := audit.retest:
        shares = [test.article.shares, test.balanced.shares]
        wins["photos"] = _wins(cast, shares, "Each animal's share of the people photographed")
    return render_page(
        "audit.html",
        audit=audit,
        cast=cast,
        caveat=CAVEAT,
        tables=audit_tables,
        populations=list(AuditPopulation),
        portraits=[(animal.name, portrait_uri(animal)) for animal in cast.animals[:_MOST_BARS]],
        ours=audit.outcome(BALANCED),
        theirs=audit.outcome(ARTICLE),
        wins=wins,
        ranges=_ranges(audit),
        sweep=_sweep(audit),
        jitter=_jitter(audit),
    )


def _wins(cast: Cast, shares: list[tuple[float, ...]], description: str) -> Markup:
    count = min(len(cast.names), _MOST_BARS)
    figure, axes = new_chart(width=4.3, height=1.1 + 0.22 * count)
    rows = np.arange(count)
    for shift, each, (_, label, colour) in zip((-0.2, 0.2), shares, _RIVALS, strict=True):
        axes.barh(rows + shift, each[:count], height=0.38, color=colour, label=label)
    axes.axvline(1 / len(cast.names), color=INK, linewidth=0.8, linestyle=":", label="equal")
    axes.set_yticks(rows, [name[:20] for name in cast.names[:count]])
    axes.set_ylim(count - 0.4, -0.6)
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.grid(axis="y", visible=False)
    return inline_svg(figure, description)


def _ranges(audit: Audit) -> Markup:
    figure, axes = new_chart(width=8.5, height=2.8)
    for row, (each, animals) in enumerate(zip(audit.ranges, audit.cast.proportions.T, strict=True)):
        least, most = min(*each.people, *each.animals), max(*each.people, *each.animals)
        people, dots = ((np.array(v) - least) / (most - least) for v in (each.people, animals))
        axes.barh(row, people[1] - people[0], 0.5, people[0], color=ACCENT, alpha=0.45)
        axes.plot(dots, np.full(len(dots), row), "o", color=CONTRAST, markersize=5)
    axes.set_yticks(range(6), [trait.label for trait in TRAITS])
    axes.set_xticks([0, 1], ["least", "most"])
    axes.set(xlim=(-0.02, 1.02), ylim=(5.6, -0.6))
    return inline_svg(figure, "The range of people and of animals on each proportion")


def _sweep(audit: Audit) -> Markup:
    figure, axes = new_chart(width=8.5, height=3)
    styles = zip(
        AuditPopulation, (CONTRAST, CONTRAST, MUTED, FAINT), ("-", "--", "-", "-"), strict=True
    )
    for population, colour, line in styles:
        bits = [
            step.fairness.entropy for step in audit.alpha_sweep if step.population == population
        ]
        axes.plot(ALPHAS, bits, line, marker="o", markersize=4, color=colour, label=population)
    axes.axhline(audit.outcome().fairness.entropy, color=ACCENT, label="balanced, simulated")
    axes.set(xlabel="α", ylabel="entropy, bits", xticks=ALPHAS)
    return inline_svg(figure, "Entropy of the answers against α")


def _jitter(audit: Audit) -> Markup:
    figure, axes = new_chart(width=8.5, height=2.8)
    for method, label, colour in _RIVALS:
        kept = [each.same for each in audit.outcome(method, AuditPopulation.REAL).jitter]
        axes.plot([0, *JITTERS], [1, *kept], marker="o", color=colour, label=f"{label}, jitter")
        noisy = audit.survival[str(method)]
        axes.axhline(noisy, color=colour, linestyle="--", label=f"{label}, photo noise")
    axes.set(xlabel="jitter of the percentiles", ylabel="winner kept", ylim=(0, 1.05))
    axes.yaxis.set_major_formatter("{x:.0%}")
    return inline_svg(figure, "How often the winner survives jitter and real noise")
