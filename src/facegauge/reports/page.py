"""Self-contained HTML reports: one string, no scripts, nothing loaded from elsewhere.

A report is a template in `templates/` that extends `page.html`, plus charts:

    figure, axes = new_chart()
    axes.bar(names, wins, color=ACCENT)
    html = render_page("audit.html", wins=inline_svg(figure, "Wins per animal"))

Draw with the colours named here. In the page each becomes a CSS variable, so that one chart
suits both the light and the dark theme. Whatever is given a `label` is listed in a legend.
"""

import io
import re
import warnings
import zlib

from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from facegauge.reports.templating import render

# CSS variable: (light, dark)
_THEME = {
    "page": ("#f7f4ee", "#16181d"),
    "surface": ("#fffefc", "#1f2229"),
    "ink": ("#22252c", "#ecebe7"),
    "muted": ("#666b76", "#a2a7b3"),
    "rule": ("#e4e0d6", "#353a45"),
    "accent": ("#1f6f8b", "#62b8d6"),
    "contrast": ("#c4602a", "#f09a63"),
    "faint": ("#b3b0a8", "#6b717e"),
    "green": ("#27794b", "#5fc48b"),
    "yellow": ("#b98700", "#e8c04a"),
    "red": ("#bf3a36", "#f07f78"),
}
INK = _THEME["ink"][0]
MUTED = _THEME["muted"][0]
RULE = _THEME["rule"][0]
ACCENT = _THEME["accent"][0]  # ours, or the main series
CONTRAST = _THEME["contrast"][0]  # what it is set against
FAINT = _THEME["faint"][0]  # a baseline
GREEN = _THEME["green"][0]
YELLOW = _THEME["yellow"][0]
RED = _THEME["red"][0]

_PHONE_WIDTH = 4.3  # inches; at this width a chart's labels can be read on a phone
_LABEL_SIZE = 10  # points
_VARIABLES = {light: name for name, (light, _) in _THEME.items()} | {"#000000": "ink"}


def render_page(template: str, **values: object) -> str:
    """Fills a template. Every value is escaped, except a chart from `inline_svg`."""
    return render(template, theme=_THEME, **values)


def new_chart(*, width: float = 7.5, height: float = 3.2) -> tuple[Figure, Axes]:
    """A figure in the house style, sized in inches. Halve the width for two side by side."""
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(RULE)
    axes.tick_params(which="both", labelcolor=MUTED, labelsize=_LABEL_SIZE, length=0, pad=5)
    axes.xaxis.label.set_color(MUTED)
    axes.yaxis.label.set_color(MUTED)
    axes.grid(color=RULE, linewidth=0.6)
    axes.set_axisbelow(True)
    return figure, axes


def inline_svg(figure: Figure, description: str) -> Markup:
    """The figure as SVG; `description` is what a screen reader says for it.

    A wide figure is drawn a second time for phones, where shrinking it would shrink its labels.
    """
    width, height = figure.get_size_inches()
    if width <= _PHONE_WIDTH:
        return _svg(figure, description, "chart", legend_columns=3)
    wide = _svg(figure, description, "chart wide", legend_columns=5)
    figure.set_size_inches(_PHONE_WIDTH, height + 0.4)
    return wide + _svg(figure, description, "chart narrow", legend_columns=2)


def _svg(figure: Figure, description: str, classes: str, *, legend_columns: int) -> Markup:
    if any(axes.get_legend_handles_labels()[0] for axes in figure.axes):
        figure.legends.clear()
        figure.legend(
            loc="outside upper center",
            ncols=legend_columns,
            fontsize=_LABEL_SIZE,
            frameon=False,
            columnspacing=1,
            handlelength=1.4,
            handletextpad=0.4,
        )
    for text in figure.findobj(Text):
        if not text.get_text().startswith(r"$\mathdefault"):  # but a log axis's own labels are
            text.set_parse_math(False)  # users' names are not TeX
    buffer = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format="svg", transparent=True)
    document = buffer.getvalue()
    size = re.findall(r'viewBox="[^"]*"', document)[0]
    # Skips the prologue, the metadata and a style sheet that would apply to the whole page.
    body = re.sub(r"<!--.*?-->", "", document[document.index('<g id="figure_1"') :], flags=re.S)
    body = re.sub(r"(?<=: )#[0-9a-f]{6}", _as_variable, body)
    body = _with_own_ids(body, prefix=f"c{zlib.crc32((classes + description).encode()):x}")
    body = re.sub(r"\s+", " ", body)
    label = escape(description)
    return Markup(f'<svg class="{classes}" role="img" aria-label="{label}" {size}>{body}')


def _as_variable(colour: re.Match[str]) -> str:
    name = _VARIABLES.get(colour[0])
    return f"var(--{name})" if name else colour[0]


def _with_own_ids(svg: str, prefix: str) -> str:
    """Matplotlib's ids are partly random and partly the same in every chart; these are neither."""
    numbers: dict[str, int] = {}
    return re.sub(
        r'( id="|href="#|url\(#)([^")]+)',
        lambda found: f"{found[1]}{prefix}-{numbers.setdefault(found[2], len(numbers))}",
        svg,
    )
