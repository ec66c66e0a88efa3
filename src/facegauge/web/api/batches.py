"""Enrolling and discovering, also from more photos than fit into one request."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Body, Response

from facegauge.people import names
from facegauge.people.choosing import FacePlace
from facegauge.people.discovery import AlbumFace, FaceGroup, GroupedFace, group_album
from facegauge.people.enrolment import Enrolment
from facegauge.people.examining import Appearance, ExaminedFile, Skip, examine_photo
from facegauge.people.gallery import Gallery
from facegauge.people.identify import probe_of
from facegauge.vision import Box
from facegauge.web.api.people import Jpeg
from facegauge.web.refusals import RefusedError
from facegauge.web.service import Served, Service
from facegauge.web.uploads import PHOTO_BODY, Upload, Uploads

router = APIRouter(tags=["people"])


@dataclass(frozen=True, slots=True)
class NewBatch:
    """A batch that is ready for photos."""

    id: str


@dataclass(frozen=True, slots=True)
class BatchFace:
    """One face in a batch. `photo` counts from 0, and `face` from 1, the largest."""

    photo: int
    face: int


@dataclass(frozen=True, slots=True)
class SeenFace:
    """A face in an uploaded photo."""

    face: int
    box: Box | None
    main: bool  # the photo is clearly of this face
    unusable: str | None  # why it cannot be enrolled


@dataclass(frozen=True, slots=True)
class SeenPhoto:
    """One file of a batch: its faces, largest first, or why it could not be read."""

    photo: int
    file: str | None
    error: str | None
    faces: list[SeenFace]


@dataclass(frozen=True, slots=True)
class AlbumGroups:
    """Who is in an album, and which of its files could not be read."""

    groups: list[FaceGroup]
    errors: list[tuple[str | None, str]]


@router.post("/enroll", openapi_extra=PHOTO_BODY)
async def enroll(
    service: Served,
    uploads: Uploads,
    name: str,
    force: bool = False,
    existing: bool | None = None,
    face: int | None = None,
) -> Enrolment:
    """Add a person, or more photos of one. Enrol only people who have agreed.

    `existing=true` refuses a name that nobody has, and `existing=false` one that is taken.
    `face=N` takes the Nth largest face of each photo.
    """
    name, files = names.tidy(name), await _examine(service, uploads, face)
    return await service.run(_enrol, service.gallery, name, files, None, force, existing)


@router.post("/discover", openapi_extra=PHOTO_BODY)
async def discover(service: Served, uploads: Uploads) -> AlbumGroups:
    """Group the faces in some photos by person, commonest first. Nothing is stored."""
    return await service.run(_group, service.gallery, await _examine(service, uploads))


@router.post("/batches")
async def start_batch(service: Served) -> NewBatch:
    """Start collecting photos over several requests. They are held in memory for half an hour."""
    return NewBatch(service.batches.start())


@router.post("/batches/{id}/photos", openapi_extra=PHOTO_BODY)
async def add_to_batch(service: Served, id: str, uploads: Uploads) -> list[SeenPhoto]:
    """Find the faces in more photos. Nobody is enrolled yet."""
    service.batches.use(id)
    files = await _examine(service, uploads)
    return [_seen(*each) for each in enumerate(files, service.batches.add(id, files))]


@router.get("/batches/{id}/photos/{photo}/faces/{face}", response_class=Jpeg)
async def face_in_batch(service: Served, id: str, photo: int, face: int) -> Response:
    """A small picture of one face."""
    return Jpeg(_usable(service.batches.use(id).files, BatchFace(photo, face)).samples[0].crop)


@router.get("/batches/{id}/groups")
async def groups_in_batch(service: Served, id: str) -> AlbumGroups:
    """As `/discover`, for all the photos of a batch."""
    return await service.run(_group, service.gallery, list(service.batches.use(id).files))


@router.post("/batches/{id}/enroll")
async def enroll_batch(
    service: Served,
    id: str,
    name: str,
    force: bool = False,
    existing: bool | None = None,
    person: Annotated[BatchFace | None, Body(embed=True)] = None,
    only: Annotated[list[BatchFace] | None, Body(embed=True)] = None,
) -> Enrolment:
    """As `/enroll`, deciding once over all the photos of a batch.

    `person` is a face that shows who is meant. Or `only` lists the faces to use, such as a group's.
    """
    files, pointed = list(service.batches.use(id).files), None
    if person and only is not None:
        raise RefusedError(400, "give `person` or `only`, not both")
    if person:
        _usable(files, person)
        pointed = FacePlace(person.photo, person.face - 1)
    if only is not None:
        faces = {each: _usable(files, each) for each in only}
        files = [files[each.photo].narrowed_to(face) for each, face in faces.items()]
    if not files:
        raise RefusedError(400, "there is no photo to enrol; add some to the batch first")
    return await service.run(_enrol, service.gallery, name, files, pointed, force, existing)


@router.delete("/batches/{id}", status_code=204)
async def drop_batch(service: Served, id: str) -> None:
    """Forget a batch's faces now."""
    service.batches.drop(id)


