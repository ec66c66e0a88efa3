"""An evaluation as one HTML page."""

from pathlib import PureWindowsPath

from markupsafe import Markup, escape

from facegauge.evaluation.evaluation_result import Evaluation
from facegauge.evaluation.intervals import share
from facegauge.reports import evaluation_charts
from facegauge.reports.page import render_page
from facegauge.reports.templating import data_uri


def evaluation_report(evaluation: Evaluation, *, faces: bool = True) -> str:
    """Writes an evaluation up as a web page.

    Args:
        evaluation: What `evaluate` returned.
        faces: Whether to show the faces of the hardest pairs.

    Returns:
        The HTML, which needs no other file. It holds names, so keep it as private as the photos.

    Example:
        >>> page = evaluation_report(evaluate("photos/"))
        >>> Path("report.html").write_text(page, "utf-8")
    """
    return render_page(
        "evaluation.html",
        result=evaluation,
        charts=evaluation_charts,
        share=share,
        with_code=_with_code,
        picture=lambda crop: data_uri(crop, "image/jpeg") if crop and faces else None,
        file_name=lambda file: PureWindowsPath(file).name,  # takes either slash
    )


def _with_code(sentence: str) -> Markup:
    """What stands between backticks is set as code."""
    parts = enumerate(sentence.split("`"))
    return Markup("").join(
        Markup("<code>{}</code>").format(part) if odd % 2 else escape(part) for odd, part in parts
    )
