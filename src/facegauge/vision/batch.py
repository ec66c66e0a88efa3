"""Runs one task on each photo of a batch, on this machine or on a Dask cluster.

For a cluster, photos are read here and sent as bytes, so workers need no shared disk; names and
templates stay here. The bytes live in the task graph, from which Dask redoes a lost worker's share.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from facegauge.errors import FacegaugeError, PhotoError
from facegauge.models.spec import ModelSpec
from facegauge.vision import decode
from facegauge.vision.finder import LONG_BATCH, FaceFinder
from facegauge.vision.photo import Photo, PhotoSource
from facegauge.vision.sources import file_of

Result = TypeVar("Result")
Task = Callable[[FaceFinder, Photo], Result]
Parcel = list[tuple[str | None, PhotoSource | PhotoError]]

_PARCEL_BYTES = 8_000_000
_CONNECT_SECONDS = 10
PATIENCE = 60  # seconds to wait while the cluster has no worker at all


def apply(
    finder: FaceFinder, task: Task[Result], sources: Iterable[PhotoSource], cluster: str | None
) -> Iterator[tuple[str | None, Result | PhotoError]]:
    """Each photo's file and what `task` makes of it, in order: here, or on `cluster` if given."""
    if cluster is None:
        return _here(finder, task, ((file_of(source), source) for source in sources))
    return _there(finder, task, sources, cluster)


def _here(
    finder: FaceFinder,
    task: Task[Result],
    photos: Iterable[tuple[str | None, PhotoSource | PhotoError]],
) -> Iterator[tuple[str | None, Result | PhotoError]]:
    files: deque[str | None] = deque()

    def noted() -> Iterator[tuple[str | None, PhotoSource | PhotoError]]:
        for photo in photos:
            files.append(photo[0])
            yield photo

    def run(named: tuple[str | None, PhotoSource | PhotoError]) -> Result:
        file, source = named
        if isinstance(source, PhotoError):
            raise source
        photo = Photo.of(source)
        photo.file = file
        return task(finder, photo)

    return ((files.popleft(), result) for result in finder.map(run, noted()))


def _there(
    finder: FaceFinder, task: Task[Result], sources: Iterable[PhotoSource], address: str
) -> Iterator[tuple[str | None, Result | PhotoError]]:
    try:
        import dask
        import distributed
    except ImportError as error:
        raise FacegaugeError("a cluster needs Dask; install facegauge's `cluster` extra") from error
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FacegaugeError(f"{address}: no Dask scheduler answers; check the address") from error
    models = str(Path(finder.models).absolute()) if finder.models else None
    running: deque[Any] = deque()
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):
        try:
            for parcel in _parcels(sources):
                # Opaque to Dask, which would otherwise search the parcel for tasks and keys.
                job = _Job(task, finder.spec, models, parcel)
                running.append(client.submit(job, pure=False))
                if len(running) > 2 * len(client.nthreads()):
                    yield from _result(running.popleft(), client)
            while running:
                yield from _result(running.popleft(), client)
        except (
            OSError,
            ImportError,
            distributed.KilledWorker,
            distributed.CancelledError,
        ) as error:
            raise FacegaugeError(
                f"{address}: the cluster failed ({type(error).__name__}); check that it is up, "
                "and that each worker has this version of facegauge"
            ) from error


class _Job:
    def __init__(
        self, task: Task[Any], spec: ModelSpec, models: str | None, parcel: Parcel
    ) -> None:
        self.task, self.spec, self.models, self.parcel = task, spec, models, parcel

    def __call__(self) -> list[tuple[str | None, Any]]:
        # The caller's model folder if this machine sees it too, else the worker's own models.
        models = self.models if self.models and Path(self.models).is_dir() else None
        finder = FaceFinder.shared(models=models, spec=self.spec)
        return list(_here(finder, self.task, self.parcel))


def _parcels(sources: Iterable[PhotoSource]) -> Iterator[Parcel]:
    parcel: Parcel = []
    size = 0
    for source in sources:
        content: PhotoSource | PhotoError = source
        if isinstance(source, str | os.PathLike):
            try:
                content = decode.read(Path(source))
            except PhotoError as error:
                content = PhotoError(*error.args)
        parcel.append((file_of(source), content))
        size += len(content) if isinstance(content, bytes) else _PARCEL_BYTES // 8
        if len(parcel) == LONG_BATCH or size >= _PARCEL_BYTES:
            yield parcel
            parcel, size = [], 0
    if parcel:
        yield parcel


def _result(future: Any, client: Any) -> Any:
    while True:
        try:
            return future.result(timeout=PATIENCE)
        except TimeoutError:
            if not client.nthreads():
                raise FacegaugeError(
                    "the cluster has no workers; start some and try again"
                ) from None
