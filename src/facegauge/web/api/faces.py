"""Questions about single photos."""

import io
from dataclasses import dataclass

from fastapi import APIRouter
from PIL import Image

from facegauge.errors import UsageError
from facegauge.matching import forecast
from facegauge.matching.forecast import Forecast, GaugeReading
from facegauge.people.identify import probe_of
from facegauge.people.results import IdentifiedPhoto, Verification
from facegauge.people.verify import compare, photo_side
from facegauge.reports.templating import data_uri
from facegauge.vision import Box
from facegauge.web.service import Served
from facegauge.web.uploads import PHOTO_BODY, OneUpload, Uploads

router = APIRouter(tags=["faces"])

_PREVIEW_SIDE = 1600


@dataclass(frozen=True, slots=True)
class FaceDistances:
    """How far one face lies from each person enrolled."""

    box: Box
    distances: dict[str, float]


@dataclass(frozen=True, slots=True)
class Preview:
    """A photo in a form that any browser shows."""

    width: int  # of the upright photo at full size, which is what boxes refer to
    height: int
    picture: str  # a data: address


@router.post("/identify", openapi_extra=PHOTO_BODY)
async def identify(service: Served, upload: OneUpload) -> IdentifiedPhoto:
    """Who is in a photo, largest face first, and how sure that is."""
    faces = await service.run(lambda: service.gallery.identify(upload.photo()))
    return IdentifiedPhoto(upload.file, None, faces)


@router.post("/verify", openapi_extra=PHOTO_BODY)
async def verify(service: Served, uploads: Uploads) -> Verification:
    """Whether two photos, sent as one form, show the same person, by the gallery's profile."""
    if len(uploads) != 2:
        raise UsageError(f"expected two photos, got {len(uploads)}; attach both as `file`")

    def judge() -> Verification:
        matcher = service.gallery.matcher()
        a, b = (photo_side(service.gallery.finder, upload.photo()) for upload in uploads)
        return compare(matcher, a, b)

    return await service.run(judge)


@router.get("/gauge")
async def gauge(
    service: Served,
    distance: float | None = None,
    people: int = 1,
    photos: int = 1,
    stranger_rate: float | None = None,
) -> GaugeReading | Forecast:
    """What a distance means under the gallery's profile, in a gallery of `people`.

    Without a distance, the constants for such a gallery.
    """
    matcher = await service.run(service.gallery.matcher)
    rate = matcher.strangers.rate if stranger_rate is None else stranger_rate
    if distance is None:
        return forecast.forecast(matcher.profile, people=people, photos=photos, stranger_rate=rate)
    return forecast.gauge(
        distance,
        profile=matcher.profile,
        people=people,
        photos=photos,
        stranger_rate=rate,
        stranger_share=matcher.strangers.share,
    )


@router.post("/distances", openapi_extra=PHOTO_BODY)
async def distances(service: Served, upload: OneUpload) -> list[FaceDistances]:
    """The distance from each face in a photo to everyone enrolled."""

    def measure() -> list[FaceDistances]:
        matcher, measured = service.gallery.matcher(), []
        for face in service.gallery.finder.find(upload.photo()):
            found = matcher.search(probe_of(face)).distances.tolist()
            each = zip(matcher.index.names, found, strict=True)
            measured.append(FaceDistances(face.box, dict(each)))
        return measured

    return await service.run(measure)


@router.post("/preview", openapi_extra=PHOTO_BODY)
async def preview(service: Served, upload: OneUpload) -> Preview:
    """A photo of any supported format as an upright JPEG of modest size."""

    def convert() -> Preview:
        photo, file = upload.photo(), io.BytesIO()
        Image.fromarray(photo.fitted(_PREVIEW_SIDE)).save(file, "JPEG", quality=90)
        return Preview(*photo.size, data_uri(file.getvalue(), "image/jpeg"))

    return await service.run(convert)
