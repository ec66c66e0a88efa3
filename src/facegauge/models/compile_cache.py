"""Keeps compiled networks in the user's cache folder, which halves a cold start.

Only an aid: an entry that is missing, damaged or cannot be written is compiled afresh.
"""

import hashlib
import time
import zlib
from contextlib import suppress

import platformdirs

from facegauge.errors import FacegaugeError
from facegauge.files import write_file

_KEPT_FOR = 30 * 24 * 3600  # seconds


class CompileCache:
    """The cache entry for one recipe: everything that the compiled result depends on."""

    def __init__(self, *recipe: object) -> None:
        digest = hashlib.sha256()
        for part in recipe:
            digest.update(part if isinstance(part, bytes) else repr(part).encode())
        self._path = platformdirs.user_cache_path("facegauge") / "compiled" / digest.hexdigest()

    def read(self) -> bytes | None:
        with suppress(OSError), self._path.open("rb") as file:
            checksum, blob = file.read(4), file.read()
            if checksum == _checksum(blob):
                return blob
        return None

    def write(self, blob: bytes) -> None:
        with suppress(OSError, FacegaugeError):
            write_file(self._path, _checksum(blob) + blob)
            # Upgrades leave entries behind that nothing will ask for again.
            for entry in self._path.parent.iterdir():
                if entry.stat().st_mtime < time.time() - _KEPT_FOR:
                    entry.unlink()


def _checksum(blob: bytes) -> bytes:
    return zlib.crc32(blob).to_bytes(4)
