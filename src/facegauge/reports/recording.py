"""Writes a video with names and gauges drawn on it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facegauge.errors import FacegaugeError, UsageError
from facegauge.files import StrPath, replacing
from facegauge.live import Frame, Video
from facegauge.live.container import is_cut_off
from facegauge.live.video import native_path
from facegauge.reports.annotate import annotate
from facegauge.vision import Photo

# What OpenCV's wheels can encode; they leave H.264 out.
_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
_LENGTH = cv2.CAP_PROP_FRAME_COUNT
_LIVE_RATE = 15.0  # frames a second
_LONGEST_STILL = 1.0  # seconds; a longer gap between frames is cut short


class Recording:
    """Frames that come unevenly are repeated or dropped, to keep the source's pace."""

    def __init__(self, path: Path, video: Video) -> None:
        self._path = path
        self._rate = _LIVE_RATE if video.live else video.rate
        self._writer = cv2.VideoWriter()
        self._size: tuple[int, int] | None = None
        self._position = 0  # in frames since the source began

    def add(self, photo: Photo, frame: Frame) -> None:
        due = round(frame.time * self._rate) + 1
        repeats = min(due - self._position, math.ceil(_LONGEST_STILL * self._rate))
        if repeats < 1:
            return
        if self._size is None:
            self._size = photo.size
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
            path = native_path(self._path)
            if not self._writer.open(path, cv2.CAP_FFMPEG, codec, self._rate, self._size):
                raise OSError("this format does not take such a video; try .avi")
        picture = Image.fromarray(photo.pixels)
        annotate(picture, frame.faces)
        pixels = cv2.cvtColor(np.asarray(picture.resize(self._size)), cv2.COLOR_RGB2BGR)
        for _ in range(repeats):
            self._writer.write(pixels)
        self._position = due

    def close(self) -> bool:
        """Finishes the file, and returns whether it holds anything."""
        self._writer.release()
        return self._size is not None


def check_format(path: StrPath) -> None:
    if Path(path).suffix.lower() not in _CODECS:
        raise UsageError(f"{path}: expected a video's name, ending in {', '.join(_CODECS)}")


@contextmanager
def recording(path: StrPath, video: Video) -> Iterator[Recording]:
    """Saves what was added to `path`, also when the source fails or the user interrupts."""
    check_format(path)
    stop: BaseException | None = None
    with replacing(path) as scratch:
        scratch.touch()
        opened = Recording(scratch, video)
        try:
            yield opened
        except (FacegaugeError, KeyboardInterrupt, BrokenPipeError) as error:
            stop = error
        finally:
            written = opened.close()
        if not written:
            raise stop or OSError("there were no frames")
        # A video is given its length last of all.
        stated = cv2.VideoCapture(native_path(scratch), cv2.CAP_FFMPEG).get(_LENGTH)
        if stated < 1 or is_cut_off(scratch):
            raise OSError("the disk may be full")  # OpenCV's writer reports no failure
    if stop:
        raise stop
