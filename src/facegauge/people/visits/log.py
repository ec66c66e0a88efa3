"""Lists the visits, and takes the user's word on who a visitor was."""

from datetime import datetime, timedelta, timezone
from typing import Any

from facegauge.errors import UnknownVisitError
from facegauge.matching.gauge import Band
from facegauge.matching.match import Reason, Verdict
from facegauge.people import names
from facegauge.people.gallery import Gallery
from facegauge.people.visits import corrections, recording
from facegauge.people.visits.results import Lookalike, Stay, Visit

_QUERY = """
    WITH shown AS (
        SELECT id, camera, started, ended, utc_offset, time_zone, person, first_person, nearest,
            CASE WHEN NOT corrected THEN verdict WHEN person THEN 'known' ELSE 'stranger' END
                AS verdict,
            CASE WHEN NOT corrected THEN reason END AS reason,
            distance, confidence, band, probability, corrected,
            CASE WHEN person THEN 0 ELSE max(1, (
                SELECT count(*) FROM visits AS other
                WHERE other.visitor = visits.visitor AND other.person IS NULL
            )) END AS repeats
        FROM visits WHERE finished AND ended >= ?
    )
    SELECT id, camera, started, ended, utc_offset, time_zone,
        (SELECT name FROM people WHERE id = person), verdict, reason,
        (SELECT name FROM people WHERE id = nearest), distance, confidence, band, probability,
        corrected, (SELECT name FROM people WHERE id = first_person),
        (SELECT count(photo) FROM visit_frames WHERE visit = shown.id), repeats
    FROM shown"""
_NEEDS_REVIEW = "(NOT corrected AND (verdict = 'unclear' OR repeats > 1))"
_LARGEST = 2**63 - 1  # of SQLite's integers


