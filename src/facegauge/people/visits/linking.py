"""Relates a finished visit to earlier ones: the same visitor again, or the same stay going on."""

import sqlite3

import numpy as np

from facegauge.arrays import EMBEDDING, Floats
from facegauge.matching.matcher import Matcher
from facegauge.people.visits.results import Stay

FRAMES_KEPT = 4  # for each visit
ROW_BYTES = 1000  # about what a visit takes besides its pictures
BRIEF_LOSS = 1.5  # seconds for which a camera may lose a face that never went away
_COMPARED = 500  # the latest visits among which a repeat visitor is looked for
_SAME_VISITOR = 0.8  # of the threshold for one person, as a visit is compared with so many
_READING = """person, first_person, nearest, verdict, reason, distance, confidence, band,
    probability, visitor, embedding, poorness, magnitude"""

_Face = tuple[int, bytes, float, float]  # a key, the embedding, its poorness and its magnitude


def link(sql: sqlite3.Connection, matcher: Matcher, id: int, stay: Stay, gap: float) -> int:
    """Returns the id of the visit that the stay is now part of."""
    pair = matcher.resized(1)
    _find_visitor(sql, pair, id, stay, gap)
    before = sql.execute(
        """SELECT old.id, old.ended, coalesce(old.person = new.person, old.visitor = new.visitor),
            'unclear' IN (old.verdict, new.verdict) AND NOT old.corrected
        FROM visits AS old, visits AS new
        WHERE new.id = ? AND old.id != new.id AND old.finished AND old.camera = new.camera
            AND old.ended BETWEEN ? AND ? ORDER BY old.ended DESC""",
        (id, stay.start - gap, stay.start + 0.5),
    ).fetchall()
    for earlier, ended, same_face, one_is_unclear in before:
        # As someone walks up or turns, the first views may be too poor to match the later ones.
        resumed = stay.resumes and one_is_unclear and stay.start - ended <= BRIEF_LOSS
        if same_face or (resumed and not _differ(sql, pair, earlier, id)):
            _join(sql, earlier, id, share_frames=bool(same_face))
            return int(earlier)
    return id


def _find_visitor(sql: sqlite3.Connection, pair: Matcher, id: int, stay: Stay, gap: float) -> None:
    """Gives the visit the `visitor` number of an earlier one with the same face, or a new one."""
    recently = stay.start - gap
    # A named visit is compared only with what has just happened.
    rows = sql.execute(
        """SELECT visitor, embedding, poorness, magnitude FROM visits
        WHERE visitor IS NOT NULL AND ended >= ? AND embedding != x''
            AND (first_person IS NULL OR person IS NULL OR ended >= ?)
        ORDER BY ended DESC LIMIT ?""",
        (recently if stay.match.name else 0, recently, _COMPARED),
    ).fetchall()
    visitor, own = id, _faces(sql, id)
    if own and rows:
        distances = _distances(pair, own + rows)
        if distances.min() <= _SAME_VISITOR * pair.threshold:
            visitor = rows[distances.argmin()][0]
    sql.execute("UPDATE visits SET visitor = ? WHERE id = ?", (visitor, id))


def _differ(sql: sqlite3.Connection, pair: Matcher, one: int, other: int) -> bool:
    """Whether two visits clearly show two people."""
    both = _faces(sql, one) + _faces(sql, other)
    return len(both) == 2 and bool(_distances(pair, both)[0] > pair.stranger_distance)


def _faces(sql: sqlite3.Connection, id: int) -> list[_Face]:
    """The visit's face; none if it was seen too badly to compare."""
    query = "SELECT id, embedding, poorness, magnitude FROM visits WHERE id = ? AND embedding != ?"
    return sql.execute(query, (id, b"")).fetchall()


def _distances(pair: Matcher, rows: list[_Face]) -> Floats:
    """From the first row's face to each of the others."""
    _, blobs, *quality = zip(*rows, strict=True)
    embeddings = np.frombuffer(b"".join(blobs), EMBEDDING).reshape(len(blobs), -1)
    points = pair.space.points(pair.space.prepare(embeddings), *np.array(quality))
    return pair.space.distances(points[0], points[1:])


def _join(sql: sqlite3.Connection, old: int, new: int, *, share_frames: bool) -> None:
    """Makes the new visit part of the old one, which gets the better of their readings.

    Unless they `share_frames`, it keeps only the frames behind that reading. Otherwise a
    correction might enrol two people under one name.
    """
    ids = {"old": old, "new": new, "kept": FRAMES_KEPT, "share": share_frames}
    ids["best"], corrected = sql.execute(
        """SELECT id, corrected FROM visits WHERE id IN (:old, :new) ORDER BY corrected DESC,
        verdict = 'known' DESC, verdict = 'stranger' DESC, embedding != x'' DESC,
        confidence DESC""",
        ids,
    ).fetchone()
    if not corrected:
        best = f"SELECT {_READING} FROM visits WHERE id = :best"
        sql.execute(f"UPDATE visits SET ({_READING}) = ({best}) WHERE id = :old", ids)
        sql.execute(
            """UPDATE visit_frames SET visit = CASE WHEN id IN (
                SELECT id FROM visit_frames
                WHERE visit IN (:old, :new) AND (:share OR visit = :best)
                ORDER BY usable DESC, score DESC LIMIT :kept
            ) THEN :old ELSE :new END WHERE visit IN (:old, :new)""",
            ids,
        )
    sql.execute(
        f"""UPDATE visits SET ended = (SELECT max(ended) FROM visits WHERE id IN (:old, :new)),
        bytes = {ROW_BYTES} + (SELECT sum(length(crop)) FROM visit_frames WHERE visit = :old)
        WHERE id = :old""",
        ids,
    )
    sql.execute("DELETE FROM visits WHERE id = :new", ids)
