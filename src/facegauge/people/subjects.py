"""A gallery's people, together with names that have no photo yet. CompreFace has such names."""

from collections.abc import Iterable
from uuid import UUID, uuid4

from facegauge.people import names
from facegauge.people.gallery import Gallery
from facegauge.people.records import StoredPhoto

_ID_BASE = "compreface_id_base"
_ID_BITS = 48  # a UUID's last group


class Subjects:
    """Each change is one transaction. A deleted name leaves no bytes in the file."""

    def __init__(self, gallery: Gallery) -> None:
        self._store = gallery._store

    def all(self) -> list[str]:
        with self._store.transaction():
            enrolled = [person.name for person in self._store.people()]
            return sorted(enrolled + self._store.reserved(), key=names.key)

    def find(self, name: str) -> str | None:
        """The name as the gallery spells it; None if there is no such subject."""
        person = self._store.person(name)
        return person.name if person else self._store.reservation(name)

    def add(self, name: str) -> bool:
        """Returns whether the name is new."""
        with self._store.transaction(write=True):
            if self.find(name):
                return False
            self._store.reserve(name)
        return True

    def rename(self, old: str, new: str) -> bool:
        """Merges into `new` if that exists. Returns whether anything changed."""
        with self._store.transaction(write=True):
            if self._require(old) == names.tidy(new):
                return False
            self._store.release(old)
            if self._store.person(old):
                self._store.rename(old, new, merge=True)
            else:
                self.add(new)
        return True

    def delete(self, name: str) -> str:
        """Removes a subject that must exist. Returns the name as the gallery spelled it."""
        subject = self._require(name)
        self.forget(subject)
        return subject

    def forget(self, name: str | None) -> list[int]:
        """Removes one subject if it exists, or all. Returns how many photos each one had."""
        photos = []
        with self._store.transaction(write=True):
            for each in self.all() if name is None else filter(None, [self.find(name)]):
                self._store.release(each)
                photos.append(self._store.forget(each).photos if self._store.person(each) else 0)
        if photos:
            self._store.scrub()
        return photos

    def remove_photos(self, ids: Iterable[int]) -> list[StoredPhoto]:
        """Removes those of the photos that exist. A name stays after its last photo has gone."""
        with self._store.transaction(write=True):
            removed = [self._store.remove_photo(id) for id in ids if self._store.photos(id=id)]
            emptied = [photo.name for photo in removed if self.add(photo.name)]
        if emptied:
            self._store.scrub()
        return removed

    def id_base(self) -> int:
        """A random number, fixed for this gallery. Adding a photo's id to it gives a UUID."""
        if not (base := self._store.setting(_ID_BASE)):
            with self._store.transaction(write=True):
                base = self._store.setting(_ID_BASE)  # another process may have been first
                base = base or str(UUID(int=uuid4().int >> _ID_BITS << _ID_BITS))
                self._store.set(_ID_BASE, base)
        return UUID(base).int

    def _require(self, name: str) -> str:
        return self.find(name) or self._store.require(name).name
