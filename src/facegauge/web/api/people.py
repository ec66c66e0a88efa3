"""Who is enrolled. Names travel in the query or the body, as a path cannot hold every name."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from fastapi import APIRouter, Body, Response

from facegauge.people import doctor, names
from facegauge.people.enrolment import Enrolment, Skipped, take_sample
from facegauge.people.records import Person, Sample, StoredPhoto
from facegauge.web.refusals import RefusedError
from facegauge.web.service import Served
from facegauge.web.uploads import PHOTO_BODY, Upload, Uploads

router = APIRouter(tags=["people"])


class _Jpeg(Response):
    media_type = "image/jpeg"


@dataclass(frozen=True, slots=True)
class ListedPhoto:
    """An enrolled photo."""

    id: int
    name: str
    file: str | None

    @classmethod
    def of(cls, photo: StoredPhoto) -> Self:
        return cls(photo.id, photo.name, photo.sample.file)


@router.get("/people")
async def people(service: Served, name: str | None = None) -> list[Person]:
    """Everyone enrolled, by name; or only the one who has `name`, however it is spelt."""
    gallery = service.gallery
    if name is None:
        return await service.run(gallery.people)
    return await service.run(lambda: [gallery.person(name)] if name in gallery else [])


@router.post("/enroll", openapi_extra=PHOTO_BODY)
async def enroll(
    service: Served, uploads: Uploads, name: str, force: bool = False, existing: bool | None = None
) -> Enrolment:
    """Add a person, or more photos of one. Enrol only people who have agreed.

    `existing=true` refuses a name that nobody has, and `existing=false` one that is taken.
    """
    gallery, name = service.gallery, names.tidy(name)

    def examine(upload: Upload) -> tuple[str | None, Sample | Skipped]:
        outcome = take_sample(gallery.finder, upload.data)
        named = replace(outcome, file=upload.file) if isinstance(outcome, Sample) else outcome
        return upload.file, named

    def save() -> Enrolment:
        with gallery.transaction(write=True):
            if existing is True and name not in gallery:
                raise RefusedError(404, f"{name} is not enrolled any more")
            if existing is False and name in gallery:
                raise RefusedError(409, f"{name} is already enrolled")
            return gallery.enroll_samples(name, taken, force=force)

    taken = [await service.run(examine, upload) for upload in uploads]
    return await service.run(save)


@router.post("/rename")
async def rename(
    service: Served,
    old: Annotated[str, Body()],
    new: Annotated[str, Body()],
    merge: Annotated[bool, Body()] = False,
) -> Person:
    """Give a person another name. With `merge`, someone enrolled as `new` gets their photos."""
    return await service.run(service.gallery.rename, old, new, merge=merge)


@router.post("/forget")
async def forget(service: Served, name: Annotated[str, Body(embed=True)]) -> Person:
    """Erase a person from the gallery, for good."""
    return await service.run(service.gallery.forget, name)


@router.get("/photos")
async def photos(service: Served, name: str) -> list[ListedPhoto]:
    """One person's photos, oldest first."""
    return [ListedPhoto.of(photo) for photo in await service.run(service.gallery.photos, name)]


@router.get("/photos/{id}/face", response_class=_Jpeg)
async def face(service: Served, id: int) -> Response:
    """The small picture that the gallery keeps of a photo."""
    found = await service.run(service.gallery.photo, id)
    if not found or not found.sample.crop:
        raise RefusedError(404, f"the gallery holds no picture with the id {id}")
    return _Jpeg(found.sample.crop)


@router.delete("/photos/{id}")
async def remove_photo(service: Served, id: int) -> ListedPhoto:
    """Remove one photo. A person's last photo takes them with it."""
    if not await service.run(service.gallery.photo, id):
        raise RefusedError(404, f"no photo has the id {id}")
    return ListedPhoto.of(await service.run(service.gallery.remove_photo, id))


@router.get("/doctor")
async def examine(service: Served, name: str | None = None) -> list[doctor.Finding]:
    """What is wrong with everyone's enrolment, or one person's; the gravest first."""
    return await service.run_long(doctor.examine, service.gallery, name)
