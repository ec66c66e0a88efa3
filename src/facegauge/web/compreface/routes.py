"""The protocol's addresses.

Those that clients write with a final slash answer both ways, because not all follow a redirect.
"""

from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Request, Response

from facegauge.people.subjects import Subjects
from facegauge.web.compreface import recognition
from facegauge.web.compreface.codes import CodedError, ErrorCode, Failure
from facegauge.web.compreface.examples import Example, ExamplePage, Examples
from facegauge.web.compreface.files import FILE_BODY, File
from facegauge.web.compreface.recognition import FoundFaces, Options
from facegauge.web.service import Served

_LARGEST_PAGE = 2000

router = APIRouter(
    prefix="/recognition", tags=["CompreFace"], responses={"4XX": {"model": Failure}}
)

Asked = Annotated[Options, Query()]


@dataclass(frozen=True, slots=True)
class Subject:
    subject: str


@dataclass(frozen=True, slots=True)
class SubjectList:
    subjects: list[str]


@dataclass(frozen=True, slots=True)
class Updated:
    updated: bool


@dataclass(frozen=True, slots=True)
class Deleted:
    deleted: int


async def _means_everyone(request: Request) -> None:
    """A misspelled or misplaced parameter must not turn one deletion into all."""
    if request.query_params:
        raise CodedError(
            ErrorCode.BAD_VALUE,
            "nothing was deleted; use /subjects/NAME for one subject, or no parameters for all",
        )


@router.post("/recognize", response_model_exclude_none=True, openapi_extra=FILE_BODY)
@router.post("/recognize/", response_model_exclude_none=True, include_in_schema=False)
async def recognize(service: Served, file: File, options: Asked) -> FoundFaces:
    """Every face in a photo, with its nearest subjects."""
    return await service.run(recognition.recognise, service.gallery, file, options)


@router.post("/faces", status_code=201, openapi_extra=FILE_BODY)
@router.post("/faces/", status_code=201, include_in_schema=False)
async def add_face(
    service: Served,
    file: File,
    subject: str,
    det_prob_threshold: Annotated[float, Query(ge=0, le=1)] = 0,
    force: bool = False,
) -> Example:
    """Enrols a photo. `force` keeps a duplicate, or one that looks like someone else."""
    taken = await service.run(recognition.examine, service.gallery, file, det_prob_threshold)
    return await service.run(Examples(service.gallery).add, subject, taken, force=force)


@router.get("/faces")
@router.get("/faces/", include_in_schema=False)
async def list_faces(
    service: Served,
    subject: str | None = None,
    page: Annotated[int, Query(ge=0)] = 0,
    size: Annotated[int, Query(ge=1)] = 20,
) -> ExamplePage:
    """One page of a subject's photos, or of everyone's."""
    examples = Examples(service.gallery)
    return await service.run(examples.page, subject, number=page, size=min(size, _LARGEST_PAGE))


@router.delete("/faces")
async def delete_faces(service: Served, request: Request, subject: str | None = None) -> Deleted:
    """Forgets a subject, or without one, everyone. Counts the photos."""
    if subject is None:
        await _means_everyone(request)
    return Deleted(sum(await service.run(Subjects(service.gallery).forget, subject)))


@router.delete("/faces/", include_in_schema=False)
async def delete_subjects_faces(service: Served, request: Request, subject: str) -> Deleted:
    """Needs the subject: a client with an empty image id also arrives here."""
    return await delete_faces(service, request, subject)


@router.delete("/faces/{image_id:path}")
async def delete_face(service: Served, image_id: UUID) -> Example:
    """Removes one photo."""
    return await service.run(Examples(service.gallery).delete, image_id)


@router.post("/faces/delete")
async def delete_several_faces(service: Served, image_ids: list[UUID]) -> list[Example]:
    """Removes photos, and lists those that existed."""
    return await service.run(Examples(service.gallery).delete_several, image_ids)


@router.get("/faces/{image_id}/img", response_class=Response)
async def face_image(service: Served, image_id: UUID) -> Response:
    """The stored crop of the face, as a JPEG; empty for a bare embedding."""
    stored = await service.run(Examples(service.gallery).require, image_id)
    return Response(stored.sample.crop, media_type="image/jpeg")


@router.post("/faces/{image_id}/verify", response_model_exclude_none=True, openapi_extra=FILE_BODY)
async def verify_face(service: Served, image_id: UUID, file: File, options: Asked) -> FoundFaces:
    """Every face in a photo, compared with one stored photo."""
    stored = await service.run(Examples(service.gallery).require, image_id)
    return await service.run(recognition.verify, service.gallery, stored, file, options)


@router.post("/subjects", status_code=201)
@router.post("/subjects/", status_code=201, include_in_schema=False)
async def add_subject(service: Served, body: Subject) -> Subject:
    """Creates a subject that has no face yet."""
    subjects = Subjects(service.gallery)
    added = await service.run(subjects.add, body.subject)
    name = await service.run(subjects.find, body.subject) or body.subject
    if not added:
        raise CodedError(ErrorCode.SUBJECT_EXISTS, f"the subject {name!r} already exists")
    return Subject(name)


@router.get("/subjects")
@router.get("/subjects/", include_in_schema=False)
async def list_subjects(service: Served) -> SubjectList:
    """Every subject, with or without a face."""
    return SubjectList(await service.run(Subjects(service.gallery).all))


@router.put("/subjects/{subject:path}")
async def rename_subject(service: Served, subject: str, body: Subject) -> Updated:
    """Renames a subject; if the new name exists, the two are merged."""
    return Updated(await service.run(Subjects(service.gallery).rename, subject, body.subject))


@router.delete("/subjects/{subject:path}")
async def delete_subject(service: Served, subject: str) -> Subject:
    """Forgets a subject and its photos."""
    return Subject(await service.run(Subjects(service.gallery).delete, subject))


@router.delete("/subjects", dependencies=[Depends(_means_everyone)])
async def delete_subjects(service: Served) -> Deleted:
    """Forgets everyone. Counts the subjects."""
    return Deleted(len(await service.run(Subjects(service.gallery).forget, None)))
