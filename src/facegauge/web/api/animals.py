"""Which animal a face resembles. Nothing here touches the gallery or the disk."""

from dataclasses import dataclass, replace

from fastapi import APIRouter, Response

from facegauge.animals import AnimalMatcher, Resemblance
from facegauge.animals.frontality import GATE
from facegauge.animals.record import AnimalRecord
from facegauge.errors import PhotoError
from facegauge.reports.portraits import portrait_uri
from facegauge.web.service import Served, Service
from facegauge.web.uploads import PHOTO_BODY, Upload, Uploads

router = APIRouter(tags=["animals"])


class _Png(Response):
    media_type = "image/png"


@dataclass(frozen=True, slots=True)
class Portrait:
    """One animal of the cast."""

    name: str
    portrait: str  # a data: address


@dataclass(frozen=True, slots=True)
class Animals:
    """The animals that a face can get."""

    animals: list[Portrait]
    gate: float  # the least frontality at which a face is measured


@dataclass(frozen=True, slots=True, kw_only=True)
class AnimalAnswer(AnimalRecord):
    """What `facegauge animal --json` writes, and what it says beside that."""

    steadiness: str | None = None  # `survival` in words
    mixed: bool = False  # the photos seem to show more than one person


@router.get("/animals")
async def animals(service: Served) -> Animals:
    """The cast, with its portraits."""
    portraits = [Portrait(each.name, portrait_uri(each)) for each in service.cast.animals]
    return Animals(portraits, GATE)


@router.post("/animal", openapi_extra=PHOTO_BODY)
async def animal(service: Served, uploads: Uploads) -> AnimalAnswer:
    """One answer from one person's photos. If none can be measured, it has an `error`."""
    try:
        result = await service.run(_match, service, uploads)
    except PhotoError as error:
        return AnimalAnswer.of(error, file=uploads[0].file if len(uploads) == 1 else None)
    answer = AnimalAnswer.of(result, file=uploads[result.used[0]].file)
    return replace(answer, steadiness=result.steadiness, mixed=result.mixed)


@router.post("/animal/card", openapi_extra=PHOTO_BODY, response_class=_Png)
async def card(service: Served, uploads: Uploads) -> Response:
    """The same answer as a picture to share."""

    def draw() -> bytes:
        from facegauge.reports.card import animal_card

        result = _match(service, uploads)
        return animal_card(result, uploads[result.used[0]].data)

    return _Png(await service.run(draw))


def _match(service: Service, uploads: list[Upload]) -> Resemblance:
    matcher = AnimalMatcher(cast=service.cast, models=service.gallery.finder.models)
    return matcher.match([upload.data for upload in uploads])
