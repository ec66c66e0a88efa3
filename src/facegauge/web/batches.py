"""Photos that were uploaded in several requests, and wait in memory for one decision."""

import asyncio
import secrets
from dataclasses import dataclass, field

from facegauge.people.examining import ExaminedFile
from facegauge.web.refusals import RefusedError

MOST_BATCHES = 16
MOST_FACES = 20_000  # in all batches together; each takes about 15 kB
IDLE_SECONDS = 1800.0  # a batch that is not used for this long is dropped


@dataclass(eq=False)
class Batch:
    """What was found in each file so far. The photos themselves are not kept."""

    files: list[ExaminedFile] = field(default_factory=list)
    size: int = 0  # its faces, and its files without one
    expiry: asyncio.TimerHandle | None = None


class Batches:
    """The open batches. Use it only from the event loop."""

    def __init__(self) -> None:
        self._open: dict[str, Batch] = {}  # the one that was used last comes last

    def start(self) -> str:
        """Opens a batch and returns its id. If there are too many, the oldest goes."""
        if len(self._open) >= MOST_BATCHES:
            self.drop(next(iter(self._open)))
        self._open[id := secrets.token_urlsafe(12)] = Batch()
        self.use(id)
        return id

    def use(self, id: str) -> Batch:
        """The batch, whose time then starts again."""
        if not (batch := self.drop(id)):
            raise RefusedError(410, "the server no longer holds these photos; send them again")
        batch.expiry = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.drop, id)
        self._open[id] = batch
        return batch

    def add(self, id: str, files: list[ExaminedFile]) -> int:
        """Adds files, and returns the place of the first. Older batches make room if need be."""
        batch, size = self.use(id), sum(len(file.faces) or 1 for file in files)
        if batch.size + size > MOST_FACES:
            raise RefusedError(
                422, f"over {MOST_FACES:,} faces; send fewer photos, or use the command line"
            )
        while sum(each.size for each in self._open.values()) + size > MOST_FACES:
            self.drop(next(iter(self._open)))
        batch.size += size
        batch.files += files
        return len(batch.files) - len(files)

    def drop(self, id: str) -> Batch | None:
        """Forgets a batch, if it is open."""
        if (batch := self._open.pop(id, None)) and batch.expiry:
            batch.expiry.cancel()
        return batch
