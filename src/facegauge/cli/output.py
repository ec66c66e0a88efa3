"""What the commands print: results to stdout, progress and advice to stderr."""

import dataclasses
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

import typer

if TYPE_CHECKING:
    from rich.text import Text

Item = TypeVar("Item")

_GAUGE_CELLS = 18
_HARMLESS = "\u00a0\u202f\u3000\u200c\u200d"  # spaces and joiners that ordinary names hold


def emit(result: object) -> None:
    """Writes one JSON line; results may hold dataclasses at any depth."""
    print(json.dumps(result, default=_fields, allow_nan=False), flush=True)


def _fields(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    if not dataclasses.is_dataclass(value):
        raise TypeError(f"cannot write {type(value).__name__} as JSON")
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c in _HARMLESS else ascii(c)[1:-1] for c in text)


def encodable(text: str) -> str:
    """The text in characters that the output can take, which in a Windows pipe are few."""
    encoding = sys.stdout.encoding or "utf-8"
    if b"?" in "█░".encode(encoding, "replace"):
        text = text.replace("█", "#").replace("░", "-")
    return text.encode(encoding, "replace").decode(encoding)


def styled(text: str, style: str = "") -> "Text":
    """Text that is never read as markup."""
    from rich.text import Text

    return Text(printable(text), style)


def show(*parts: "str | Text") -> None:
    """Prints one line of results."""
    import rich
    from rich.text import Text

    line = Text.assemble(*(styled(part) if isinstance(part, str) else part for part in parts))
    line.plain = encodable(line.plain)
    if (console := rich.get_console()).is_terminal:
        console.print(line, soft_wrap=True)
    else:  # no colours to render, and several times as fast on long lists
        print(line.plain, flush=True)


def show_path(path: str, *, end: str) -> None:
    """Prints a path for another program, byte for byte. A terminal gets it as `show` would."""
    if sys.stdout.isatty():
        show(path)
    elif end in path:  # it would read as two paths, and the second could be any file
        note(f"Left out {path}, as its name holds a line break; use --null.")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(os.fsencode(path + end))
        sys.stdout.buffer.flush()


def note(text: str) -> None:
    """Prints advice, which stays out of the results."""
    print(printable(text), file=sys.stderr)


def meter(confidence: float, band: str) -> "Text":
    """The gauge as a coloured bar, with its number and its colour in words."""
    full = round(confidence * _GAUGE_CELLS)
    bar = styled("█" * full, band) + styled("░" * (_GAUGE_CELLS - full), "dim")
    return bar + styled(f" {int(confidence * 100) / 100:.2f} {band:<6}", band)


def percent(probability: float) -> str:
    """Never 0% or 100%, which no measurement can support."""
    if probability > 0.999:
        return ">99.9%"
    return "<0.1%" if probability < 0.001 else f"{probability:.1%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def progress(
    items: Iterable[Item], label: str, total: Callable[[], int] | None = None
) -> Iterator[Item]:
    """Passes items through, with a bar on stderr if that is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    import rich
    from rich import progress as bars
    from rich.console import Console

    # On one screen, results and the bar must share a console to keep out of each other's way.
    together = sys.stdout.isatty()
    console = rich.get_console() if together else Console(stderr=True)
    columns = (label, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=together) as bar:
        task = bar.add_task(label, total=total and total())
        for item in items:
            yield item
            bar.advance(task)


def finish(*, failed: bool) -> None:
    """Exit status 1 if some input failed."""
    if failed:
        raise typer.Exit(1)
