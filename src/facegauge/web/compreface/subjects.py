"""CompreFace's subjects: the gallery's people, and names that have no face yet."""

from facegauge.people import names
from facegauge.people.store import Store
from facegauge.web.compreface.codes import CodedError, ErrorCode


class Subjects:
    """Each change is one transaction. A deleted name leaves no bytes in the file."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def all(self) -> list[str]:
        with self.store.transaction():
            enrolled = [person.name for person in self.store.people()]
            return sorted(enrolled + self.store.reserved(), key=names.key)

    def add(self, name: str) -> str:
        with self.store.transaction(write=True):
            if existing := self._find(name):
                raise CodedError(
                    ErrorCode.SUBJECT_EXISTS, f"the subject {existing!r} already exists"
                )
            self.store.reserve(name)
        return names.tidy(name)

    def rename(self, old: str, new: str) -> bool:
        """Merges into `new` if that exists. Returns whether anything changed."""
        with self.store.transaction(write=True):
            if self._require(old) == names.tidy(new):
                return False
            self.store.release(old)
            if self.store.person(old):
                self.store.rename(old, new, merge=True)
            elif not self._find(new):
                self.store.reserve(new)
        return True

    def delete(self, name: str) -> str:
        """Returns the name as the gallery spelled it."""
        subject = self._require(name)
        self.forget(subject)
        return subject

    def forget(self, name: str | None) -> list[int]:
        """Removes one subject if it exists, or all. Returns how many photos each one had."""
        photos = []
        with self.store.transaction(write=True):
            for each in self.all() if name is None else filter(None, [self._find(name)]):
                self.store.release(each)
                photos.append(self.store.forget(each).photos if self.store.person(each) else 0)
        if photos:
            self.store.scrub()
        return photos

    def _find(self, name: str) -> str | None:
        person = self.store.person(name)
        return person.name if person else self.store.reservation(name)

    def _require(self, name: str) -> str:
        return self._find(name) or self.store.require(name).name
