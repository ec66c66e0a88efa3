"""Knows the reports that facegauge saved, so that only those are replaced."""

import re
from collections.abc import Iterable
from pathlib import Path

from facegauge.errors import UsageError
from facegauge.files import StrPath, check_output

# How the title of each command's report starts, in the templates of every version.
_TITLES = {"evaluate": "How well are these faces told apart?", "cast audit": "Audit of "}


def check_report_path(
    path: Path, command: str, *, overwrite: bool, inputs: Iterable[StrPath | None]
) -> None:
    """Refuses a name that is not a web page's, or that another file has."""

    def is_report(existing: Path) -> object:
        with existing.open(encoding="utf-8", errors="replace") as file:
            title = f"<title>{re.escape(_TITLES[command])}[^<]* · facegauge</title>"
            return re.search(title, file.read(4000))

    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{path}: the report is a web page; end its name with .html")
    check_output(path, f"a report from `{command}`", is_report, overwrite=overwrite, inputs=inputs)
