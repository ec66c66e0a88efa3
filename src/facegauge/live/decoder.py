"""Decodes one file, one connection to a stream, or one local camera."""

import math
from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from typing import Any

import av
import cv2
import numpy as np

from facegauge.errors import VideoError
from facegauge.live.address import Source, camera_of, is_stream
from facegauge.live.frames import FramePhoto
from facegauge.live.lag import keeping_up
from facegauge.vision import Photo

TIMEOUT = 5.0  # seconds for which a stream's server may say nothing
_LONGEST_WAIT = 30.0  # seconds for which it may answer without sending a frame, as HLS does
_USUAL_RATE = 30.0  # frames a second, where the source does not say
_HIGHEST_RATE = 480.0  # a browser's recording says 1000, which is only the tick of its clock
_ONE_THREAD_UP_TO = 2560 * 1440  # pixels; more threads would delay a live frame, and cost more
_PICTURE_FORMATS = ("mpjpeg", "mjpeg", "image2", "jpeg_pipe")  # what simple web cameras send
_FORMATS_WITH_DURATION = ("mov", "matroska", "avi", "flv", "asf", "hls")  # others only guess it

_NO_CAMERA = "no picture; check that it is plugged in, allowed, and not in use by another program"
_NO_STREAM = "no picture from this stream; check that it is on, and its address and password"
_NO_VIDEO = "cannot read it as a video; it is empty, cut off or another kind of file"
_STREAM_FAULTS: dict[type[Exception], str] = {
    av.HTTPUnauthorizedError: "the user name or password was refused",
    av.HTTPForbiddenError: "access was refused; check the user name and password",
    av.HTTPNotFoundError: "its server has no stream at this path",
    ConnectionRefusedError: "the connection was refused; check that it is on, and its port",
}


class Decoder:
    """A file or a stream, read by FFmpeg. Its errors never quote the address."""

    def __init__(self, source: Source) -> None:
        self.no_picture = _NO_STREAM if is_stream(source) else _NO_VIDEO
        try:
            self._container = _open_stream(str(source)) if is_stream(source) else _open_file(source)
        except (av.FFmpegError, OSError, ValueError) as error:
            causes = (text for kind, text in _STREAM_FAULTS.items() if isinstance(error, kind))
            cause = next((f"no picture from this stream: {c}" for c in causes), self.no_picture)
            raise VideoError(cause) from None  # FFmpeg's own error holds the password
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            self.close()
            raise VideoError(self.no_picture)
        self._stream, self._format = stream, self._container.format.name.split(",")[0]
        self.segmented = self._format == "hls"
        self.live = is_stream(source) and not self._has_an_end()
        rate = float(stream.guessed_rate or stream.average_rate or 0)
        self.rate = rate if 0 < rate <= _HIGHEST_RATE else _USUAL_RATE
        self.duration = None if self.live else (self._container.duration or 0) / 1e6 or None
        self.damaged = False  # known once all its frames are read
        codec = stream.codec_context
        # With several threads FFmpeg may not flag a broken frame, the only sign of a cut .ts file.
        small = codec.width * codec.height <= _ONE_THREAD_UP_TO
        if small if self.live else self._format == "mpegts":
            codec.thread_count = 1
        else:
            codec.thread_type = "AUTO"
        self._ends: dict[int, float] = {}  # how far each stream has been read, in seconds

    def frames(self) -> Iterator[tuple[Photo, float | None]]:
        """Each frame with its timestamp, until the source ends or fails."""
        count, last_corrupt = 0, -math.inf
        packets = self._packets()
        for packet in keeping_up(packets) if self.live and not self.segmented else packets:
            try:
                decoded = packet.decode()
            except av.FFmpegError:
                self.damaged |= count > 0  # a recording may well begin between two key frames
                continue
            for frame in decoded:
                count += 1
                last_corrupt = count if frame.is_corrupt else last_corrupt
                yield FramePhoto(frame), self._timestamp(frame)
            last_corrupt = count if packet.is_corrupt else last_corrupt
        # A glitch in the middle is concealed by the decoder, but one at the end is a cut.
        self.damaged |= count - last_corrupt < 8 or self._ends_early()

    def seek(self, seconds: float) -> float | None:
        """Goes to a key frame before that time, and returns the timestamp of the file's start.

        A file without a reliable index stays at its start, and gives None.
        """
        tick = float(self._stream.time_base or 0)
        if self._format not in ("mov", "matroska") or not (tick and self.duration):
            return None
        origin = self._stream.start_time or 0
        target = origin + int(max(0.0, min(seconds, self.duration) - 1) / tick)
        try:
            self._container.seek(target, stream=self._stream)
        except av.FFmpegError:  # a pipe, or a web server that sends only whole files
            return None
        return origin * tick

    def close(self) -> None:
        self._container.close()

    def _timestamp(self, frame: av.VideoFrame) -> float | None:
        if self.live and self._format in _PICTURE_FORMATS:  # they carry none
            return monotonic()
        stamp = frame.dts if self._format == "avi" else frame.pts  # AVI has only the first kind
        time_base = self._stream.time_base
        return None if stamp is None or not time_base else float(stamp * time_base)

    def _packets(self) -> Iterator[Any]:
        """The picture's packets. Of a file it also reads the others, to learn where they end."""
        timeout, asked = _LONGEST_WAIT if self.segmented else TIMEOUT, monotonic()
        try:
            for packet in self._container.demux(*[self._stream] if self.live else []):
                if self.live and monotonic() - asked > 0.98 * timeout:
                    return  # FFmpeg has given up, and now hands over old frames that it held back
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base and not self.live:
                    end = float((stamp + (packet.duration or 0)) * packet.time_base)
                    index = packet.stream_index
                    self._ends[index] = max(end, self._ends.get(index, end))
                if packet.stream is self._stream:
                    yield packet
                asked = monotonic()
        except (av.FFmpegError, IndexError):  # the IndexError: a stream appeared in mid-file
            self.damaged = True

    def _has_an_end(self) -> bool:
        """Whether an address leads to a recording, such as a file on a web server."""
        if self._format in _PICTURE_FORMATS:
            return False
        if self.segmented or self._format == "rtsp":
            return bool(self._container.duration)
        return (self._container.size or 0) > 0

    def _ends_early(self) -> bool:
        """Whether a file holds less than it says."""
        container, stream = self._container, self._stream
        if self._format == "mpegts":  # it states no length, but is made of packets of one size
            size = container.size or 0
            return size > 0 and all(size % packet for packet in (188, 192, 204))
        if self._format not in _FORMATS_WITH_DURATION:
            return False
        slack, tick = max(0.25, 2 / self.rate), float(stream.time_base or 0)
        picture_end = self._ends.get(stream.index, 0.0) + slack
        if self._format == "avi":  # FFmpeg shortens its duration to fit its size
            return picture_end < stream.frames * tick
        if stream.duration:
            return picture_end < stream.duration * tick
        # The file's duration is that of its longest stream, which may be the sound.
        return max(self._ends.values(), default=0.0) + slack < (self.duration or 0.0)


