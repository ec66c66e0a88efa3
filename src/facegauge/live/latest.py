"""Follows a gallery's changes without waiting for whoever is writing to it."""

from concurrent.futures import Future, ThreadPoolExecutor, wait

from facegauge.matching.matcher import Matcher
from facegauge.people.gallery import Gallery

_PATIENCE = 0.1  # seconds; an ordinary write is over by then


class LatestMatcher:
    """While the gallery is locked, as when `forget` rewrites it, the last matcher stands in."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._matcher = gallery.matcher()
        self._reader = ThreadPoolExecutor(1, "facegauge-gallery")
        self._slow_read: Future[Matcher] | None = None

    def __call__(self) -> Matcher:
        if self._slow_read and not self._slow_read.done():
            return self._matcher
        read = self._reader.submit(self._gallery.matcher)
        if wait([read], _PATIENCE).done:
            self._matcher, self._slow_read = read.result(), None
        else:
            self._slow_read = read
        return self._matcher
