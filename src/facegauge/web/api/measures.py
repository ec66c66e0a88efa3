"""The gallery's scale, and the reports."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from facegauge.matching.gauge import GREEN_FROM, YELLOW_FROM
from facegauge.matching.profile import MeasuredBands
from facegauge.people.gallery import Gallery
from facegauge.people.visits.log import VisitLog
from facegauge.web.refusals import RefusedError
from facegauge.web.service import Served, Service
from facegauge.web.spread import Spread, spread_of

router = APIRouter(tags=["measures"])


@dataclass(frozen=True, slots=True)
class Overview:
    """The gallery's size, and the scale that follows from it."""

    people: int
    model: str
    profile: str
    stranger_rate: float | None  # null under fixed bands, which promise none
    extrapolated: bool  # the gallery is larger than any on which that rate was measured
    threshold: float  # the distance at or below which a face in a photo is named
    revision: str  # differs after any change to the gallery, by any program
    cameras: int  # set by `serve --config`
    keep_days: float | None  # for which visits are kept; null if none are
    has_visits: bool  # whether the gallery holds any visit or look-alike
    yellow_from: float = YELLOW_FROM  # confidences
    green_from: float = GREEN_FROM


@router.get("/gallery")
async def overview(service: Served) -> Overview:
    """How many are enrolled, and where the gauge's bands begin."""
    matcher = await service.run(service.gallery.matcher)
    profile = matcher.profile
    rate = matcher.strangers.rate if isinstance(profile.bands, MeasuredBands) else None
    return Overview(
        people=matcher.people,
        model=profile.model,
        profile=profile.name,
        stranger_rate=rate,
        extrapolated=matcher.is_extrapolated,
        threshold=matcher.threshold,
        cameras=len(service.cameras),
        keep_days=service.home.config.visits.keep_days if service.home else None,
        has_visits=await service.run(VisitLog(service.gallery).has_any),
        revision=service.revision(matcher),
    )


@router.get("/spread")
async def spread(service: Served) -> Spread:
    """Where the enrolled photos lie on the gauge, against their own person and the others."""
    return await service.run(spread_of, service.gallery)


@router.get("/reports/evaluation", response_class=HTMLResponse)
async def evaluation(service: Served) -> str:
    """The report of `facegauge evaluate` on this gallery."""
    return await service.run_long(_evaluation, service.gallery)


@router.get("/reports/audit", response_class=HTMLResponse)
async def audit(service: Served) -> str:
    """The report of `facegauge cast audit`."""
    return await service.run_long(_audit, service)


def _evaluation(gallery: Gallery) -> str:
    from facegauge import evaluate, evaluation_report

    photos = [person.photos for person in gallery.people()]
    if len(photos) < 2:
        raise RefusedError(409, "the evaluation needs at least two people; add another person")
    if max(photos) < 2:
        raise RefusedError(409, "everyone has only one photo; add a second photo of someone")
    result = evaluate(gallery, stranger_rate=gallery.strangers.rate)
    return evaluation_report(replace(result, advice=tuple(map(_without_commands, result.advice))))


def _without_commands(advice: str) -> str:
    """Someone on the page has no terminal at hand."""
    sentences = re.split(r"(?<=\.) ", advice)
    return " ".join(each for each in sentences if "`facegauge " not in each)


@lru_cache(1)  # it is seeded, and reads nothing that changes
def _audit(service: Service) -> str:
    from facegauge import audit_cast, audit_report

    return audit_report(audit_cast(service.cast))
