"""Puts the guards, the API and the page together."""

from typing import Any

from fastapi import FastAPI, Request, Response

from facegauge import __version__
from facegauge.animals.balance import load_balanced
from facegauge.animals.cast import CastSource
from facegauge.live.home import Home
from facegauge.people.gallery import Gallery
from facegauge.web import api, compreface, health, links
from facegauge.web.guards import Capacity, Gate, Limits
from facegauge.web.hosts import Hosts
from facegauge.web.page import page_router
from facegauge.web.refusals import EXPECTED, Refusals, Wording
from facegauge.web.service import Service

# By path prefix, for protocols with their own error shape.
_WORDINGS: dict[str, Wording] = {compreface.PREFIX: compreface.wording}


def create_app(
    gallery: Gallery,
    *,
    key: str,
    hosts: Hosts | None = None,
    limits: Limits | None = None,
    cast: CastSource = None,
    home: Home | None = None,
) -> FastAPI:
    """Builds the page and the HTTP API, for a server of your own.

    Args:
        gallery: The gallery to serve. Keep it open for as long as it is served.
        key: What every request for data must send.
        hosts: The host names to answer under; by default, this machine's own.
        limits: How much one request, and all together, may ask.
        cast: The animals; by default, the bundled ones.
        home: The cameras to show. Run them in a `with` block while you serve.

    Returns:
        The ASGI app.
    """
    app = FastAPI(
        title="facegauge",
        summary="Face matching whose numbers mean something.",
        version=__version__,
        docs_url=None,  # both of FastAPI's viewers load their scripts from another site
        redoc_url=None,
        # Otherwise OpenTelemetry settings meant for another program would export our requests.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = Service(gallery, load_balanced(cast), home)
    app.state.links = links.OneTimeLinks(key)
    refusals = Refusals(_WORDINGS)

    async def refuse(request: Request, error: Exception) -> Response:
        return refusals.answer(request.scope["path"], error)

    for kind in EXPECTED:
        app.add_exception_handler(kind, refuse)
    for router in (api.router, links.router, health.router, compreface.router, page_router()):
        app.include_router(router)
    _declare_key(app)
    app.add_middleware(Capacity, limits=limits or Limits())
    app.add_middleware(Gate, key=key, hosts=hosts or Hosts(), refusals=refusals)
    return app


def _declare_key(app: FastAPI) -> None:
    """Adds the key to the OpenAPI document, as FastAPI cannot see what a middleware demands."""
    describe = app.openapi

    def with_key() -> dict[str, Any]:
        document = describe()
        document["security"] = [{"key": []}, {"bearer": []}]
        document["components"]["securitySchemes"] = {
            "key": {"type": "apiKey", "in": "header", "name": "x-api-key"},
            "bearer": {"type": "http", "scheme": "bearer"},
        }
        return document

    app.openapi = with_key  # type: ignore[method-assign]
