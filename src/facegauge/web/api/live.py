"""A camera's frames, one request each."""

import time as clock
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from fastapi import APIRouter, Path

from facegauge.animals import Frontality
from facegauge.errors import PhotoError
from facegauge.live import Frame
from facegauge.vision import Box, DetectedFace, Photo, dominant
from facegauge.web.service import Served
from facegauge.web.uploads import PHOTO_BODY, OneUpload

router = APIRouter(tags=["live"])

_MOUTH_CORNERS, _OUTER_EYE_CORNERS = (61, 291), (33, 263)


@dataclass(frozen=True, slots=True)
class Pose:
    """How a face is placed and lit."""

    box: Box
    turn: float  # 0 facing the camera, ±0.45 at three quarters; positive to the picture's right
    is_side_view: bool
    mouth: float  # its width over the span of the eyes
    frontality: Frontality
    faults: list[str]  # of "small-face", "blurry" and "dark"

    @classmethod
    def of(cls, photo: Photo, face: DetectedFace) -> Self:
        mouth, eyes = (
            float(np.linalg.norm(face.mesh[left] - face.mesh[right]))
            for left, right in (_MOUTH_CORNERS, _OUTER_EYE_CORNERS)
        )
        faults = list(face.quality_in(photo).faults)
        return cls(
            face.box, face.turn, face.is_side_view, mouth / eyes, Frontality.of(face), faults
        )


@dataclass(frozen=True, slots=True)
class Sight:
    """What a frame shows, without asking who it is."""

    faces: int
    pose: Pose | None  # of the face that enrolment would take, if there is one


@router.post("/watch/{stream}", openapi_extra=PHOTO_BODY)
async def watch(
    service: Served,
    upload: OneUpload,
    stream: Annotated[str, Path(max_length=100)],
    time: float | None = None,
    everyone: bool = False,
) -> Frame:
    """Steady readings for a camera's next frame.

    `stream` is any name, the same for all of one camera's frames. `time` is in seconds on any
    clock, by default the frame's arrival. `everyone` adds each face's distance to everyone.
    """
    at = clock.monotonic() if time is None else time
    return await service.run_live(
        lambda: service.watcher(stream).see(upload.photo(), at, everyone=everyone)
    )


@router.post("/pose", openapi_extra=PHOTO_BODY)
async def pose(service: Served, upload: OneUpload) -> Sight:
    """How the main face is placed and lit, for coaching someone into a good photo."""

    def look() -> Sight:
        photo = upload.photo()
        faces = service.gallery.finder.locate(photo)
        try:
            return Sight(len(faces), Pose.of(photo, dominant(faces)))
        except PhotoError:
            return Sight(len(faces), None)

    return await service.run_live(look)
