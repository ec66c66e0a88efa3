"""What the gallery learns when a user says who a visitor was. Nothing else teaches it."""

from facegauge.errors import PhotoError, UnknownVisitError
from facegauge.matching.match import Verdict
from facegauge.people import names
from facegauge.people.gallery import Gallery
from facegauge.people.identify import probe_of
from facegauge.people.records import Sample
from facegauge.people.store import Store
from facegauge.people.visits import lookalikes
from facegauge.people.visits.results import Visit
from facegauge.vision import Quality


def label(gallery: Gallery, visit: Visit, name: str | None) -> None:
    """Replaces the visit's correction, all or nothing."""
    store = gallery._store
    # Embedded before the write begins, and from the crops, in case the model has been switched.
    frames = _frames_of(gallery, visit, usable=True)
    if name is None and not frames:
        frames = _frames_of(gallery, visit, usable=False)
    with store.transaction(write=True) as sql:
        lost_someone = _take_back(store, visit.id)
        if not sql.execute("UPDATE visits SET corrected = 1 WHERE id = ?", (visit.id,)).rowcount:
            raise UnknownVisitError(f"visit {visit.id} has just been erased")
        if name is None:
            _reject(gallery, visit.id, list(frames.values()))
        else:
            _enrol(gallery, visit.id, names.tidy(name), frames)
    if lost_someone:
        store.scrub()


def undo(store: Store, id: int) -> None:
    _take_back(store, id)
    store.scrub()


def _frames_of(gallery: Gallery, visit: Visit, *, usable: bool) -> dict[int, Sample]:
    """The visit's frames by their ids, best first."""
    with gallery._store.transaction() as sql:
        rows = sql.execute(
            """SELECT id, crop, magnitude, size, sharpness, brightness, turn FROM visit_frames
            WHERE visit = ? AND usable = ? ORDER BY score DESC""",
            (visit.id, usable),
        ).fetchall()
    file = f"{visit.camera}, {visit.start:%Y-%m-%d %H:%M:%S}"
    return {
        id: Sample(file, gallery.finder.embed_crop(crop), crop, Quality(*quality), magnitude)
        for id, crop, magnitude, *quality in rows
    }


def _enrol(gallery: Gallery, visit: int, name: str, frames: dict[int, Sample]) -> None:
    store = gallery._store
    if not frames and not store.person(name):
        raise PhotoError(
            f"this visit shows the face only small, hidden or from the side; enrol {name} from "
            "another visit or from photos first"
        )
    with store.transaction(write=True) as sql:
        if frames:  # by force, as the user's word is needed just where the faces do not match
            taken = [(each.file, each) for each in frames.values()]
            photos = gallery.enroll_samples(name, taken, force=True).photos
            links = zip((photo.id for photo in photos), frames, strict=True)
            sql.executemany("UPDATE visit_frames SET photo = ? WHERE id = ?", links)
        person = "(SELECT id FROM people WHERE key = ?)"
        sql.execute(f"UPDATE visits SET person = {person} WHERE id = ?", (names.key(name), visit))


def _reject(gallery: Gallery, visit: int, samples: list[Sample]) -> None:
    """Keeps the face as a look-alike of everyone it was, or would now be, taken for."""
    store, matcher = gallery._store, gallery.matcher()
    with store.transaction(write=True) as sql:
        query = "SELECT nearest, verdict FROM visits WHERE id = ?"
        nearest, verdict = sql.execute(query, (visit,)).fetchone()
        people = {nearest} if nearest and verdict != Verdict.STRANGER else set()
        for sample in samples:
            near = matcher.search(probe_of(sample)).distances <= matcher.threshold
            people.update(matcher.index.ids[near].tolist())
        sql.execute("UPDATE visits SET person = NULL WHERE id = ?", (visit,))
        for person in people:
            lookalikes.add(store, person, visit, samples)


def _take_back(store: Store, visit: int) -> bool:
    """Undoes any correction, and returns whether that took a person's last photos."""
    with store.transaction(write=True) as sql:
        lookalikes.remove(store, visit)
        query = """SELECT photo, person FROM visit_frames JOIN photos ON photos.id = photo
            WHERE visit = ?"""
        photos = sql.execute(query, (visit,)).fetchall()
        sql.execute("UPDATE visits SET person = first_person, corrected = 0 WHERE id = ?", (visit,))
        owner = photos[0][1] if photos else None
        query = "SELECT 1 FROM people WHERE id = ? AND photos = ?"
        is_last = bool(sql.execute(query, (owner, len(photos))).fetchone())
        if is_last:  # their other visits lose the name, and are not erased as `forget` would
            sql.execute("UPDATE visits SET person = NULL, corrected = 0 WHERE person = ?", (owner,))
        sql.execute(
            """UPDATE visits SET verdict = 'unclear', band = 'red', confidence = 0, distance = NULL,
            probability = NULL WHERE verdict = 'known' AND person IS NULL AND NOT corrected"""
        )
        for photo, _ in photos:
            store.remove_photo(photo)
    return is_last
