"""Writes visits into the gallery's file, and removes them again."""

import math
import sqlite3
import time
from dataclasses import astuple
from datetime import datetime, timedelta

import numpy as np

from facegauge.arrays import EMBEDDING
from facegauge.matching.match import Probe, Verdict
from facegauge.matching.matcher import Matcher
from facegauge.people.identify import probe_of
from facegauge.people.store import Store
from facegauge.people.visits.linking import ROW_BYTES, link
from facegauge.people.visits.results import Stay

_KEEP_DAYS, _TRACES = "visits:keep_days", "visits:traces"  # keys of settings
_DAY = 86400


def begin(store: Store, cameras: list[str], keep_days: float) -> None:
    """Sets how long visits are kept, and finishes those that a kill left open."""
    with store.transaction(write=True) as sql:
        store.set(_KEEP_DAYS, repr(keep_days))
        finish = "UPDATE visits SET finished = 1 WHERE camera = ? AND NOT finished"
        sql.executemany(finish, [(camera,) for camera in cameras])


def record(
    store: Store, matcher: Matcher, stay: Stay, *, replaces: int | None, gap: float, max_bytes: int
) -> int | None:
    """As `VisitLog.record`."""
    with store.transaction(write=True) as sql:
        if replaces and not sql.execute("DELETE FROM visits WHERE id = ?", (replaces,)).rowcount:
            return None
        enrolled = sql.execute("SELECT 1 FROM people WHERE id = ?", (stay.nearest,)).fetchone()
        if stay.nearest and not enrolled and stay.match.verdict is not Verdict.STRANGER:
            return None
        id = _insert(sql, stay, stay.nearest if enrolled else None)
        if stay.finished:
            id = link(sql, matcher, id, stay, gap)
        _trim(store, max_bytes)
        return id


def oldest_kept(store: Store) -> float:
    """The Unix time before which visits have expired."""
    return time.time() - _DAY * float(store.setting(_KEEP_DAYS) or "inf")


def expire(store: Store) -> None:
    """Removes the visits that are too old."""
    with store.transaction() as sql:
        limit = oldest_kept(store)
        if not sql.execute("SELECT 1 FROM visits WHERE ended < ?", (limit,)).fetchone():
            return
    remove(store, "ended < ?", limit)


def remove(store: Store, condition: str, *values: object) -> int:
    """Removes visits, and returns how many. `scrub` takes any last traces of them."""
    with store.transaction(write=True) as sql:
        store.set(_TRACES, 1)
        return sql.execute(f"DELETE FROM visits WHERE {condition}", values).rowcount


def scrub(store: Store) -> bool:
    """Rewrites the file if visits were removed since the last time, and returns whether it did."""
    if not store.setting(_TRACES):
        return False
    store.scrub()
    store.set(_TRACES, None)
    return True


def has_unnamed(store: Store) -> bool:
    with store.transaction() as sql:
        return bool(sql.execute("SELECT 1 FROM visits WHERE person IS NULL").fetchone())


def erase_unnamed(store: Store, matcher: Matcher, name: str) -> None:
    """Removes the visits that may show a person who is about to be forgotten, but lack the name.

    Those are the unclear ones that came nearest to them, and the ones that would match them now,
    such as those from before they were enrolled. Their named visits go with them in any case.
    """
    with store.transaction(write=True) as sql:
        query = """SELECT id, embedding, poorness, magnitude FROM visits
            WHERE person IS NULL AND NOT corrected AND embedding != x''"""
        own = matcher.index.names.index(name)
        for id, blob, *quality in sql.execute(query).fetchall():
            probe = Probe(np.frombuffer(blob, EMBEDDING), *quality)
            if matcher.search(probe).distances[own] <= matcher.threshold:
                sql.execute("DELETE FROM visits WHERE id = ?", (id,))
        sql.execute(
            """DELETE FROM visits WHERE person IS NULL AND NOT corrected AND (
                nearest = :person AND verdict = 'unclear'
                OR visitor IN (SELECT visitor FROM visits WHERE person = :person))""",
            {"person": int(matcher.index.ids[own])},
        )


def _insert(sql: sqlite3.Connection, stay: Stay, nearest: int | None) -> int:
    match, local = stay.match, datetime.fromtimestamp(stay.start).astimezone()
    person = nearest if match.name else None
    # Side views of different people are alike, so they must not link visits.
    probes = [probe_of(each.sample) for each in stay.frames if each.usable]
    mean = np.mean([each.embedding for each in probes], axis=0, dtype=EMBEDDING) if probes else None
    row = {
        "camera": stay.camera,
        "started": stay.start,
        "ended": stay.end,
        "utc_offset": (local.utcoffset() or timedelta()).total_seconds(),
        "time_zone": local.tzname(),
        "finished": stay.finished,
        "person": person,
        "first_person": person,
        "nearest": nearest,
        "verdict": match.verdict,
        "reason": match.reason,
        "distance": match.distance,
        "confidence": match.confidence,
        "band": match.band,
        "probability": match.probability,
        "embedding": b"" if mean is None else mean.tobytes(),
        "poorness": max((each.poorness for each in probes), default=0.0),
        "magnitude": min((each.magnitude for each in probes), default=math.inf),
        "bytes": ROW_BYTES + sum(len(each.sample.crop or b"") for each in stay.frames),
    }
    insert = f"INSERT INTO visits ({', '.join(row)}) VALUES (:{', :'.join(row)})"
    id = sql.execute(insert, row).lastrowid or 0
    for frame in stay.frames:
        sample = frame.sample
        assert sample.quality
        sql.execute(
            "INSERT INTO visit_frames VALUES (NULL, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                id,
                frame.score,
                frame.usable,
                *astuple(sample.quality),
                sample.crop,
                sample.magnitude,
            ),
        )
    return id


def _trim(store: Store, max_bytes: int) -> None:
    with store.transaction(write=True) as sql:
        excess = sql.execute("SELECT total(bytes) FROM visits").fetchone()[0] - max_bytes
        while excess > 0:
            id, size = sql.execute("SELECT id, bytes FROM visits ORDER BY ended").fetchone()
            remove(store, "id = ?", id)
            excess -= size
