"""CompreFace's examples of a subject: the gallery's photos, each under a UUID."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID, uuid4

from facegauge.arrays import unit
from facegauge.people.enrolment import Skip, Skipped
from facegauge.people.gallery import Gallery
from facegauge.people.store import Sample, StoredPhoto
from facegauge.web.compreface.codes import CodedError, ErrorCode
from facegauge.web.compreface.subjects import Subjects

_ID_BASE = "compreface_id_base"
_ID_BITS = 48  # a UUID's last group
_SKIP_CODES = {Skip.UNREADABLE: ErrorCode.NOT_AN_IMAGE, Skip.AMBIGUOUS: ErrorCode.TOO_MANY_FACES}


@dataclass(frozen=True, slots=True)
class Example:
    """One enrolled photo."""

    image_id: UUID
    subject: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ExamplePage:
    """One page of the enrolled photos, by subject and then by age."""

    faces: list[Example]
    page_number: int
    page_size: int
    total_pages: int
    total_elements: int


class Examples:
    """An image id is the photo's own id after a random start that is fixed for the gallery.

    So it never changes, is never used again, and means nothing in another gallery.
    """

    def __init__(self, gallery: Gallery) -> None:
        self.gallery, self.store = gallery, gallery.store
        self.subjects = Subjects(gallery.store)

    def add(self, subject: str, taken: Sample | Skipped, *, force: bool = False) -> Example:
        """Enrols a photo. One that the subject already has succeeds, with its earlier id."""
        if isinstance(taken, Skipped):
            raise CodedError(_SKIP_CODES.get(taken.code, ErrorCode.NO_FACE), taken.reason)
        with self.store.transaction(write=True):
            enrolment = self.gallery.enroll_samples(subject, [(taken.file, taken)], force=force)
            photo = enrolment.photos[0]
            if photo.code is Skip.OTHER_PERSON:
                raise CodedError(
                    ErrorCode.BAD_VALUE,
                    f"plainly another person than {photo.name}'s other photos; if it is them, "
                    "add `force=true` or use `facegauge enroll --force`",
                )
            id = photo.id or self._original(subject, taken).id
            return Example(UUID(int=self._base() + id), photo.name)

    def page(self, subject: str | None, *, number: int, size: int) -> ExamplePage:
        """Loads only the photos of the people on the page."""
        base = self._base()
        faces: list[Example] = []
        start, stop, total = number * size, (number + 1) * size, 0
        with self.store.transaction():
            people = filter(None, [self.store.person(subject)]) if subject else self.store.people()
            for person in people:
                if total < stop and total + person.photos > start:
                    shown = self.store.photos(person.name)[max(0, start - total) : stop - total]
                    faces += [Example(UUID(int=base + each.id), each.name) for each in shown]
                total += person.photos
        pages = -(-total // size)
        return ExamplePage(
            faces=faces, page_number=number, page_size=size, total_pages=pages, total_elements=total
        )

    def require(self, image_id: UUID) -> StoredPhoto:
        """The photo with its crop."""
        if photo := self._find(image_id):
            return photo
        raise _unknown(image_id)

    def delete(self, image_id: UUID) -> Example:
        if deleted := self.delete_several([image_id]):
            return deleted[0]
        raise _unknown(image_id)

    def delete_several(self, image_ids: Iterable[UUID]) -> list[Example]:
        """Passes over unknown ids. As in CompreFace, a subject outlives its last example."""
        deleted, emptied = [], False
        with self.store.transaction(write=True):
            for image_id in image_ids:
                if photo := self._find(image_id):
                    self.store.remove_photo(photo.id)
                    if not self.store.person(photo.name):
                        self.subjects.add(photo.name)
                        emptied = True
                    deleted.append(Example(image_id, photo.name))
        if emptied:
            self.store.scrub()
        return deleted

    def _find(self, image_id: UUID) -> StoredPhoto | None:
        found = self.store.photos(id=image_id.int - self._base(), crops=True)
        return found[0] if found else None

    def _original(self, subject: str, copy: Sample) -> StoredPhoto:
        held = self.store.photos(subject)
        return max(held, key=lambda each: float(unit(each.sample.embedding) @ copy.embedding))

    def _base(self) -> int:
        if not (base := self.store.setting(_ID_BASE)):
            with self.store.transaction(write=True):
                base = self.store.setting(_ID_BASE)  # another process may have been first
                base = base or str(UUID(int=uuid4().int >> _ID_BITS << _ID_BITS))
                self.store.set(_ID_BASE, base)
        return UUID(base).int


def _unknown(image_id: UUID) -> CodedError:
    return CodedError(
        ErrorCode.UNKNOWN_IMAGE, f"no image has the id {image_id}; GET /faces lists them"
    )
