"""Tells cameras, streams and video files from photos, and names them without their secrets."""

import os
import re
from pathlib import Path

from facegauge.files import StrPath

Source = int | StrPath  # a camera's index or device, a video file, or a stream's address

_ADDRESS = re.compile(r"([a-z][a-z0-9+.-]+://)(.*)", re.I | re.S)
_CAMERA = re.compile(r"[0-9]{1,3}")
_DEVICE = re.compile(r"/dev/(video[0-9]+|v4l/.+)")
_VIDEO = re.compile(
    r"\.(mp4|m4v|mov|mkv|webm|avi|wmv|asf|flv|mpe?g|m?ts|m2ts|3gp|ogv|mjpe?g|h26[45]|y4m)$", re.I
)


def camera_of(source: Source) -> int | str | None:
    """The index or device, if this is a camera. A file or folder called 0 comes first."""
    if isinstance(source, int):
        return source
    text = os.fspath(source)
    if _CAMERA.fullmatch(text) and not Path(text).exists():
        return int(text)
    return text if _DEVICE.fullmatch(text) else None


def is_stream(source: Source) -> bool:
    return isinstance(source, str) and _ADDRESS.match(source.strip()) is not None


def is_live(source: Source) -> bool:
    return is_stream(source) or camera_of(source) is not None


def is_video(source: object) -> bool:
    """Whether this is a camera, a stream or a video file, rather than a photo or a folder."""
    if not isinstance(source, int | str | os.PathLike):
        return False
    if isinstance(source, int) or is_live(source):
        return True
    return bool(_VIDEO.search(os.fspath(source))) and not Path(source).is_dir()


def label_of(source: Source) -> str:
    """What messages and results call it. Of an address, that is only the scheme, host and port.

    Cameras also take passwords in the path and the query, and people type them unescaped.
    """
    if isinstance(source, int) or isinstance(camera_of(source), int):
        return f"camera {source}"
    text = os.fspath(source)
    address = _ADDRESS.match(text.strip())
    if address is None:  # a file, or an address with its start mistyped
        mistyped = re.search(r":.*@", text) and not Path(text).exists()
        return "…@" + re.split(r"[?#]", text.rpartition("@")[2])[0] if mistyped else text
    scheme, rest = address.groups()
    login, _, place = rest.rpartition("@")
    if re.search(r"[/?].*=", login):  # the @ may be inside a password in the query
        return f"{scheme}…"
    host = re.match(r"(\[[0-9a-f:.]*\]|[\w.-]*)(:[0-9]+(?=[/?#]|$))?", place, re.I)
    return scheme + (host[0] if host else "")
