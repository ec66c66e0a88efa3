"""Pixels in, faces out."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from facegauge.arrays import Floats, unit
from facegauge.errors import PhotoError, UsageError
from facegauge.files import StrPath
from facegauge.models import download
from facegauge.models.registry import DEFAULT_MODEL
from facegauge.models.runtime import Network
from facegauge.models.spec import ModelSpec, data_file
from facegauge.vision.alignment import aligned_face
from facegauge.vision.crop import FRAME_TO_CROP
from facegauge.vision.detector import Detection, Detector
from facegauge.vision.face import DetectedFace, Face
from facegauge.vision.geometry import Similarity
from facegauge.vision.mesh import Mesher
from facegauge.vision.photo import Photo, PhotoSource
from facegauge.vision.search import Search

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_WORKERS = min(CORES, 8)  # more would only queue for the GIL, and each holds its own networks
LONG_BATCH = 64  # from here on, compiling networks for each worker pays for itself


@dataclass(frozen=True, slots=True)
class _Networks:
    search: Search
    recogniser: Future[Network]  # the slowest to load, so the first search does not wait for it


class FaceFinder:
    """Finds and describes faces. Safe to call from several threads.

    A single photo spreads each network over the cores; a batch gives each core its own photo.
    Models load on first use.
    """

    def __init__(self, *, models: StrPath | None = None, spec: ModelSpec = DEFAULT_MODEL) -> None:
        self.models = models
        self.spec = spec
        self._loading = threading.Lock()
        self._common: _Networks | None = None
        self._thread = threading.local()
        self._pool = ThreadPoolExecutor(_WORKERS, "facegauge")

    @staticmethod
    def shared(*, models: StrPath | None = None, spec: ModelSpec = DEFAULT_MODEL) -> "FaceFinder":
        """One finder per process for these models, so that they load only once."""
        folder = models or os.environ.get("FACEGAUGE_MODELS")
        return _shared(folder and os.fspath(folder), spec, os.getpid())

    @cached_property
    def paths(self) -> list[Path]:
        """The checked model files, downloaded if need be."""
        if not self.spec.weights:
            raise UsageError(f"only another program can run the model {self.spec.name!r}")
        return download.locate((download.YUNET, download.MESH, self.spec.weights), self.models)

    def find(self, source: PhotoSource) -> list[Face]:
        """Every face in a photo, largest first."""
        photo = Photo.of(source)
        return [self.describe(photo, detected) for detected in self.locate(photo)]

    def find_all(self, sources: Iterable[PhotoSource]) -> Iterator[list[Face] | PhotoError]:
        """The faces of each photo in order, or why it could not be read."""
        return self.map(self.find, sources)

    def locate(self, photo: Photo) -> list[DetectedFace]:
        """Where the faces are, largest first, at a fraction of the cost of `find`."""
        return self._networks().search.locate(photo)

    def glance(self, photo: Photo) -> list[Detection]:
        """What may be upright faces, from one coarse scan: cheap enough for every video frame."""
        return self._networks().search.glance(photo)

    def glance_near(self, photo: Photo, last: Detection) -> Detection | None:
        """Follows a face that is too small, too large or too turned for `glance`."""
        return self._networks().search.glance_near(photo, last)

    def confirm(self, photo: Photo, detection: Detection) -> DetectedFace | None:
        """The face that `locate` would give this detection, or None if it is no face."""
        return self._networks().search.confirm(photo, detection)

    def describe(self, photo: Photo, face: DetectedFace) -> Face:
        """Adds the embedding and the quality to a face that was found in this photo."""
        output = self._output(photo, face.to_frame)
        found = (face.box, face.score, face.photo_size, face.marks, face.mesh, face.mesh_fits)
        return Face(*found, unit(output), float(output @ output) ** 0.5, face.quality_in(photo))

    def embed(self, photo: Photo, to_frame: Similarity) -> Floats:
        """The embedding of the face that `to_frame` brings into the standard frame."""
        return unit(self._output(photo, to_frame))

    def embed_crop(self, crop: bytes) -> Floats:
        """The embedding of a crop that a gallery kept."""
        return self.embed(Photo(crop), FRAME_TO_CROP.inverse())

    def map(
        self, job: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result | PhotoError]:
        """Runs `job` on all cores, in order, and reads only a few items ahead.

        A PhotoError takes the place of its item's result, so that the batch goes on.
        """

        def attempt(item: Item) -> Result | PhotoError:
            try:
                return job(item)
            except PhotoError as error:
                return PhotoError(*error.args)  # without the traceback, which holds the pixels

        def work(item: Item) -> Result | PhotoError:
            self._thread.is_worker = True
            if len(head) == LONG_BATCH and not hasattr(self._thread, "networks"):
                self._thread.networks = self._load(CORES // _WORKERS)
            return attempt(item)

        rest = iter(items)
        head = list(islice(rest, LONG_BATCH))
        if len(head) < 2 or hasattr(self._thread, "is_worker"):
            yield from map(attempt, chain(head, rest))
            return
        self.paths  # noqa: B018 (download once, before the workers ask)
        running: deque[Future[Result | PhotoError]] = deque()
        try:
            for item in chain(head, rest):
                running.append(self._pool.submit(work, item))
                if len(running) > 4 * _WORKERS:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()

    def _output(self, photo: Photo, to_frame: Similarity) -> Floats:
        recogniser = self._networks().recogniser.result()
        return recogniser(aligned_face(self.spec, photo, to_frame))[0].ravel()

    def _networks(self) -> _Networks:
        """This worker's own networks if it has them, else the ones that all threads share."""
        own: _Networks | None = getattr(self._thread, "networks", None)
        if own:
            return own
        with self._loading:
            self._common = self._common or self._load(CORES)
            return self._common

    def _load(self, cores: int) -> _Networks:
        yunet, mesh, weights = self.paths
        ranges = data_file(self.spec.ranges) if self.spec.ranges else None
        loading = ThreadPoolExecutor(1)
        recogniser = loading.submit(Network, weights, self.spec.expects, cores=cores, ranges=ranges)
        loading.shutdown(wait=False)
        search = Search(Detector(yunet, cores=cores), Mesher(mesh, cores=cores))
        return _Networks(search, recogniser)


@lru_cache(maxsize=4)
def _shared(models: str | None, spec: ModelSpec, process: int) -> FaceFinder:
    return FaceFinder(models=models, spec=spec)
