"""CompreFace's subjects: the gallery's people, and names that have no face yet."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from facegauge.people import names
from facegauge.people.store import Store
from facegauge.web.compreface.codes import Code, CodedError

_FACELESS = "compreface_subjects"  # a setting, because the gallery has no people without photos


class Subjects:
    """Each change is one transaction. A deleted name leaves no bytes in the file."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def all(self) -> list[str]:
        with self.store.transaction():
            enrolled = {names.key(person.name): person.name for person in self.store.people()}
            faceless = self._faceless()
        if overtaken := faceless.keys() & enrolled.keys():  # enrolled by another way than ours
            self.settle(*(faceless[key] for key in overtaken))
        return [name for _, name in sorted((faceless | enrolled).items())]

    def add(self, name: str) -> str:
        with self._changing() as faceless:
            if existing := self._find(name):
                raise CodedError(Code.SUBJECT_EXISTS, f"the subject {existing!r} already exists")
            faceless[names.key(name)] = names.tidy(name)
        return names.tidy(name)

    def rename(self, old: str, new: str) -> bool:
        """Merges into `new` if that exists. Returns whether anything changed."""
        with self._changing() as faceless:
            if self._require(old) == names.tidy(new):
                return False
            faceless.pop(names.key(old), None)
            if self.store.person(old):
                self.store.rename(old, new, merge=True)
                faceless.pop(names.key(new), None)
            elif not self.store.person(new):
                faceless.setdefault(names.key(new), names.tidy(new))
        return True

    def delete(self, name: str) -> str:
        """Returns the name as the gallery spelled it."""
        subject = self._require(name)
        self.forget(subject)
        return subject

    def forget(self, name: str | None) -> list[int]:
        """Removes one subject if it exists, or all. Returns how many photos each one had."""
        photos = []
        with self._changing() as faceless:
            for each in self.all() if name is None else filter(None, [self._find(name)]):
                faceless.pop(names.key(each), None)
                photos.append(self.store.forget(each).photos if self.store.person(each) else 0)
        if photos:
            self.store.scrub()
        return photos

    def settle(self, *enrolled: str) -> None:
        """Leaves these names to the gallery alone, so that forgetting them there is complete."""
        with self._changing() as faceless:
            for name in filter(self.store.person, enrolled):
                faceless.pop(names.key(name), None)

    def _find(self, name: str) -> str | None:
        person = self.store.person(name)
        return person.name if person else self._faceless().get(names.key(name))

    def _require(self, name: str) -> str:
        return self._find(name) or self.store.require(name).name

    def _faceless(self) -> dict[str, str]:
        """Names by their key."""
        return dict(json.loads(self.store.setting(_FACELESS) or "{}"))

    @contextmanager
    def _changing(self) -> Iterator[dict[str, str]]:
        with self.store.transaction(write=True):
            faceless = self._faceless()
            yield faceless
            saved = json.dumps(faceless, ensure_ascii=False) if faceless else None
            self.store.set(_FACELESS, saved)
