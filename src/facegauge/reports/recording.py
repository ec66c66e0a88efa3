"""Writes a video with names and gauges drawn on it."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
from PIL import Image

from facegauge.errors import FacegaugeError, UsageError
from facegauge.files import StrPath, check_output, writing
from facegauge.live import Frame, Video
from facegauge.reports.annotate import annotate
from facegauge.vision import Photo

_FORMATS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska", ".avi": "avi"}
_COMMENT = "Annotated by facegauge"  # marks a video as ours, and so as one that we may replace
_LIVE_RATE = 15.0  # frames a second
_LONGEST_STILL = 1.0  # seconds; a longer gap between frames is cut short


class Recording:
    """Frames that come unevenly are repeated or dropped, to keep the source's pace."""

    def __init__(self, container: av.container.OutputContainer, video: Video) -> None:
        self._container = container
        self._rate = _LIVE_RATE if video.live else video.rate
        self._stream: av.VideoStream | None = None
        self._position = 0  # in frames since the source began

    def add(self, photo: Photo, frame: Frame) -> None:
        due = round(frame.time * self._rate) + 1
        repeats = min(due - self._position, math.ceil(_LONGEST_STILL * self._rate))
        if repeats < 1:
            return
        self._stream = self._stream or self._add_stream(*photo.size)
        picture = Image.fromarray(photo.pixels)
        annotate(picture, frame.faces)
        try:
            for _ in range(repeats):  # the encoder numbers each, and fits it to the video's size
                self._container.mux(self._stream.encode(av.VideoFrame.from_image(picture)))
        except OSError:
            self._stream = None  # a video with a hole in it is not kept
            raise
        self._position = due

    def finish(self) -> bool:
        """Writes the frames that the encoder still holds, and returns whether there were any."""
        if self._stream:
            self._container.mux(self._stream.encode())
        return self._stream is not None

    def _add_stream(self, width: int, height: int) -> av.VideoStream:
        rate = Fraction(self._rate).limit_denominator(1001)
        options = {"preset": "superfast", "tune": "zerolatency"}
        stream = self._container.add_stream("h264", rate, options)
        codec = stream.codec_context
        codec.width, codec.height = width + width % 2, height + height % 2  # H.264 needs even sides
        codec.pix_fmt = "yuv420p"
        return stream


class _FailsOnce:
    """A file that ignores every call after one has failed.

    FFmpeg goes on writing to a full disk, and PyAV would print a traceback for each try.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.tell = file, file.tell
        self.error: OSError | None = None

    def write(self, data: bytes) -> int:
        return self._try(lambda: self._file.write(data), len(data))

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._try(lambda: self._file.seek(offset, whence), offset)

    def _try(self, call: Callable[[], int], after_failure: int) -> int:
        try:
            return after_failure if self.error else call()
        except OSError as error:
            self.error = error
            raise


@contextmanager
def _container(file: BinaryIO, format: str) -> Iterator[av.container.OutputContainer]:
    guarded = _FailsOnce(file)
    try:
        with av.open(guarded, "w", format) as container:
            yield container
    finally:
        if guarded.error:  # on closing, PyAV may raise an error that names no cause
            raise guarded.error


def check_destination(path: StrPath, *, overwrite: bool, inputs: Iterable[StrPath | None]) -> None:
    """Raises UsageError unless a video may be written there."""
    _format_of(path)
    kind = "a video from `watch --draw`"
    check_output(path, kind, _is_recording, overwrite=overwrite, inputs=inputs)


def _format_of(path: StrPath) -> str:
    if (name := _FORMATS.get(Path(path).suffix.lower())) is None:
        raise UsageError(f"{path}: expected a video's name, ending in {', '.join(_FORMATS)}")
    return name


def _is_recording(path: Path) -> bool:
    with suppress(av.FFmpegError), av.open(path.absolute()) as container:
        return _COMMENT in container.metadata.values()
    return False


@contextmanager
def recording(path: StrPath, video: Video) -> Iterator[Recording]:
    """Saves what was added to `path`, also when the source fails or the user interrupts."""
    stop: BaseException | None = None
    with (
        writing(path, private=True) as file,
        _container(file, _format_of(path)) as container,
    ):
        container.metadata["comment"] = _COMMENT
        opened = Recording(container, video)
        try:
            yield opened
        except (FacegaugeError, KeyboardInterrupt, OSError) as error:  # such as a closed terminal
            stop = error
        if not opened.finish():
            raise stop or OSError("there were no frames")
    if stop:
        raise stop
