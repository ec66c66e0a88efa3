"""Who is enrolled. Names travel in the query or the body, as a path cannot hold every name."""

from dataclasses import dataclass
from typing import Annotated, Self

from fastapi import APIRouter, Body, Response

from facegauge.people import doctor
from facegauge.people.records import Person, StoredPhoto
from facegauge.web.refusals import RefusedError
from facegauge.web.service import Served

router = APIRouter(tags=["people"])


class Jpeg(Response):
    """A picture as an answer."""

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


@router.get("/photos/{id}/face", response_class=Jpeg)
async def face(service: Served, id: int) -> Response:
    """The small picture that the gallery keeps of a photo."""
    found = await service.run(service.gallery.photo, id)
    if not found or not found.sample.crop:
        raise RefusedError(404, f"the gallery holds no picture with the id {id}")
    return Jpeg(found.sample.crop)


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
