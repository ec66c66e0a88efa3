"""Rewrites the tables in docs/methods/cast.md from an audit of the shipped cast.

python -m scripts.cast_docs
"""

import re
from pathlib import Path

from facegauge.animals import Audit, audit_cast
from facegauge.reports import audit_tables

PAGE = Path(__file__).resolve().parents[1] / "docs/methods/cast.md"
TABLE = re.compile(r"(<!-- audit: (\w+) -->\n)(?:\|.*\n)*")


def with_current_tables(page: str, audit: Audit) -> str:
    """The page with a fresh table under each `<!-- audit: NAME -->`."""

    def fresh(found: re.Match[str]) -> str:
        subject = audit.cast if found[2] == "animals" else audit
        grid = getattr(audit_tables, found[2])(subject)
        lines = [grid.headers, ["---"] + ["--:"] * (len(grid.headers) - 1), *grid.rows]
        return found[1] + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)

    return TABLE.sub(fresh, page)


def main() -> None:
    page = with_current_tables(PAGE.read_text(encoding="utf-8"), audit_cast())
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
