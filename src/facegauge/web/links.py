"""One-time links, which give the key to a browser without putting it on a command line."""

import asyncio
import hmac
import secrets
import time
from contextlib import suppress

from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from facegauge.web.refusals import RefusedError

UNLOCK = "/api/unlock"
_LIFETIME = 120.0  # seconds; enough for a slow browser to start
_MAX_BODY, _PATIENCE = 200, 5.0  # bytes and seconds: anyone may send this request


class OneTimeLinks:
    """Each token can be traded for the key once, and only soon after it was made."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._expiry: dict[str, float] = {}

    def mint(self) -> str:
        """A new token, for a link that ends in #once=TOKEN."""
        token = secrets.token_urlsafe(24)
        self._expiry[token] = time.monotonic() + _LIFETIME
        return token

    def redeem(self, given: str) -> str | None:
        """The key; None if the token is unknown, used or too old."""
        for token in list(self._expiry):
            if hmac.compare_digest(token.encode(), given.encode(errors="replace")):
                return self._key if time.monotonic() < self._expiry.pop(token) else None
        return None


class _UnlockRequest(BaseModel):
    token: str


router = APIRouter()


@router.post(UNLOCK, include_in_schema=False)
async def unlock(request: Request) -> dict[str, str]:
    """Trades a one-time link's token for the key."""
    body = b""
    with suppress(ValueError, TimeoutError, ClientDisconnect):
        async with asyncio.timeout(_PATIENCE):
            async for chunk in request.stream():
                if len(body := body + chunk) > _MAX_BODY:
                    break
        if key := request.app.state.links.redeem(_UnlockRequest.model_validate_json(body).token):
            return {"key": key}
    raise RefusedError(401, "this link is used or too old; use the key that `serve` names")
