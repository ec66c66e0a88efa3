"""The photo of a request: a form's `file`, or `{"file": BASE64}`."""

import base64
from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError

from facegauge.web.compreface.codes import CodedError, ErrorCode
from facegauge.web.refusals import RefusedError
from facegauge.web.service import Served
from facegauge.web.uploads import Upload, read_upload

_NO_FILE = 'no photo; send it as the form field `file`, or as {"file": BASE64}'


class _Encoded(BaseModel):
    file: str


_FORM = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}}
FILE_BODY = {  # for a route's `openapi_extra`
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {"schema": _FORM},
            "application/json": {"schema": _Encoded.model_json_schema()},
        },
    }
}


async def _read_file(request: Request, service: Served) -> Upload:
    if request.headers.get("content-type", "").lower().startswith("application/json"):
        return await service.run(_decode, await request.body())
    try:
        upload = await read_upload(request)
    except RefusedError as error:
        raise CodedError(ErrorCode.MISSING_FILE, str(error)) from None
    if not (upload.part or upload.data):
        raise CodedError(ErrorCode.MISSING_FILE, _NO_FILE)
    return upload


def _decode(body: bytes) -> Upload:
    try:
        text = _Encoded.model_validate_json(body).file
    except ValidationError:
        raise CodedError(ErrorCode.MISSING_FILE, _NO_FILE) from None
    try:
        return Upload(None, base64.b64decode(text.rpartition(",")[2]))  # after any `data:` prefix
    except ValueError:
        raise CodedError(ErrorCode.NOT_AN_IMAGE, "`file` is not base64; encode the photo") from None


File = Annotated[Upload, Depends(_read_file)]
