"""Which animal a face resembles. Nothing here touches the gallery or the disk."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from facegauge.animals import AnimalMatcher, Frontality, Resemblance
from facegauge.animals.frontality import GATE
from facegauge.animals.record import AnimalRecord
from facegauge.errors import PhotoError
from facegauge.reports.portraits import portrait_uri
from facegauge.reports.templating import data_uri
from facegauge.vision import Box, Face, FaceFinder, Photo, dominant
from facegauge.vision.crop import crop_of
from facegauge.web.service import Served, Service
from facegauge.web.uploads import PHOTO_BODY, Upload, Uploads

router = APIRouter(tags=["animals"])

WhichFace = Annotated[int | None, Query(ge=1, description="Measure the Nth largest face.")]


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
class AnimalPhoto:
    """What became of one photo."""

    file: str | None
    skipped: Literal["unreadable", "no-face", "ambiguous", "turned"] | None = None
    boxes: tuple[Box, ...] = ()  # of all its faces, largest first
    face: int | None = None  # the one that was taken, counted from 1
    portrait: str | None = None  # of that face, as a data: address


@dataclass(frozen=True, slots=True, kw_only=True)
class AnimalAnswer(AnimalRecord):
    """What `facegauge animal --json` writes, and what it says beside that."""

    steadiness: str | None = None  # `survival` in words
    mixed: bool = False  # the photos seem to show more than one person
    photos: tuple[AnimalPhoto, ...] = ()


@router.get("/animals")
async def animals(service: Served) -> Animals:
    """The cast, with its portraits."""
    portraits = [Portrait(each.name, portrait_uri(each)) for each in service.cast.animals]
    return Animals(portraits, GATE)


@router.post("/animal", openapi_extra=PHOTO_BODY)
async def animal(service: Served, uploads: Uploads, face: WhichFace = None) -> AnimalAnswer:
    """One answer from one person's photos. If none can be measured, it has an `error`."""
    photos, result = await service.run(_match, service, uploads, face)
    if isinstance(result, PhotoError):
        file = uploads[0].file if len(uploads) == 1 else None
        return replace(AnimalAnswer.of(result, file=file), photos=photos)
    answer = AnimalAnswer.of(result, file=uploads[result.used[0]].file)
    return replace(answer, steadiness=result.steadiness, mixed=result.mixed, photos=photos)


@router.post("/animal/card", openapi_extra=PHOTO_BODY, response_class=_Png)
async def card(service: Served, uploads: Uploads, face: WhichFace = None) -> Response:
    """The same answer as a picture to share."""

    def draw() -> bytes:
        from facegauge.reports.card import animal_card

        _, result = _match(service, uploads, face)
        if isinstance(result, PhotoError):
            raise result
        return animal_card(result, uploads[result.used[0]].data)

    return _Png(await service.run(draw))


def _match(
    service: Service, uploads: list[Upload], face: int | None
) -> tuple[tuple[AnimalPhoto, ...], Resemblance | PhotoError]:
    models = service.gallery.models
    finder = FaceFinder.shared(models=models)
    photos, faces = zip(*(_examine(finder, each, face) for each in uploads), strict=True)
    try:
        return photos, AnimalMatcher(cast=service.cast, models=models).match_faces(faces)
    except PhotoError as error:
        return photos, error


def _examine(
    finder: FaceFinder, upload: Upload, number: int | None
) -> tuple[AnimalPhoto, Face | PhotoError]:
    try:
        photo = Photo(upload.data)
        faces = finder.locate(photo)
    except PhotoError as error:
        return AnimalPhoto(file=upload.file, skipped="unreadable"), PhotoError(*error.args)
    report = AnimalPhoto(file=upload.file, boxes=tuple(face.box for face in faces))
    candidates = faces if number is None else faces[number - 1 : number]
    try:
        face = dominant(candidates, clearly=False)
    except PhotoError as error:
        report = replace(report, skipped="ambiguous" if candidates else "no-face")
        return report, PhotoError(*error.args)  # without the traceback, which holds the pixels
    report = replace(
        report,
        skipped=None if Frontality.of(face).passes else "turned",
        face=report.boxes.index(face.box) + 1,
        portrait=data_uri(crop_of(photo, face), "image/jpeg"),
    )
    return report, finder.describe(photo, face)
