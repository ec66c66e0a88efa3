"""The gallery's tables: those of format 1, and each change since.

A new gallery is made in format 1 and then migrated, so new and old files end up alike. All the
migrations run in one transaction: use `execute`, as `executescript` would commit it.
"""

import sqlite3

from facegauge.errors import GalleryError
from facegauge.formats import Format

APPLICATION = int.from_bytes(b"FGau")  # marks an SQLite file as a gallery
_FIRST_TABLES = (
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value NOT NULL)",
    """CREATE TABLE people (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL,
        photos INTEGER NOT NULL,
        mean BLOB NOT NULL,
        revision INTEGER NOT NULL
    )""",
    "CREATE INDEX people_by_revision ON people (revision)",
    """CREATE TABLE photos (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
        file TEXT,
        embedding BLOB NOT NULL,
        size INTEGER, sharpness REAL, brightness REAL, turn REAL,
        crop BLOB
    )""",
    "CREATE INDEX photos_by_person ON photos (person)",
    f"PRAGMA application_id = {APPLICATION}",
    "PRAGMA user_version = 1",
)


def create(sql: sqlite3.Connection) -> None:
    """Makes a blank file a gallery of format 1."""
    for statement in _FIRST_TABLES:
        sql.execute(statement)


def _add_former_names(sql: sqlite3.Connection) -> None:
    """Lets an import find someone who was renamed after the export. Only a hash is kept."""
    sql.execute(
        """CREATE TABLE former_names (
            person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            digest BLOB NOT NULL,
            PRIMARY KEY (person, digest)
        )"""
    )
    sql.execute("CREATE INDEX former_names_by_digest ON former_names (digest)")


FORMAT = Format[sqlite3.Connection]("gallery", GalleryError, migrations=[_add_former_names])