class Webcam:
    """A local camera, read by OpenCV, which numbers them alike on every system."""

    live, segmented, damaged = True, False, False
    rate, duration, no_picture = _USUAL_RATE, None, _NO_CAMERA

    def __init__(self, device: int | str) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # we report it ourselves
        self._capture = cv2.VideoCapture(device)
        if not self._capture.isOpened():
            raise VideoError(_NO_CAMERA)

    def frames(self) -> Iterator[tuple[Photo, float | None]]:
        while (pixels := self._capture.read()[1]) is not None:
            yield Photo.from_array(np.asarray(pixels, np.uint8), order="BGR"), monotonic()

    def seek(self, seconds: float) -> None:
        """A camera has only the present."""

    def close(self) -> None:
        self._capture.release()


def open_source(source: Source) -> Decoder | Webcam:
    """Raises VideoError, which gives the cause but not the source's name."""
    device = camera_of(source)
    return Decoder(source) if device is None else Webcam(device)


def _open_file(path: Source) -> av.container.InputContainer:
    file = Path(str(path)).absolute()  # so that a colon in its name is no protocol
    try:
        if not file.is_fifo():
            file.open("rb").close()
    except OSError as error:
        advice = "give a video file, a camera's index or a stream's address"
        raise VideoError(f"{error.strerror}; {advice}") from None
    return av.open(file)


def _open_stream(address: str) -> av.container.InputContainer:
    microseconds = str(round(TIMEOUT * 1e6))
    options = {
        "rw_timeout": microseconds,
        "analyzeduration": "500000",  # by default, the first frame may wait for 5 s
        "tls_verify": "0",  # cameras sign their own certificates
    }
    if address.strip().lower().startswith("rtsp"):
        options |= {"timeout": microseconds, "rtsp_flags": "prefer_tcp"}
    return av.open(address.strip(), options=options, timeout=(2 * TIMEOUT, _LONGEST_WAIT))
