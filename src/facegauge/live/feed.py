"""Reads a live source on a thread of its own, keeps its newest frame, and reconnects."""

import atexit
import math
import threading
import zlib
from collections import deque
from contextlib import closing, suppress
from time import monotonic

from facegauge.errors import VideoError
from facegauge.live.address import Source
from facegauge.live.decoder import Decoder, Webcam, open_source
from facegauge.vision import Photo

FIRST_RETRY, LONGEST_RETRY = 0.2, 3.0  # seconds
_SILENCE = 2.0  # seconds by which a frame may be overdue before the signal counts as lost
_LONGEST_STEP = 5.0  # seconds between two timestamps; more means that the source's clock jumped
_SEGMENT_SILENCE = 6.0  # the same for HLS, whose segments come whenever they are complete
_HELD_BACK = 0.5  # seconds of frames that a decoder may still have held when its connection ended
_LONGEST_BURST = 30.0  # seconds of video that may arrive at once


class Feed:
    """Frames are timed by the source's timestamps, since the network delivers them unevenly.

    A recording can be fed too. It is played once, at its own pace.
    """

    def __init__(self, source: Source, decoder: Decoder | Webcam) -> None:
        self.ended = threading.Event()  # it was stopped, or the recording is over
        self._source = source
        self._silence = _SEGMENT_SILENCE if decoder.segmented else _SILENCE
        self._change = threading.Condition()
        self._newest: tuple[Photo, float] | None = None
        self._time = -math.inf  # of the newest frame, on the source's clock
        self._arrived = 0.0  # when it came, on ours
        self._covered = math.inf  # when the frames so far would have finished playing, on ours
        self._recent_stamps: deque[float | None] = deque(maxlen=2000)
        self._file_opening: tuple[float | None, int] | None = None  # a timestamp and a checksum
        self._thread = threading.Thread(target=self._run, args=(decoder,), daemon=True)
        self._thread.start()
        atexit.register(self.stop)  # a thread still inside a decoder would abort the interpreter

    def take(self, patience: float) -> tuple[Photo, float] | None:
        """The newest frame and its time, unless none comes within `patience` seconds."""
        with self._change:
            self._change.wait_for(lambda: self._newest or self.ended.is_set(), patience)
            newest, self._newest = self._newest, None
            self._change.notify()
        return newest

    def time_without_signal(self) -> float | None:
        """The present time on the source's clock if the signal is lost, else None."""
        with self._change:
            now = monotonic()
            lost = not self._newest and now - self._covered >= self._silence
            return self._time + now - self._arrived if lost else None

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._end()
        self._thread.join(1.0)

    def _end(self) -> None:
        with self._change:
            self.ended.set()
            self._change.notify_all()

    def _run(self, first: Decoder | Webcam) -> None:
        try:
            with closing(first):
                self._read(first)
            wait = FIRST_RETRY
            while first.live and not self.ended.wait(wait):
                before = self._time
                with suppress(VideoError), closing(open_source(self._source)) as decoder:
                    if decoder.live:  # otherwise it is an HLS playlist that has been closed
                        self._read(decoder)
                wait = FIRST_RETRY if self._time > before else min(2 * wait, LONGEST_RETRY)
        finally:
            self._end()

    def _read(self, decoder: Decoder | Webcam) -> None:
        """Reads one connection to its end."""
        # A new connection to an HLS playlist starts a few segments back.
        repeats = set(self._recent_stamps) if decoder.segmented else set()
        if repeats and (newest := self._recent_stamps[-1]):
            held_back = (newest, newest + _HELD_BACK)
        else:
            held_back = (0.0, 0.0)
        started, played, last_stamp, opening = monotonic(), 0.0, None, None
        for photo, stamp in decoder.frames():
            opening = opening or (stamp, zlib.crc32(photo.pixels.data))
            if opening == self._file_opening:
                self._end()
            if self.ended.is_set():
                return
            if stamp in repeats or (stamp and held_back[0] < stamp < held_back[1]):
                continue
            self._recent_stamps.append(stamp)
            step = None if stamp is None or last_stamp is None else stamp - last_stamp
            if step is None or not 0 < step <= _LONGEST_STEP:
                step = 1 / decoder.rate
            if not decoder.live:
                self.ended.wait(started + played - monotonic())
            self._put(photo, step)
            played, last_stamp = played + step, stamp
        with self._change:
            self._covered = min(self._covered, monotonic())
        # A web server need not state a file's length. It gives itself away by sending faster
        # than a camera could, and then starting with the same frame again.
        if not decoder.segmented and played > 1.2 * (monotonic() - started):
            self._file_opening = opening

    def _put(self, photo: Photo, step: float) -> None:
        with self._change:
            # In a burst the reader gets a moment for each frame. Half a step still catches up.
            patience = self._arrived + step / 2 - monotonic()
            self._change.wait_for(lambda: not self._newest or self.ended.is_set(), patience)
            now = monotonic()
            if math.isinf(self._time):
                self._time, self._covered = 0.0, now
            else:
                self._time += now - self._arrived if now - self._covered >= self._silence else step
                self._covered = min(max(self._covered + step, now), now + _LONGEST_BURST)
            self._newest, self._arrived = (photo, self._time), now
            self._change.notify()
