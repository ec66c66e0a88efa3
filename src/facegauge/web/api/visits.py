"""The visit log, and corrections to it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response

from facegauge.matching.match import Verdict
from facegauge.people.visits.log import VisitLog
from facegauge.people.visits.results import Lookalike, Visit
from facegauge.web.service import Served

router = APIRouter(tags=["visits"])


@dataclass(frozen=True, slots=True)
class VisitLabel:
    """Who a visitor was."""

    name: str | None  # new or enrolled; null means none of the enrolled people


@router.get("/visits")
async def visits(
    service: Served,
    camera: str | None = None,
    name: str | None = None,
    verdict: Verdict | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    review: bool | None = None,
    limit: Annotated[int, Query(ge=1)] = 1000,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> list[Visit]:
    """The finished visits, newest first.

    `review=true` gives the unclear visits and repeated strangers that nobody has corrected.
    """
    return await service.run(
        VisitLog(service.gallery).visits,
        camera=camera,
        name=name,
        verdict=verdict,
        since=since,
        until=until,
        review=review,
        limit=limit,
        offset=offset,
    )


@router.get("/visits/{id}")
async def visit(service: Served, id: int) -> Visit:
    """One visit."""
    return await service.run(VisitLog(service.gallery).visit, id)


@router.get(
    "/visits/{id}/face", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}}
)
async def visit_face(service: Served, id: int) -> Response:
    """The best picture of the visitor's face."""
    picture = await service.run(VisitLog(service.gallery).picture, id)
    return Response(picture, media_type="image/jpeg")


@router.post("/visits/{id}/label")
async def label(service: Served, id: int, label: VisitLabel) -> Visit:
    """Say who it was. A name enrols the visit's best frames, so give only those who have agreed.

    Null keeps this face as a look-alike, which is not given the name again.
    """
    return await service.run(VisitLog(service.gallery).label, id, label.name)


@router.delete("/visits/{id}/label")
async def undo_label(service: Served, id: int) -> Visit | None:
    """Take a correction back. The answer is null if the visit itself has expired."""
    return await service.run(VisitLog(service.gallery).undo, id)


@router.delete("/visits/{id}")
async def delete_visit(service: Served, id: int) -> Visit:
    """Erase one visit. What its correction taught stays."""
    return await service.run(VisitLog(service.gallery).delete, id)


@router.get("/lookalikes")
async def lookalikes(service: Served) -> list[Lookalike]:
    """The visitors who were said to be none of the enrolled people. They outlast their visits."""
    return await service.run(VisitLog(service.gallery).lookalikes)
