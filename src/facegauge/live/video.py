"""Reads frames from a video file, a camera or a stream."""

import atexit
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from typing import NamedTuple, Self, cast

import cv2
import numpy as np

from facegauge.errors import VideoError
from facegauge.files import StrPath
from facegauge.live.address import Source, camera_of, is_live, is_stream, label_of
from facegauge.live.container import is_cut_off
from facegauge.vision import Photo

_TIMEOUT = 5.0  # seconds that a stream may take to answer
_SILENCE = 2.0  # seconds without a frame, after which the signal counts as lost
_TICK = 0.2  # seconds between reports of a lost signal, and before the first reconnection
_LONGEST_RETRY = 3.0
_USUAL_RATE = 30.0  # frames a second, where a file does not say
_HIGHEST_RATE = 480.0  # a browser's recording says 1000, which is only the tick of its clock
_LONGEST_DAMAGE = 1000  # frames that are tried after one that cannot be read


class Shot(NamedTuple):
    """A frame and its time in seconds. While a live source sends nothing, there is no photo."""

    photo: Photo | None
    time: float


class Video:
    """A source of frames, open until closed. Raises VideoError if it gives none."""

    def __init__(self, source: Source) -> None:
        self.label = label_of(source)
        capture = _open(source)
        if not capture.isOpened():
            raise VideoError(f"{self.label}: {_why_not(source)}")
        rate, frames = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self.rate = rate if 0 < rate <= _HIGHEST_RATE else _USUAL_RATE
        self.frames = int(frames) if 0 < frames < 1e9 else None  # as the file states; a guide only
        on_the_web = str(source).lower().startswith("http") and (self.frames or 0) > 1
        self.live = is_live(source) and not on_the_web
        self._source, self._capture = source, capture
        self._feed = _Feed(source, capture) if self.live else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Shot]:
        return self._newest_frames(self._feed) if self._feed else self._every_frame()

    def close(self) -> None:
        if self._feed:
            self._feed.stop()
        else:
            self._capture.release()

    def _every_frame(self) -> Iterator[Shot]:
        count, time, step, shift = 0, 0.0, 1 / self.rate, 0.0
        while (pixels := self._capture.read()[1]) is not None:
            stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if count and stamp + shift <= time:  # it has no timestamps, or they start again
                shift = time + step - stamp
            count, time = count + 1, stamp + shift
            yield Shot(_photo(pixels), round(time, 6))
        if not count:
            raise VideoError(f"{self.label}: {_why_not(self._source)}")
        if count != self.frames and self._ended_early(time + step):
            raise VideoError(
                f"{self.label}: cut off or damaged after {time + step:.1f} s; "
                "copy or record it again"
            )

    def _ended_early(self, end: float) -> bool:
        if is_stream(self._source):  # its bytes are out of reach, so its duration must do
            return end + 0.2 < 0.98 * (self.frames or 0) / self.rate
        resumes = (self._capture.grab() for _ in range(_LONGEST_DAMAGE))
        return is_cut_off(Path(str(self._source))) or any(resumes)

    def _newest_frames(self, feed: "_Feed") -> Iterator[Shot]:
        newest = feed.take(2 * _TIMEOUT)
        if newest is None:
            raise VideoError(f"{self.label}: {_why_not(self._source)}")
        start = last = newest[1]
        time = 0.0
        while not feed.stopped.is_set():
            if newest:
                last = newest[1]
                time = max(time, round(last - start, 4))
                yield Shot(_photo(newest[0]), time)
            elif monotonic() - last >= _SILENCE:
                time = round(monotonic() - start, 4)
                yield Shot(None, time)
            newest = feed.take(_TICK)


class _Feed:
    """Drains a live source on a thread of its own, keeps the newest frame, and reconnects."""

    def __init__(self, source: Source, capture: cv2.VideoCapture) -> None:
        self.stopped = threading.Event()
        self._arrival = threading.Condition()
        self._newest: tuple[cv2.typing.MatLike, float] | None = None
        self._thread = threading.Thread(target=self._run, args=(source, capture), daemon=True)
        self._thread.start()
        atexit.register(self.stop)  # a thread still inside OpenCV would abort the interpreter

    def take(self, patience: float) -> tuple[cv2.typing.MatLike, float] | None:
        with self._arrival:
            self._arrival.wait_for(lambda: self._newest is not None, patience)
            newest, self._newest = self._newest, None
        return newest

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self.stopped.set()
        self._thread.join(1.0)

    def _run(self, source: Source, capture: cv2.VideoCapture) -> None:
        wait = _TICK
        while True:
            while not self.stopped.is_set() and (pixels := capture.read()[1]) is not None:
                wait = _TICK
                with self._arrival:
                    self._newest = (pixels, monotonic())
                    self._arrival.notify()
            capture.release()
            if self.stopped.wait(wait):
                return
            capture, wait = _open(source), min(2 * wait, _LONGEST_RETRY)


def native_path(path: StrPath) -> str:
    """For OpenCV: bytes, as a name may be no Unicode, and absolute, so a colon is no protocol."""
    return cast(str, os.fsencode(Path(path).absolute()))


def _silence_opencv() -> None:
    """OpenCV and FFmpeg print their own complaints, with the whole address and its password."""
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def _open(source: Source) -> cv2.VideoCapture:
    _silence_opencv()
    if (camera := camera_of(source)) is not None:
        return cv2.VideoCapture(camera)
    if is_stream(source):
        limit = round(1000 * _TIMEOUT)
        limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, limit, cv2.CAP_PROP_READ_TIMEOUT_MSEC, limit]
        return cv2.VideoCapture(str(source).strip(), cv2.CAP_FFMPEG, limits)
    return cv2.VideoCapture(native_path(str(source)), cv2.CAP_FFMPEG)


def _why_not(source: Source) -> str:
    if camera_of(source) is not None:
        return "no picture; check that it is plugged in, allowed, and not in use by another program"
    if is_stream(source):
        return "no picture from this stream; check that it is on, and its address and password"
    try:
        Path(str(source)).open("rb").close()
    except OSError as error:
        return f"{error.strerror}; give a video file, a camera's index or a stream's address"
    return "cannot read it as a video; it is empty, cut off or another kind of file"


def _photo(pixels: cv2.typing.MatLike) -> Photo:
    return Photo.from_array(np.asarray(pixels, np.uint8), order="BGR")
