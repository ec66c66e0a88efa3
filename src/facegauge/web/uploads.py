"""Photos out of a request. They stay in memory: never use `request.form()` or `File()`."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from facegauge.errors import PhotoError
from facegauge.vision import Photo
from facegauge.web.refusals import RefusedError

MAX_FILES = 100

_BINARY = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": {"type": "array", "items": _BINARY}}}
PHOTO_BODY = {  # for a route's `openapi_extra`
    "requestBody": {
        "required": True,
        "content": {"image/*": {"schema": _BINARY}, "multipart/form-data": {"schema": _FORM}},
    }
}


@dataclass(frozen=True, slots=True)
class Upload:
    """One file of a request."""

    file: str | None
    data: bytes = field(repr=False)
    part: str | None = None  # the name of its form field

    def photo(self) -> Photo:
        """Decodes it, which blocks."""
        try:
            photo = Photo(self.data)
        except PhotoError as error:
            raise error.about(self.file) from None
        photo.file = self.file
        return photo


class _InMemoryParser(MultiPartParser):
    spool_max_size = 2**62  # Starlette would move a file of over 1 MB to the disk


async def read_uploads(request: Request) -> list[Upload]:
    """The files of a multipart form, or else the body itself as the only one."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return [Upload(None, await request.body())]
    try:
        form = await _InMemoryParser(request.headers, request.stream(), max_files=MAX_FILES).parse()
    except MultiPartException as error:
        raise RefusedError(400, f"the form is malformed: {error.message}") from error
    uploads = [
        Upload(value.filename or None, value.file.read(), part)
        for part, value in form.multi_items()
        if isinstance(value, UploadFile)
    ]
    await form.close()
    if not uploads:
        raise RefusedError(400, "the form holds no file; attach a photo as `file`")
    return uploads


async def read_upload(request: Request) -> Upload:
    """The one photo of a request."""
    first, *others = await read_uploads(request)
    if others:
        raise RefusedError(400, f"expected one photo, got {len(others) + 1}; send one at a time")
    return first


Uploads = Annotated[list[Upload], Depends(read_uploads)]
OneUpload = Annotated[Upload, Depends(read_upload)]
