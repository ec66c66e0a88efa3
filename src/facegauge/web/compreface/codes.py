"""Failures as CompreFace words them: a message and a numbered code."""

from dataclasses import dataclass
from enum import IntEnum
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.responses import JSONResponse, Response

from facegauge.errors import PhotoError, UnknownPersonError, UsageError
from facegauge.web.refusals import RefusedError


class ErrorCode(IntEnum):
    """The numbers are CompreFace's."""

    UNDEFINED = 0
    WRONG_KEY = 10
    BAD_PREDICTION_COUNT = 12
    MISSING_KEY = 20
    NOT_AN_IMAGE = 21
    BAD_VALUE = 26
    NO_FACE = 28
    TOO_MANY_FACES = 31
    MISSING_PARAMETER = 33
    MISSING_FILE = 34
    UNKNOWN_SUBJECT = 42
    SUBJECT_EXISTS = 43
    UNKNOWN_IMAGE = 44


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a request failed, in CompreFace's shape."""

    message: str
    code: ErrorCode


class CodedError(RefusedError):
    """A refusal that has its own number in the protocol."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        unknown = code in (ErrorCode.UNKNOWN_SUBJECT, ErrorCode.UNKNOWN_IMAGE)
        super().__init__(404 if unknown else 400, message)
        self.code = code


def wording(refusal: RefusedError) -> Response:
    """Any refusal, a guard's included, as the reply that CompreFace's clients read."""
    coded = _coded(refusal)
    code = coded.code if isinstance(coded, CodedError) else _guard_code(coded)
    message = str(refusal).encode(errors="replace").decode()
    return JSONResponse({"message": message, "code": code}, coded.status)


def _coded(refusal: RefusedError) -> RefusedError:
    """With the protocol's number and status, if it has them for the cause."""
    match cause := refusal.__cause__:
        case PhotoError():
            code = ErrorCode.NOT_AN_IMAGE
        case UnknownPersonError():
            code = ErrorCode.UNKNOWN_SUBJECT
        case RequestValidationError() if cause.errors()[0]["type"] == "missing":
            code = ErrorCode.MISSING_PARAMETER
        case RequestValidationError() | UsageError():
            code = ErrorCode.BAD_VALUE
        case _:
            return refusal
    return CodedError(code, str(refusal))


def _guard_code(refusal: RefusedError) -> ErrorCode:
    if refusal.status != HTTPStatus.UNAUTHORIZED:
        return ErrorCode.UNDEFINED
    return ErrorCode.MISSING_KEY if "missing" in str(refusal) else ErrorCode.WRONG_KEY