async def _examine(
    service: Service, uploads: Sequence[Upload], face: int | None = None
) -> list[ExaminedFile]:
    def examine(upload: Upload) -> ExaminedFile:
        examined = examine_photo(service.gallery.finder, upload.data, face)
        faces = [
            replace(each, samples=[replace(sample, file=upload.file) for sample in each.samples])
            for each in examined.faces
        ]
        return replace(examined, file=upload.file, faces=faces)

    files = []
    for start in range(0, len(uploads), 2):  # two at a time, which leaves a thread for others
        pair = uploads[start : start + 2]
        files += await asyncio.gather(*(service.run(examine, upload) for upload in pair))
    return files


def _enrol(
    gallery: Gallery,
    name: str,
    files: Sequence[ExaminedFile],
    pointed: FacePlace | None,
    force: bool,
    existing: bool | None,
) -> Enrolment:
    name = names.tidy(name)
    with gallery.transaction(write=True):
        if existing is True and name not in gallery:
            raise RefusedError(404, f"{name} is not enrolled any more")
        if existing is False and name in gallery:
            raise RefusedError(409, f"{name} is already enrolled")
        return gallery.enroll_examined(name, files, force=force, pointed=pointed)


def _group(gallery: Gallery, files: Sequence[ExaminedFile]) -> AlbumGroups:
    faces = [
        AlbumFace(GroupedFace(file.file, face.box, photo, number), probe_of(face.samples[0]))
        for photo, file in enumerate(files)
        for number, face in enumerate(file.faces, 1)
        if face.samples and face.box
    ]
    errors = [(file.file, error) for file in files if (error := _error_of(file))]
    return AlbumGroups(group_album(gallery.matcher(), faces), errors)


def _seen(photo: int, file: ExaminedFile) -> SeenPhoto:
    faces = [
        SeenFace(number, face.box, face.is_main, face.unusable.reason if face.unusable else None)
        for number, face in enumerate(file.faces, 1)
    ]
    return SeenPhoto(photo, file.file, _error_of(file), faces)


def _error_of(file: ExaminedFile) -> str | None:
    return file.problem.reason if file.problem and file.problem.code is Skip.UNREADABLE else None


def _usable(files: Sequence[ExaminedFile], wanted: BatchFace) -> Appearance:
    faces = files[wanted.photo].faces if 0 <= wanted.photo < len(files) else ()
    if not 0 < wanted.face <= len(faces):
        raise RefusedError(400, f"the batch has no face {wanted.face} in photo {wanted.photo}")
    if unusable := faces[wanted.face - 1].unusable:
        raise RefusedError(400, unusable.reason)
    return faces[wanted.face - 1]
