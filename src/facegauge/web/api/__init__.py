"""The JSON API. Each route parses, calls the library, and returns the library's own result."""

from fastapi import APIRouter

from facegauge.web.api import (
    animals,
    batches,
    cameras,
    embeddings,
    faces,
    live,
    measures,
    people,
    visits,
)
from facegauge.web.refusals import Problem

router = APIRouter(
    prefix="/api", responses={"4XX": {"model": Problem, "description": "The cause and the way out"}}
)
for part in (faces, embeddings, live, cameras, visits, people, batches, animals, measures):
    router.include_router(part.router)
