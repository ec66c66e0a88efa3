"""Reads frames from a video file, a camera or a stream."""

import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, Self

from facegauge.errors import VideoError
from facegauge.live.address import Source, label_of
from facegauge.vision import Photo

if TYPE_CHECKING:
    from facegauge.live.feed import Feed

_FIRST_FRAME = 15.0  # seconds that a live source may take to reach a key frame
_TICK = 0.2  # seconds between reports of a lost signal


class Shot(NamedTuple):
    """A frame and its time in seconds. While a live source sends nothing, there is no photo."""

    photo: Photo | None
    time: float


class Video:
    """A source of frames, open until closed. Iterate over it to get each `Shot`.

    A file gives every frame. A camera or stream gives its newest frame each time, and is
    reconnected when it drops.

    Args:
        source: A camera's index, a video file, or a stream's address.
        start: A file's frames begin at this many seconds, and keep their true times.
        real_time: Whether to play a file at its own pace, as if it were a camera.
        stop: Another thread may set this, to end the frames of a camera or stream.

    Attributes:
        label: What to call the source. It holds no password.
        live: False for a file, also one on a web server.
        rate: Frames a second, as the source states.
        frames: About how many frames a file has; None if that is unknown.

    Raises:
        VideoError: If the source gives no frame. Also after the last frame of a cut-off file.

    Example:
        >>> with Video("door.mp4") as video:
        ...     times = [time for photo, time in video]
    """

    def __init__(
        self,
        source: Source,
        *,
        start: float = 0.0,
        real_time: bool = False,
        stop: threading.Event | None = None,
    ) -> None:
        from facegauge.live.decoder import open_source  # FFmpeg is slow to load
        from facegauge.live.feed import Feed

        self.label, self._stop = label_of(source), stop or threading.Event()
        try:
            self._decoder = decoder = open_source(source)
        except VideoError as error:
            raise self._error(str(error)) from None
        self._start = start
        self.live, self.rate = decoder.live, decoder.rate
        self.frames = round(decoder.duration * decoder.rate) if decoder.duration else None
        self._feed = Feed(source, decoder) if self.live or real_time else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Shot]:
        return self._newest_frames(self._feed) if self._feed else self._every_frame()

    def close(self) -> None:
        """Releases the source."""
        if self._feed:
            self._feed.stop()
        else:
            self._decoder.close()

    def _every_frame(self) -> Iterator[Shot]:
        step = 1 / self.rate
        time, origin = -step, self._decoder.seek(self._start) if self._start > 0 else None
        shift = None if origin is None else -origin
        for photo, stamp in self._decoder.frames():
            if stamp is None:
                time += step
            else:
                if shift is None or stamp + shift <= time:  # the timestamps start, or start again
                    shift = time + step - stamp
                time = stamp + shift
            if round(time, 6) >= self._start:
                yield Shot(photo, round(time, 6))
        if time < 0:
            raise self._error(self._decoder.no_picture)
        if self._decoder.damaged:
            raise self._error(
                f"cut off or damaged; {time + step:.1f} s were read. Copy or record it again"
            )

    def _newest_frames(self, feed: "Feed") -> Iterator[Shot]:
        newest = feed.take(_FIRST_FRAME)
        if newest is None:
            raise self._error(self._decoder.no_picture)
        time = 0.0
        while (newest or not feed.ended.is_set()) and not self._stop.is_set():
            if newest:
                time = max(time, round(newest[1], 4))
                yield Shot(newest[0], time)
            elif now := feed.time_without_signal():
                time = max(time, round(now, 4))
                yield Shot(None, time)
            newest = feed.take(_TICK)

    def _error(self, cause: str) -> VideoError:
        return VideoError(f"{self.label}: {cause}")
