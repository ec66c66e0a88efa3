"""Every way in which a request fails, as one type that a protocol can word as it likes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from facegauge.errors import (
    FacegaugeError,
    PhotoError,
    UnknownPersonError,
    UnknownVisitError,
    UsageError,
)

_STATUSES = {UnknownPersonError: 404, UnknownVisitError: 404, UsageError: 400, PhotoError: 422}


class RefusedError(FacegaugeError):
    """A request that is not served. `__cause__` is the library's error, if there was one."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    @classmethod
    def of(cls, error: Exception) -> "RefusedError":
        if isinstance(error, RefusedError):
            return error
        refusal = cls(*_explain(error))
        refusal.__cause__ = error
        return refusal


@dataclass(frozen=True, slots=True)
class Problem:
    """Why a request failed, and the way out."""

    error: str


Wording = Callable[[RefusedError], Response]
EXPECTED = (FacegaugeError, HTTPException, RequestValidationError, MemoryError)


@dataclass(frozen=True, slots=True)
class Refusals:
    """Answers as a `Problem`, except under the path prefixes that have a wording of their own."""

    wordings: Mapping[str, Wording]

    def answer(self, path: str, error: Exception) -> Response:
        refusal = RefusedError.of(error)
        worded = (word for prefix, word in self.wordings.items() if path.startswith(prefix))
        response = next(worded, _as_problem)(refusal)
        if refusal.status == HTTPStatus.TOO_MANY_REQUESTS:
            response.headers["retry-after"] = "1"
        if refusal.status == HTTPStatus.UNAUTHORIZED:
            response.headers["www-authenticate"] = "Bearer"
        return response


def _as_problem(refusal: RefusedError) -> Response:
    return JSONResponse({"error": str(refusal).encode(errors="replace").decode()}, refusal.status)


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return 400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    if isinstance(error, FacegaugeError):
        statuses = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
        return next(statuses, 409), str(error)
    if isinstance(error, MemoryError):
        return 503, "out of memory; close other programs, or send smaller photos"
    return 500, f"a fault in facegauge ({type(error).__name__}); please report it"
