"""A decoded video frame as a Photo, converted to RGB only if something asks for its pixels."""

import threading
from functools import cached_property

import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter

from facegauge.arrays import Pixels
from facegauge.vision import Photo

_LUMA_FIRST = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12", "gray")
_thread = threading.local()  # a reformatter is slow to set up, and serves one thread


class FramePhoto(Photo):
    """Most frames of a camera show nothing new, and converting one costs as much as decoding it."""

    def __init__(self, frame: VideoFrame) -> None:
        self._frame = frame
        self._quarter_turns = round(frame.rotation / 90) % 4  # phones store their video sideways
        sideways = self._quarter_turns % 2
        self.size = (frame.height, frame.width) if sideways else (frame.width, frame.height)
        self.file = None

    @cached_property
    def luma(self) -> tuple[Pixels, int] | None:
        """The frame's own plane of brightness and its level of black; None if it has none."""
        frame = self._frame
        if self._quarter_turns or frame.format.name not in _LUMA_FIRST:
            return None
        plane = frame.planes[0]
        rows: Pixels = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
        return rows[
            : frame.height, : frame.width
        ], 0 if frame.color_range == ColorRange.JPEG else 16

    @cached_property
    def _levels(self) -> dict[int, Pixels]:  # type: ignore[override]
        if not hasattr(_thread, "reformatter"):
            _thread.reformatter = VideoReformatter()
        pixels = _thread.reformatter.reformat(self._frame, format="rgb24").to_ndarray()
        return {1: np.ascontiguousarray(np.rot90(pixels, self._quarter_turns))}
