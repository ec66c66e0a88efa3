"""Follows a gallery's changes without waiting for whoever is writing to it."""

import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from facegauge.matching.matcher import Matcher
from facegauge.people.gallery import Gallery

_PATIENCE = 0.1  # seconds; an ordinary write is over by then
_COARSEST_CLOCK = 2.0  # seconds within which a file system may give two writes the same time


class LatestMatcher:
    """While the gallery is locked, as when `forget` rewrites it, the last matcher stands in."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._matcher = gallery.matcher()
        self._reader = ThreadPoolExecutor(1, "facegauge-gallery")
        self._slow_read: Future[Matcher] | None = None
        self._stamp: tuple[int, ...] | None = None  # of the file that the matcher was read from

    def __call__(self) -> Matcher:
        if self._slow_read and not self._slow_read.done():
            return self._matcher
        stamp = self._settled_stamp()
        if stamp and stamp == self._stamp:
            return self._matcher
        read = self._reader.submit(self._gallery.matcher)
        if wait([read], _PATIENCE).done:
            self._matcher, self._stamp, self._slow_read = read.result(), stamp, None
        else:
            self._slow_read = read
        return self._matcher

    def _settled_stamp(self) -> tuple[int, ...] | None:
        """What changes with every write to the file; None if the last one is too recent to tell."""
        try:
            file = self._gallery.path.stat()
        except OSError:
            return None
        settled = time.time() - max(file.st_mtime, file.st_ctime) > _COARSEST_CLOCK
        return (file.st_ino, file.st_mtime_ns, file.st_ctime_ns) if settled else None
