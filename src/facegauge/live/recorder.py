"""Keeps the visit log on a thread of its own, so that no camera waits for the disk."""

import logging
import threading
from time import monotonic
from weakref import WeakKeyDictionary

from facegauge.errors import FacegaugeError
from facegauge.live.config import VisitsConfig
from facegauge.people.gallery import Gallery
from facegauge.people.visits.log import VisitLog
from facegauge.people.visits.results import Stay

_log = logging.getLogger("facegauge")
_TICK = 1.0  # seconds between two looks for expired visits
_MOST_WAITING = 1000  # stays; beyond this, while the gallery cannot be written, the oldest go
# Leaving no bytes takes a rewrite of the whole file. This spares the disk when the log is large.
_SCRUB_SECONDS_PER_MB, _SMALL_MB = 60.0, 2.0


class VisitRecorder:
    """Saves stays and erases expired visits. It does the latter even if nothing new is kept."""

    def __init__(self, gallery: Gallery, config: VisitsConfig, cameras: list[str]) -> None:
        self._gallery, self._config, self._visits = gallery, config, VisitLog(gallery)
        self._change = threading.Condition()
        self._waiting: dict[object, Stay] = {}
        self._ids: WeakKeyDictionary[object, int | None] = WeakKeyDictionary()
        self._closed = False
        self._next_scrub = 0.0
        if config.keep_days:
            self._visits.begin(cameras, config.keep_days)
        self.thread = threading.Thread(target=self._run, name="facegauge-visits", daemon=True)
        self.thread.start()

    def save(self, key: object, stay: Stay) -> None:
        """Returns at once. A later report under the same key replaces this one."""
        with self._change:
            self._waiting[key] = stay
            if len(self._waiting) > _MOST_WAITING:
                del self._waiting[next(iter(self._waiting))]
            self._change.notify()

    def close(self) -> None:
        """Saves what still waits."""
        with self._change:
            self._closed = True
            self._change.notify()
        self.thread.join()

    def _run(self) -> None:
        trouble = None
        while True:
            with self._change:
                if not self._closed and (trouble or not self._waiting):
                    self._change.wait(_TICK)
                closing, due = self._closed, dict(self._waiting)
            try:
                for key, stay in due.items():
                    self._write(key, stay)
                self._expire(closing=closing)
                trouble = None
            except (FacegaugeError, OSError) as error:
                if str(error) != trouble:
                    _log.error("visits: %s", error)
                trouble = str(error)
            if closing:
                return

    def _write(self, key: object, stay: Stay) -> None:
        config = self._config
        if self._ids.get(key, 0) is not None:  # None: its person has been forgotten
            self._ids[key] = self._visits.record(
                stay,
                replaces=self._ids.get(key),
                gap=config.gap_seconds,
                max_bytes=round(config.max_megabytes * 1e6),
            )
        with self._change:
            if self._waiting.get(key) is stay:
                del self._waiting[key]

    def _expire(self, *, closing: bool) -> None:
        if self._visits.expire(scrub=closing or monotonic() >= self._next_scrub):
            megabytes = self._gallery.path.stat().st_size / 1e6
            self._next_scrub = monotonic() + _SCRUB_SECONDS_PER_MB * (megabytes - _SMALL_MB)
