"""How a long job reports its progress."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

# Wraps the list of work and yields its items unchanged, as `tqdm` does.
Progress = Callable[[Sequence[Any]], Iterable[Any]]
