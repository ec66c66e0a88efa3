"""The cameras of `serve --config`. They are set only in that file."""

import base64
import io
from dataclasses import dataclass

from fastapi import APIRouter
from PIL import Image

from facegauge.live import TrackedFace
from facegauge.live.camera import CameraStatus
from facegauge.vision import Photo
from facegauge.web.refusals import RefusedError
from facegauge.web.service import Served

router = APIRouter(tags=["cameras"])

_PICTURE_SIDE = 960


@dataclass(frozen=True, slots=True)
class CameraPicture:
    """A camera's newest frame, with the faces in it."""

    picture: str  # a JPEG as a data: address, at most 960 pixels wide or high
    size: tuple[int, int]  # of the whole frame, to which the faces' boxes refer
    faces: list[TrackedFace]


@router.get("/cameras")
async def cameras(service: Served) -> list[CameraStatus]:
    """Each camera, whether it is online, and who is in view."""
    return [camera.status for camera in service.cameras.values()]


@router.get("/cameras/{name}/frame")
async def frame(service: Served, name: str) -> CameraPicture:
    """What one camera sees now."""
    if name not in service.cameras:
        raise RefusedError(404, f"no camera is called {name!r}; they are set in `serve --config`")
    camera = service.cameras[name]
    if (latest := camera.latest) is None:
        raise RefusedError(409, camera.status.problem or "no picture")
    photo, seen = latest
    return CameraPicture(await service.run_live(_data_address, photo), photo.size, seen.faces)


def _data_address(photo: Photo) -> str:
    file = io.BytesIO()
    Image.fromarray(photo.fitted(_PICTURE_SIDE)).save(file, "JPEG", quality=75)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
