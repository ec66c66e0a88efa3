"""Puts the guards, the API and the page together."""

from typing import Any

from fastapi import FastAPI, Request, Response

from facegauge import __version__
from facegauge.animals.balance import load_balanced
from facegauge.animals.cast import CastSource
from facegauge.people.gallery import Gallery
from facegauge.web import api, compreface, links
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
) -> FastAPI:
    """The ASGI app for a gallery, which the caller keeps open for as long as it is served."""
    app = FastAPI(
        title="facegauge",
        summary="Face matching whose numbers mean something.",
        version=__version__,
        docs_url=None,  # both of FastAPI's viewers load their scripts from another site
        redoc_url=None,
        # Otherwise OpenTelemetry settings meant for another program would export our requests.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = Service(gallery, load_balanced(cast))
    app.state.links = links.OneTimeLinks(key)
    refusals = Refusals(_WORDINGS)

    async def refuse(request: Request, error: Exception) -> Response:
        return refusals.answer(request.scope["path"], error)

    for kind in EXPECTED:
        app.add_exception_handler(kind, refuse)
    for router in (api.router, links.router, compreface.router, page_router()):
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
