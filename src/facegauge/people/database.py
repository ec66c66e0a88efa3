"""The gallery's SQLite file: its format, its privacy and its transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from facegauge.errors import GalleryError
from facegauge.people import migrations

# What to do when there is no file: make it, raise an error, or read it as an empty gallery.
IfMissing = Literal["create", "refuse", "empty"]

_PATIENCE = 60.0  # seconds to wait for another process's write
DAMAGED = "it is damaged; restore it from a backup, or start a new gallery"
_MISSING = "no gallery there; check the path, or start one with `facegauge enroll`"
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
    """One connection, shared by threads in turn. Several processes may open the same file.

    Every transaction works on the file that is at `path` now, even if a backup has replaced it.
    """

    def __init__(self, path: Path, *, if_missing: IfMissing = "refuse") -> None:
        self.path, self._file, self._if_missing = path, path.absolute(), if_missing
        self._lock, self._closed = threading.RLock(), False
        self._connection = _connect(":memory:")
        self._stamp: tuple[int, ...] | None = None  # the file's state when it was connected to
        with self._explained():
            if if_missing == "create":
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                # Never opened if it exists: closing it would drop this process's SQLite locks.
                with suppress(FileExistsError):
                    os.close(os.open(path.resolve(), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            self._follow_file(create=if_missing == "create")

    @property
    def exists(self) -> bool:
        """False while a missing file is read as an empty gallery."""
        return bool(self._stamp)

    def close(self) -> None:
        with self._lock:
            self._closed, self._stamp = True, None
            self._connection.close()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing. One inside another joins it, so open the outer one for writing."""
        with self._lock, self._explained():
            if self._stamp is not None and self._connection.in_transaction:
                yield self._connection
                return
            self._follow_file()
            if write and not self.exists:
                raise GalleryError(f"{self.path}: {_MISSING}")
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with self._connection:
                yield self._connection
            # Our own write is no reason to connect again, as long as it is still the same file.
            if write and self._stamp and (stamp := _stamp_of(self._file))[1:3] == self._stamp[1:3]:
                self._stamp = stamp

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

    def _follow_file(self, *, create: bool = False) -> None:
        """Connects again if the file has changed: SQLite would not notice that it is a new one."""
        if self._closed:
            raise GalleryError(f"{self.path}: this gallery has been closed; open it again")
        stamp = _stamp_of(self._file)
        if stamp == self._stamp:
            return
        self._connection.close()
        self._stamp = None
        if not (stamp or create or self._if_missing == "empty"):
            raise GalleryError(f"{self.path}: {_MISSING}")
        self._connection = _connect(self._file if stamp or create else ":memory:")
        try:
            self._prepare(create=create or not stamp)
        except BaseException:
            self._connection.close()
            raise
        self._stamp = stamp or (_stamp_of(self._file) if create else ())

    def _prepare(self, *, create: bool) -> None:
        if create and self._is_blank():
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                if self._is_blank():  # another process may have been first
                    migrations.create(self._connection)
                    with suppress(FileNotFoundError):
                        self._file.chmod(0o600)
        if self._pragma("application_id") != migrations.APPLICATION:
            raise GalleryError(f"{self.path}: {_REMEDIES['SQLITE_NOTADB']}")
        if self._pragma("user_version") == migrations.FORMAT.version:
            return
        try:
            self._migrate()
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_READONLY"):
                raise
            # An older gallery that is read-only is migrated in memory, and can still be read.
            with closing(self._connection) as original:
                self._connection = _connect(":memory:")
                original.backup(self._connection)
            self._migrate()
            self._connection.execute("PRAGMA query_only = ON")

    def _migrate(self) -> None:
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection as sql:
            migrations.FORMAT.migrate(sql, self._pragma("user_version"), self.path)
            sql.execute(f"PRAGMA user_version = {migrations.FORMAT.version}")

    def _is_blank(self) -> bool:
        # SQLite takes a one-byte file for an empty one, but it is someone's file.
        return self._pragma("schema_version") == 0 and _stamp_of(self._file)[:1] != (1,)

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


def _connect(file: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(file, _PATIENCE, isolation_level=None, check_same_thread=False)
    # The default rollback journal is kept: a write-ahead log would hold on to the forgotten.
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "fullfsync = ON"):
        connection.execute(f"PRAGMA {pragma}")
    return connection


def _stamp_of(file: Path) -> tuple[int, ...]:
    """The file's size, device, inode and times of change; () if it is missing or empty."""
    try:
        now = file.stat()
    except FileNotFoundError:
        return ()
    if not now.st_size:
        return ()
    return now.st_size, now.st_dev, now.st_ino, now.st_mtime_ns, now.st_ctime_ns
