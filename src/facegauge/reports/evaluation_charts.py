"""The charts of an evaluation. Distances fall to the right, so green lies as on the gauge."""

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from scipy.special import ndtri

from facegauge.evaluation.evaluation_result import Evaluation
from facegauge.evaluation.intervals import share
from facegauge.evaluation.verification import usual_formula
from facegauge.matching.gauge import GREEN_FROM, YELLOW_FROM
from facegauge.reports.page import (
    ACCENT,
    CONTRAST,
    FAINT,
    GREEN,
    INK,
    MUTED,
    RED,
    YELLOW,
    inline_svg,
    new_chart,
)

_BANDS = (("green", GREEN), ("yellow", YELLOW), ("red", RED))
_DET_TICKS = np.array([1e-6, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5])
_HALF = {"width": 4.3, "height": 3.5}


def histograms(result: Evaluation) -> Markup:
    plots = result.plots
    figure, axes = new_chart(width=8.5, height=3.2)
    far, top = plots.edges[-1], 1.18 * max(plots.own.max(), plots.strangers.max())
    if gauge := plots.gauge:
        cuts = (0, gauge.distance_at(GREEN_FROM), gauge.distance_at(YELLOW_FROM), far)
        for (name, colour), left, right in zip(_BANDS, cuts, cuts[1:], strict=False):
            axes.axvspan(left, right, color=colour, alpha=0.13, linewidth=0)
            axes.text((left + right) / 2, 0.97 * top, name, color=colour, ha="center", va="top")
    for shares, label, colour in (
        (plots.own, "same person", ACCENT),
        (plots.strangers, "different people", MUTED),
    ):
        axes.stairs(shares, plots.edges, fill=True, color=colour, alpha=0.7, label=label)
    line = "threshold" if plots.gauge else "equal errors"
    axes.axvline(result.errors.threshold, color=INK, linewidth=1, linestyle="--", label=line)
    axes.set(xlim=(far, 0), ylim=(0, top), xlabel=f"{result.metric} distance", yticks=[])
    axes.grid(visible=False)
    return inline_svg(figure, "Distances within one person's photos, and between different people")


def strangers_named(result: Evaluation) -> Markup:
    figure, axes = new_chart(**_HALF)
    axes.axhline(result.stranger_rate, color=INK, linewidth=1, linestyle="--", label="asked for")
    _by_size(axes, result, "strangers_named")
    axes.set_ylabel("strangers named")
    return inline_svg(figure, "Strangers given a name, against the size of the gallery")


def missed(result: Evaluation) -> Markup:
    figure, axes = new_chart(**_HALF)
    _by_size(axes, result, "missed")
    axes.set_ylabel("enrolled people missed")
    return inline_svg(figure, "Enrolled people missed, against the size of the gallery")


def det_curve(result: Evaluation) -> Markup:
    figure, axes = new_chart(**_HALF)
    # A rate of zero has no place on these axes, so it is drawn on their edge.
    least = min(0.5 / result.stranger_pairs, 0.005), min(0.5 / result.own_pairs, 0.005)
    least = max(least[0], 5e-7), max(least[1], 5e-5)

    def place(rates: object, axis: int) -> np.typing.NDArray[np.float64]:
        return np.asarray(ndtri(np.clip(np.asarray(rates), least[axis], 0.999)))

    curve = place(result.plots.false_matches, 0), place(result.plots.misses, 1)
    axes.plot(*curve, color=ACCENT, linewidth=2, drawstyle="steps-post", label="any threshold")
    errors = result.errors
    if result.profile and errors.missed and errors.false_matches:
        here = place(errors.false_matches.value, 0), place(errors.missed.value, 1)
        axes.plot(*here, "o", color=CONTRAST, label="this profile")
    for number, axis in enumerate((axes.xaxis, axes.yaxis)):
        ticks = _DET_TICKS[least[number] <= _DET_TICKS]
        axis.set_ticks(ndtri(ticks), [share(tick) for tick in ticks])
    axes.set_xlim(ndtri(least[0]) - 0.15, 0.15)
    axes.set_ylim(ndtri(least[1]) - 0.15, 0.15)
    axes.set(xlabel="false matches", ylabel="same person missed")
    return inline_svg(figure, "Misses against false matches at every threshold")


def reliability(result: Evaluation) -> Markup:
    figure, axes = new_chart(**_HALF)
    axes.plot([0, 1], [0, 1], color=FAINT, linewidth=1, linestyle="--")
    for score, label, colour in (
        (result.usual_formula, "usual formula", CONTRAST),
        (
            result.probability or result.gauge,
            "probability" if result.probability else "gauge",
            ACCENT,
        ),
    ):
        if score:
            stated, observed, shares = np.array(
                [(b.stated, b.observed, b.share) for b in score.bins]
            ).T
            axes.plot(stated, observed, color=colour, linewidth=1.2, label=label)
            axes.scatter(stated, observed, 10 + 300 * shares, color=colour, linewidths=0)
    axes.set(xlabel="score shown", ylabel="really the same person")
    axes.yaxis.set_major_formatter("{x:.0%}")
    return inline_svg(figure, "How often pairs with each score were the same person")


def gauges(result: Evaluation) -> Markup:
    plots = result.plots
    figure, axes = new_chart(**_HALF)
    cuts = (1, GREEN_FROM, YELLOW_FROM, 0)
    for (name, colour), high, low in zip(_BANDS, cuts, cuts[1:], strict=False):
        axes.axhspan(low, high, color=colour, alpha=0.13, linewidth=0)
        axes.text(0.98 * plots.edges[-1], high - 0.03, name, color=colour, ha="left", va="top")
    tallest = plots.own.max() or 1
    axes.stairs(0.3 * plots.own / tallest, plots.edges, fill=True, color=MUTED, alpha=0.35)
    distances = np.linspace(0, plots.edges[-1], 200)
    if gauge := plots.gauge:
        shown = np.interp(distances, gauge.distances, gauge.confidences)
        axes.plot(distances, shown, color=ACCENT, linewidth=2, label="gauge")
    axes.plot(distances, usual_formula(distances), color=CONTRAST, label="usual formula")
    axes.set(xlim=(plots.edges[-1], 0), ylim=(-0.01, 1.01), xlabel="distance", ylabel="score shown")
    axes.grid(visible=False)
    return inline_svg(figure, "The gauge and the usual formula against distance")


def _by_size(axes: Axes, result: Evaluation, figure: str) -> None:
    counts = sorted({row.photos for row in result.identification}, reverse=True)
    for photos, colour, nudge in zip(counts, (ACCENT, CONTRAST), (1, 1.06), strict=False):
        rows = [r for r in result.identification if r.photos == photos and getattr(r, figure)]
        rates = [getattr(row, figure) for row in rows]
        sizes = [row.people * nudge for row in rows]
        label = f"{photos} photo{'s' * (photos > 1)}"
        axes.plot(sizes, [each.value for each in rates], "o-", ms=4, color=colour, label=label)
        lows, highs = [each.low for each in rates], [each.high for each in rates]
        axes.vlines(sizes, lows, highs, color=colour, alpha=0.4, linewidth=3)
    ticks = sorted({row.people for row in result.identification})
    axes.set(xscale="log", xlabel="people enrolled", xlim=(0.75, 1.4 * ticks[-1]))
    ticks = [size for size in ticks if size == ticks[-1] or size < 100 or 4 * size < ticks[-1]]
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:.3g}%")
