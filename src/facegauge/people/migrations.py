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


def _add_visits(sql: sqlite3.Connection) -> None:
    """The visit log, and the look-alikes that its corrections leave."""
    for statement in (
        # `person` is who it was, after any correction. Visits with one face share a `visitor`.
        """CREATE TABLE visits (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            camera TEXT NOT NULL,
            started REAL NOT NULL, ended REAL NOT NULL,
            utc_offset INTEGER NOT NULL, time_zone TEXT NOT NULL,
            finished INTEGER NOT NULL,
            corrected INTEGER NOT NULL DEFAULT 0,
            person INTEGER REFERENCES people ON DELETE CASCADE,
            first_person INTEGER REFERENCES people ON DELETE SET NULL,
            nearest INTEGER REFERENCES people ON DELETE SET NULL,
            verdict TEXT NOT NULL, reason TEXT,
            distance REAL, confidence REAL NOT NULL, band TEXT NOT NULL, probability REAL,
            visitor INTEGER,
            bytes INTEGER NOT NULL,
            poorness REAL NOT NULL,
            embedding BLOB NOT NULL
        )""",
        "CREATE INDEX visits_by_start ON visits (started)",
        "CREATE INDEX visits_by_end ON visits (ended, bytes)",
        "CREATE INDEX visits_by_visitor ON visits (visitor, person)",
        # `photo` is what a correction made of the frame.
        """CREATE TABLE visit_frames (
            id INTEGER PRIMARY KEY,
            visit INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
            photo INTEGER REFERENCES photos ON DELETE SET NULL,
            score REAL NOT NULL,
            usable INTEGER NOT NULL,
            size INTEGER NOT NULL, sharpness REAL NOT NULL, brightness REAL NOT NULL,
            turn REAL NOT NULL,
            crop BLOB NOT NULL
        )""",
        "CREATE INDEX visit_frames_by_visit ON visit_frames (visit, photo)",
        "CREATE INDEX visit_frames_by_photo ON visit_frames (photo)",
        # They outlast their visits.
        """CREATE TABLE lookalikes (
            id INTEGER PRIMARY KEY,
            person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            visit INTEGER NOT NULL,
            poorness REAL NOT NULL,
            embedding BLOB NOT NULL,
            crop BLOB NOT NULL
        )""",
    ):
        sql.execute(statement)


def _add_magnitudes(sql: sqlite3.Connection) -> None:
    """It tells a grainy night frame from a good photo. Older photos have none."""
    sql.execute("ALTER TABLE photos ADD COLUMN magnitude REAL")


def _add_visit_magnitudes(sql: sqlite3.Connection) -> None:
    """The same for the faces of visits. SQLite reads 9e999 as infinity, which means unknown."""
    for table in ("visits", "visit_frames", "lookalikes"):
        sql.execute(f"ALTER TABLE {table} ADD COLUMN magnitude REAL NOT NULL DEFAULT 9e999")


FORMAT = Format[sqlite3.Connection](
    "gallery",
    GalleryError,
    migrations=[_add_former_names, _add_visits, _add_magnitudes, _add_visit_magnitudes],
)
