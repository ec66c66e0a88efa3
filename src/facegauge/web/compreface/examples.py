"""CompreFace's examples of a subject: the gallery's photos, each under a UUID."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from facegauge.arrays import unit
from facegauge.people.examining import Skip, Skipped
from facegauge.people.gallery import Gallery
from facegauge.people.records import Sample, StoredPhoto
from facegauge.people.subjects import Subjects
from facegauge.web.compreface.codes import CodedError, ErrorCode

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
        self.gallery, self.subjects = gallery, Subjects(gallery)

    def add(self, subject: str, taken: Sample | Skipped, *, force: bool = False) -> Example:
        """Enrols a photo. One that the subject already has succeeds, with its earlier id."""
        if isinstance(taken, Skipped):
            raise CodedError(_SKIP_CODES.get(taken.code, ErrorCode.NO_FACE), taken.reason)
        with self.gallery.transaction(write=True):
            enrolment = self.gallery.enroll_samples(subject, [(taken.file, taken)], force=force)
            photo = enrolment.photos[0]
            if photo.code in (Skip.OTHER_PERSON, Skip.AMBIGUOUS):
                raise CodedError(
                    ErrorCode.BAD_VALUE,
                    f"it looks like another person than in {photo.name}'s photos; if it is them, "
                    "add `force=true` or use `facegauge enroll --force`",
                )
            id = photo.id or self._original(subject, taken).id
            return Example(UUID(int=self.subjects.id_base() + id), photo.name)

    def page(self, subject: str | None, *, number: int, size: int) -> ExamplePage:
        """Loads only the photos of the people on the page."""
        base = self.subjects.id_base()
        faces: list[Example] = []
        start, stop, total = number * size, (number + 1) * size, 0
        with self.gallery.transaction():
            if not subject:
                people = self.gallery.people()
            else:
                people = [self.gallery.person(subject)] if subject in self.gallery else []
            for person in people:
                if total < stop and total + person.photos > start:
                    shown = self.gallery.photos(person.name)[max(0, start - total) : stop - total]
                    faces += [Example(UUID(int=base + each.id), each.name) for each in shown]
                total += person.photos
        pages = -(-total // size)
        return ExamplePage(
            faces=faces, page_number=number, page_size=size, total_pages=pages, total_elements=total
        )

    def require(self, image_id: UUID) -> StoredPhoto:
        """The photo with its crop."""
        if photo := self.gallery.photo(image_id.int - self.subjects.id_base()):
            return photo
        raise _unknown(image_id)

    def delete(self, image_id: UUID) -> Example:
        if deleted := self.delete_several([image_id]):
            return deleted[0]
        raise _unknown(image_id)

    def delete_several(self, image_ids: Iterable[UUID]) -> list[Example]:
        """Passes over unknown ids. As in CompreFace, a subject outlives its last example."""
        base = self.subjects.id_base()
        removed = self.subjects.remove_photos(each.int - base for each in image_ids)
        return [Example(UUID(int=base + photo.id), photo.name) for photo in removed]

    def _original(self, subject: str, copy: Sample) -> StoredPhoto:
        held = self.gallery.photos(subject)
        return max(held, key=lambda each: float(unit(each.sample.embedding) @ copy.embedding))


def _unknown(image_id: UUID) -> CodedError:
    return CodedError(
        ErrorCode.UNKNOWN_IMAGE, f"no image has the id {image_id}; GET /faces lists them"
    )
