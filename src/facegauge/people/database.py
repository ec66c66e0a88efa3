"""The gallery's SQLite file: its format, its privacy and its transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from facegauge.errors import GalleryError
from facegauge.people import migrations

_PATIENCE = 60.0  # seconds to wait for another process's write
DAMAGED = "it is damaged; restore it from a backup, or start a new gallery"
_REMEDIES = {
    "SQLITE_BUSY": "another program has kept it locked; close that and try again",
    "SQLITE_CANTOPEN": "cannot open it; check the path and its permissions",
    "SQLITE_CORRUPT": DAMAGED,
    "SQLITE_FULL": "the disk is full; nothing was changed, so free some space and try again",
    "SQLITE_IOERR": "the disk is full or failing; nothing was changed",
    "SQLITE_NOTADB": "not a facegauge gallery; choose another file",
    "SQLITE_READONLY": "it is read-only; make it and its folder writable",
}


class Database:
    """One connection, shared by threads in turn. Several processes may open the same file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._explained():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Never opened if it exists: closing it would drop this process's SQLite locks.
            with suppress(FileExistsError):
                os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            self._connection = sqlite3.connect(
                path.absolute(), _PATIENCE, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing. One inside another joins it, so open the outer one for writing."""
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with self._connection:
                yield self._connection

    def scrub(self) -> None:
        """Rewrites the file, as moving rows between pages can leave stale copies of them."""
        try:
            with self._lock:
                self._connection.execute("VACUUM")
        except sqlite3.Error as error:
            raise GalleryError(
                f"{self.path}: the person is removed, but traces may remain, as the file could not "
                f"be rewritten ({error}); export it, and import that into a new gallery"
            ) from error

    def _prepare(self) -> None:
        # The default rollback journal is kept: a write-ahead log would hold on to the forgotten.
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "fullfsync = ON"):
            self._connection.execute(f"PRAGMA {pragma}")
        if self._is_blank():
            with self.transaction(write=True) as sql:
                if self._is_blank():
                    self.path.chmod(0o600)
                    migrations.create(sql)
        if self._pragma("application_id") != migrations.APPLICATION:
            raise GalleryError(f"{self.path}: {_REMEDIES['SQLITE_NOTADB']}")
        if self._pragma("user_version") != migrations.FORMAT.version:
            with self.transaction(write=True) as sql:  # another process may have been first
                migrations.FORMAT.migrate(sql, self._pragma("user_version"), self.path)
                sql.execute(f"PRAGMA user_version = {migrations.FORMAT.version}")

    def _is_blank(self) -> bool:
        # SQLite takes a one-byte file for an empty one, but it is someone's file.
        return self._pragma("schema_version") == 0 and self.path.stat().st_size != 1

    def _pragma(self, name: str) -> int:
        return int(self._connection.execute(f"PRAGMA {name}").fetchone()[0])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            raise GalleryError(f"{self.path}: {_REMEDIES.get(kind, error)}") from error
        except OSError as error:
            raise GalleryError(f"{self.path}: {error.strerror or error}") from error
