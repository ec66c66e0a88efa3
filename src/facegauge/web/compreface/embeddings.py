"""The protocol's requests that carry embeddings in place of a photo."""

from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Body

from facegauge.matching.match import Probe
from facegauge.people.embeddings import checked
from facegauge.people.gallery import Gallery
from facegauge.web.api.embeddings import MOST_EMBEDDINGS, Embeddings
from facegauge.web.compreface.codes import Failure
from facegauge.web.compreface.examples import Examples
from facegauge.web.compreface.recognition import Prediction, nearest, subjects_wanted
from facegauge.web.service import Served

router = APIRouter(tags=["CompreFace"], responses={"4XX": {"model": Failure}})


@dataclass(frozen=True, slots=True)
class RecognisedEmbedding:
    embedding: list[float]
    similarities: list[Prediction]


@dataclass(frozen=True, slots=True)
class RecognisedEmbeddings:
    """In the order of the request."""

    result: list[RecognisedEmbedding]


@dataclass(frozen=True, slots=True)
class VerifiedEmbedding:
    embedding: list[float]
    similarity: float


@dataclass(frozen=True, slots=True)
class VerifiedEmbeddings:
    """The most similar first."""

    result: list[VerifiedEmbedding]


@router.post("/recognition/embeddings/recognize")
async def recognize_embeddings(
    service: Served, embeddings: Embeddings, prediction_count: int = 1
) -> RecognisedEmbeddings:
    """The nearest subjects to each embedding."""

    def recognise() -> RecognisedEmbeddings:
        matcher = service.gallery.matcher()
        count = subjects_wanted(matcher, prediction_count)
        rows = checked(embeddings, service.gallery.spec.length)
        found = [nearest(matcher, Probe(row), count) for row in rows]
        return RecognisedEmbeddings(list(map(RecognisedEmbedding, embeddings, found)))

    return await service.run(recognise)


@router.post("/recognition/embeddings/faces/{image_id}/verify")
async def verify_against_example(
    service: Served, image_id: UUID, embeddings: Embeddings
) -> VerifiedEmbeddings:
    """Each embedding, compared with one stored example."""
    stored = await service.run(Examples(service.gallery).require, image_id)
    return await service.run(_verify, service.gallery, stored.sample.embedding.tolist(), embeddings)


@router.post("/verification/embeddings/verify")
async def verify_against_source(
    service: Served,
    source: Annotated[list[float], Body()],
    targets: Annotated[list[list[float]], Body(min_length=1, max_length=MOST_EMBEDDINGS)],
) -> VerifiedEmbeddings:
    """Each target, compared with the source."""
    return await service.run(_verify, service.gallery, source, targets)


def _verify(
    gallery: Gallery, source: list[float], targets: list[list[float]]
) -> VerifiedEmbeddings:
    first = checked(source, gallery.spec.length)
    matcher = gallery.matcher().against("source", [Probe(first[0])])
    result = [
        VerifiedEmbedding(target, nearest(matcher, Probe(row), 1)[0].similarity)
        for target, row in zip(targets, checked(targets, first.shape[1]), strict=True)
    ]
    return VerifiedEmbeddings(sorted(result, key=lambda each: -each.similarity))