class VisitLog:
    """The visits that `serve --config` has kept. They lie in the gallery's own file.

    Args:
        gallery: An open gallery.

    Example:
        >>> log = VisitLog(gallery)
        >>> [visit] = log.visits(verdict="unclear", limit=1)
        >>> log.label(visit.id, "Ada").verdict
        <Verdict.KNOWN: 'known'>
    """

    def __init__(self, gallery: Gallery) -> None:
        self._gallery, self._store = gallery, gallery._store

    def visits(
        self,
        *,
        camera: str | None = None,
        name: str | None = None,
        verdict: Verdict | str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        review: bool | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Visit]:
        """Lists the finished visits that pass every filter given, newest first.

        Args:
            camera: Only those at this camera.
            name: Only those of this enrolled person.
            verdict: Only `known`, `unclear` or `stranger` ones.
            since: Only those that ended at or after this time. Without a zone, it is local.
            until: Only those that started before this time.
            review: True for unclear visits and repeated strangers that nobody has corrected.
                False for all the others.
            limit: At most this many.
            offset: How many to skip.

        Returns:
            The visits.

        Raises:
            UnknownPersonError: If nobody of that name is enrolled.
        """
        filters = {
            "camera = ?": camera,
            "person = (SELECT id FROM people WHERE key = ?)": name
            and names.key(self._store.require(name).name),
            "verdict = ?": verdict and Verdict(verdict),
            "ended >= ?": since and since.timestamp(),
            "started < ?": until and until.timestamp(),
            f"{_NEEDS_REVIEW} = ?": review,
        }
        given = {test: value for test, value in filters.items() if value not in (None, "")}
        page = (-1 if limit is None else min(limit, _LARGEST), min(offset, _LARGEST))
        clauses = f"{' AND '.join(given) or 1} ORDER BY started DESC, id DESC LIMIT ? OFFSET ?"
        return self._select(clauses, *given.values(), *page)

    def visit(self, id: int) -> Visit:
        """Looks up one visit.

        Args:
            id: The visit's.

        Returns:
            The visit.

        Raises:
            UnknownVisitError: If there is none, or it has expired.
        """
        for visit in self._select("id = ?", _as_key(id)):
            return visit
        raise UnknownVisitError(f"no visit has the id {id}; it may have expired")

    def picture(self, id: int) -> bytes:
        """Gives the best picture of a visitor, or of the look-alike that outlived the visit.

        Args:
            id: The visit's.

        Returns:
            A JPEG of the face, 224 pixels square.

        Raises:
            UnknownVisitError: If there is neither.
        """
        with self._store.transaction() as sql:
            kept = "SELECT crop FROM lookalikes WHERE visit = ? ORDER BY id"
            if not (found := sql.execute(kept, (_as_key(id),)).fetchone()):
                best = (
                    "SELECT crop FROM visit_frames WHERE visit = ? ORDER BY usable DESC, score DESC"
                )
                found = sql.execute(best, (self.visit(id).id,)).fetchone()
        return bytes(found[0])

    def label(self, id: int, name: str | None) -> Visit:
        """Says who a visitor was, in place of any earlier correction. It is saved on return.

        Args:
            id: The visit's.
            name: A person, enrolled or new, who gains the visit's best frames as photos. Enrol
                only people who have agreed. None means "none of them": this face is kept as a
                look-alike, and is not given the name that it got or came nearest to.

        Returns:
            The visit as it is now.

        Raises:
            UnknownVisitError: If there is no such visit.
            PhotoError: If the name is new and no frame is good enough to enrol.
        """
        corrections.label(self._gallery, self.visit(id), name)
        return self.visit(id)

    def undo(self, id: int) -> Visit | None:
        """Takes back a visit's correction, with the photos or the look-alike that it added.

        A look-alike can be taken back even after its visit has expired.

        Args:
            id: The visit's.

        Returns:
            The visit as it is now; None if it has expired.

        Raises:
            UnknownVisitError: If there is no such visit or look-alike.
        """
        if id not in (each.visit for each in self.lookalikes()):
            self.visit(id)
        corrections.undo(self._store, id)
        return next(iter(self._select("id = ?", id)), None)

    def lookalikes(self) -> list[Lookalike]:
        """Lists the visitors who were said to be none of the enrolled people.

        Returns:
            The look-alikes, newest first.
        """
        query = """SELECT DISTINCT visit, name FROM lookalikes JOIN people ON people.id = person
            ORDER BY visit DESC, key"""
        with self._store.transaction() as sql:
            return [Lookalike(*row) for row in sql.execute(query)]

    def has_any(self) -> bool:
        """Looks whether there is anything to show.

        Returns:
            Whether the gallery holds any visit or look-alike.
        """
        with self._store.transaction() as sql:
            query = "SELECT 1 FROM visits UNION ALL SELECT 1 FROM lookalikes LIMIT 1"
            return bool(sql.execute(query).fetchone())

    def delete(self, id: int) -> Visit:
        """Erases one visit, leaving no bytes of it. What its correction taught stays.

        Args:
            id: The visit's.

        Returns:
            The visit that was erased.

        Raises:
            UnknownVisitError: If there is no such visit.
        """
        visit = self.visit(id)
        recording.remove(self._store, "id = ?", id)
        recording.scrub(self._store)
        return visit

    def expire(self, *, scrub: bool = True) -> bool:
        """Erases the visits that are older than `keep_days`.

        Args:
            scrub: Whether to rewrite the file as well, so that no stray bytes of them remain.

        Returns:
            Whether the file was rewritten.
        """
        recording.expire(self._store)
        return scrub and recording.scrub(self._store)

    def begin(self, cameras: list[str], keep_days: float) -> None:
        """Readies the log for a service that is starting.

        Args:
            cameras: Its cameras. Any of their visits that a kill left open are finished.
            keep_days: How long all visits are kept from now on.
        """
        recording.begin(self._store, cameras, keep_days)

    def record(self, stay: Stay, *, replaces: int | None, gap: float, max_bytes: int) -> int | None:
        """Saves what a camera reports. The service calls this.

        Args:
            stay: A visit that is under way, or has ended.
            replaces: The id under which this stay was saved earlier, if it was.
            gap: Someone who was at this camera within this many seconds has not left.
            max_bytes: The oldest visits go when the log is larger.

        Returns:
            The visit's id; None if its person has been forgotten meanwhile.
        """
        matcher = self._gallery.matcher()
        return recording.record(
            self._store, matcher, stay, replaces=replaces, gap=gap, max_bytes=max_bytes
        )

    def _select(self, clauses: str, *values: object) -> list[Visit]:
        with self._store.transaction() as sql:
            limit = recording.oldest_kept(self._store)
            rows = sql.execute(f"{_QUERY} WHERE {clauses}", (limit, *values))
            return [_visit_from(row) for row in rows]


def _as_key(id: int) -> int:
    return id if abs(id) <= _LARGEST else 0


def _visit_from(row: tuple[Any, ...]) -> Visit:
    id, camera, started, ended, offset, time_zone, name, verdict, reason, *rest = row
    nearest, distance, confidence, band, probability, corrected, first_name, learnt, repeats = rest
    zone = timezone(timedelta(seconds=offset))
    return Visit(
        id=id,
        camera=camera,
        start=datetime.fromtimestamp(round(started, 3), zone),
        end=datetime.fromtimestamp(round(ended, 3), zone),
        time_zone=time_zone,
        name=name,
        verdict=Verdict(verdict),
        reason=reason and Reason(reason),
        nearest=nearest,
        distance=distance,
        confidence=confidence,
        band=Band(band),
        probability=probability,
        corrected=bool(corrected),
        first_name=first_name,
        learnt=learnt,
        repeats=repeats,
    )
