"""Embeddings out of photos, and questions about embeddings that another program made."""

from typing import Annotated

from fastapi import APIRouter, Body

from facegauge.errors import UsageError
from facegauge.matching.match import Match, Probe
from facegauge.people.embed import EmbeddedPhoto
from facegauge.people.embeddings import checked
from facegauge.people.enrolment import Enrolment
from facegauge.people.results import Verification
from facegauge.people.verify import Side, compare
from facegauge.web.service import Served
from facegauge.web.uploads import PHOTO_BODY, OneUpload

router = APIRouter(tags=["embeddings"])

MOST_EMBEDDINGS = 1000  # in one request
Embeddings = Annotated[
    list[list[float]], Body(embed=True, min_length=1, max_length=MOST_EMBEDDINGS)
]


@router.post("/embed", openapi_extra=PHOTO_BODY)
async def embed(service: Served, upload: OneUpload) -> EmbeddedPhoto:
    """The box and embedding of each face in a photo, largest first, by the gallery's model."""
    faces = await service.run(lambda: service.gallery.finder.find(upload.photo()))
    return EmbeddedPhoto.of(upload.file, faces, service.gallery.model)


@router.post("/embeddings/enroll")
async def enroll_embeddings(
    service: Served, name: str, embeddings: Embeddings, force: bool = False
) -> Enrolment:
    """Add a person, or more embeddings of one. Enrol only people who have agreed."""
    return await service.run(service.gallery.enroll_embeddings, name, embeddings, force=force)


@router.post("/embeddings/identify")
async def identify_embeddings(service: Served, embeddings: Embeddings) -> list[Match]:
    """Who each embedding is, in order."""

    def identify() -> list[Match]:
        matcher = service.gallery.matcher()
        return [
            matcher.match(Probe(row)) for row in checked(embeddings, service.gallery.spec.length)
        ]

    return await service.run(identify)


@router.post("/embeddings/verify")
async def verify_embeddings(service: Served, embeddings: Embeddings) -> Verification:
    """Whether two embeddings are one person's, by the gallery's profile."""
    if len(embeddings) != 2:
        raise UsageError(f"expected two embeddings, got {len(embeddings)}")

    def judge() -> Verification:
        a, b = checked(embeddings, service.gallery.spec.length)
        return compare(service.gallery.matcher(), Side(Probe(a)), Side(Probe(b)))

    return await service.run(judge)
