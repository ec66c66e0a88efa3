"""What stands between the network and the routes: who may ask, and how much."""

import asyncio
import hmac
import logging
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facegauge.web.hosts import Hosts
from facegauge.web.links import UNLOCK
from facegauge.web.refusals import Refusals, RefusedError

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    b"content-security-policy": _POLICY.encode(),
    b"cache-control": b"no-store",  # keeps faces and names out of the browser's disk cache
    b"cross-origin-opener-policy": b"same-origin",
    b"cross-origin-resource-policy": b"same-origin",
    b"referrer-policy": b"no-referrer",
    b"x-content-type-options": b"nosniff",
}
_BUSY = "the server is at capacity; try again in a moment"


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """Past these limits, the server refuses a request at once.

    Attributes:
        body: Bytes in one request.
        held: Bytes in all the requests that are under way.
        requests: Requests that are under way at once.
        patience: Seconds for which an upload may stall.
    """

    body: int = 50_000_000
    held: int = 400_000_000
    requests: int = 64
    patience: float = 30.0


class Gate:
    """Admits only our own page and holders of the key, and hardens every response."""

    def __init__(self, app: ASGIApp, *, key: str, hosts: Hosts, refusals: Refusals) -> None:
        self.app, self.hosts, self.refusals = app, hosts, refusals
        self._key = key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})

        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*(_HEADERS | dict(message["headers"])).items()]
            await send(message)

        try:
            self._admit(scope)
            await self.app(scope, receive, send_hardened)
        except Exception as error:
            if not isinstance(error, RefusedError):
                logging.getLogger("facegauge").error("error: a request failed: %r", error)
            await self.refusals.answer(scope["path"], error)(scope, receive, send_hardened)

    def _admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if host not in self.hosts:
            raise RefusedError(
                403, "not served under this name; use the address, or `serve --allow-host NAME`"
            )
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            raise RefusedError(403, "other sites' pages may not use this server")
        if _is_public(scope):
            return
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            raise RefusedError(403, "other sites' pages may not use this server")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = headers.get("x-api-key") or (token.strip() if scheme.lower() == "bearer" else "")
        if not given:
            raise RefusedError(401, "the key is missing; send it in the x-api-key header")
        if not hmac.compare_digest(given.encode("latin-1"), self._key):
            raise RefusedError(401, "the key is wrong; use the one that `facegauge serve` shows")


class Capacity:
    """Reads each body into memory within the limits, and refuses what does not fit."""

    def __init__(self, app: ASGIApp, *, limits: Limits) -> None:
        self.app, self.limits = app, limits
        self._requests = self._held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # What needs no key must not be able to take up room; its body is never read.
        if scope["type"] != "http" or _is_public(scope):
            return await self.app(scope, receive, send)
        self._check_size(int(Headers(scope=scope).get("content-length", 0)))
        if self._requests >= self.limits.requests:
            raise RefusedError(429, _BUSY)
        self._requests += 1
        chunks: list[bytes] = []
        size, more = 0, True
        try:
            while more:
                message = await self._next(receive)
                if message["type"] == "http.disconnect":
                    return None
                chunks.append(message.get("body", b""))
                size += len(chunks[-1])
                self._held += len(chunks[-1])
                self._check_size(size)
                if self._held > self.limits.held:
                    raise RefusedError(429, _BUSY)
                more = message.get("more_body", False)

            async def replay() -> Message:
                if not chunks:
                    return await receive()
                body = b"".join(chunks)
                chunks.clear()
                return {"type": "http.request", "body": body}

            await self.app(scope, replay, send)
        finally:
            self._requests -= 1
            self._held -= size

    def _check_size(self, size: int) -> None:
        if size > self.limits.body:
            limit = f"{self.limits.body / 1e6:g} MB"
            raise RefusedError(413, f"larger than the limit of {limit}; send less at a time")

    async def _next(self, receive: Receive) -> Message:
        try:
            async with asyncio.timeout(self.limits.patience):
                return await receive()
        except TimeoutError:
            raise RefusedError(408, "the upload stalled; send it again") from None


def _is_public(scope: Scope) -> bool:
    """The page's own files, the health check and the API's description, which hold nobody's data.

    Also the route that trades a one-time link for the key, which limits its own body.
    """
    path: str = scope["path"]
    if path == UNLOCK:
        return True
    ours = path in ("/", "/health", "/openapi.json") or path.startswith("/static/")
    return ours and scope["method"] in ("GET", "HEAD")
