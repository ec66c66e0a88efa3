"""Timing, and printing the figures as Markdown."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

FACEGAUGE = str(Path(sys.executable).with_name("facegauge"))


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def median_ms(job: Callable[..., object], inputs: Iterable[object]) -> float:
    """The median time of `job` over the inputs, after one call to warm it."""
    inputs = list(inputs)
    job(inputs[0])
    return 1000 * statistics.median(seconds(lambda each=each: job(each)) for each in inputs)


def command(*arguments: object) -> None:
    """Runs facegauge in a fresh process."""
    line = [FACEGAUGE, *map(str, arguments)]
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def heading(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    texts = (f"{c:,.{0 if c >= 100 else 1}f}" if isinstance(c, float) else str(c) for c in cells)
    print("|", " | ".join(texts), "|", flush=True)
