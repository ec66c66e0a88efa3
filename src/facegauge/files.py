"""The rule for which files may be replaced, and writing a file whole or not at all."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from facegauge.errors import FacegaugeError, UsageError

StrPath = str | os.PathLike[str]

_OPEN_FILES = "/proc/self/fd"
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def path_of(path: StrPath) -> Path:
    """The path with a leading ~ or ~user expanded."""
    try:
        return Path(path).expanduser()
    except RuntimeError as error:
        if Path(path).parent.is_dir():  # the name of a file or folder may start with ~ too
            return Path(path)
        raise FacegaugeError(f"{path}: no such home folder; check the name after ~") from error


def check_output(
    path: StrPath,
    kind: str,
    is_own: Callable[[Path], object],
    *,
    overwrite: bool = False,
    inputs: Iterable[StrPath | None] = (),
) -> None:
    """Refuses an output that would destroy another file. Call it before the work starts.

    An existing file may be replaced if it is empty, if it is this command's own earlier output,
    or with `overwrite`. One of the command's inputs never may.

    Args:
        path: Where the output is to go.
        kind: What the command writes, for the message: "a profile from `calibrate`".
        is_own: Whether an existing file is such an output. It may raise instead of saying no.
        overwrite: Whether the user gave --overwrite.
        inputs: The files that the command reads.

    Raises:
        UsageError: The file must not be replaced.
    """
    target = Path(path)
    if not target.exists():
        return
    if any(each and Path(each).exists() and target.samefile(each) for each in inputs):
        raise UsageError(f"{path}: that would overwrite an input; choose another name")
    if not target.is_file():
        raise UsageError(f"{path}: that is a folder or a device; give a file's name")
    if overwrite or not target.stat().st_size:
        return
    with suppress(FacegaugeError, OSError, ValueError):
        if is_own(target):
            return
    raise UsageError(
        f"{path}: it exists and is not {kind}; choose another name, or add --overwrite"
    )


@contextmanager
def writing(path: StrPath, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yields a seekable scratch file, which becomes `path` only if the block succeeds.

    On Linux the scratch file has no name, so even a kill leaves nothing behind. Elsewhere it is
    NAME.*.partial beside `path`: an error or a signal removes it, and a kill leaves it in sight.
    With `private`, only its owner can ever read it; use that for anything that holds faces.
    """
    target, mode = Path(path), 0o600 if private else 0o666
    scratch = target.parent / f"{target.name.lstrip('.')[:50]}.{os.urandom(4).hex()}.partial"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        nameless = _open_nameless(target.parent, mode)
        with _removed_afterwards(scratch):
            with nameless or _open(scratch, os.O_CREAT | os.O_EXCL, mode) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
                if nameless:  # src_dir_fd makes Python call linkat, which can follow this link
                    os.link(f"{_OPEN_FILES}/{file.fileno()}", scratch, src_dir_fd=file.fileno())
            scratch.replace(target)
    except OSError as error:
        raise FacegaugeError(f"{target}: cannot write it: {error.strerror or error}") from error


def write_file(path: StrPath, content: str | bytes, *, private: bool = False) -> None:
    """Writes bytes, or text as UTF-8, whole or not at all."""
    with writing(path, private=private) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


def _open(path: Path, flags: int, mode: int) -> BinaryIO:
    return os.fdopen(os.open(path, flags | os.O_RDWR | getattr(os, "O_BINARY", 0), mode), "r+b")


def _open_nameless(folder: Path, mode: int) -> BinaryIO | None:
    if hasattr(os, "O_TMPFILE") and Path(_OPEN_FILES).is_dir():
        with suppress(OSError):  # not every file system can
            return _open(folder, os.O_TMPFILE, mode)
    return None


@contextmanager
def _removed_afterwards(scratch: Path) -> Iterator[None]:
    """Also when a signal ends the process, which would skip any `finally`."""

    def stop(number: int, _: object) -> None:
        scratch.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    on_main = threading.current_thread() is threading.main_thread()
    taken = [each for each in _STOP_SIGNALS if on_main and signal.getsignal(each) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in taken:
            if signal.getsignal(number) is stop:
                signal.signal(number, signal.SIG_DFL)
        scratch.unlink(missing_ok=True)
