"""Puts the guards, the API and the page together."""

from fastapi import APIRouter, FastAPI, Request, Response

from facegauge import __version__
from facegauge.people.gallery import Gallery
from facegauge.web import compreface
from facegauge.web.guards import Capacity, Gate, Limits
from facegauge.web.hosts import Hosts
from facegauge.web.refusals import EXPECTED, Refusals, Wording
from facegauge.web.service import Service

_ROUTERS: list[APIRouter] = [compreface.router]
# By path prefix, for protocols with their own error shape.
_WORDINGS: dict[str, Wording] = {compreface.PREFIX: compreface.wording}


def create_app(
    gallery: Gallery, *, key: str, hosts: Hosts | None = None, limits: Limits | None = None
) -> FastAPI:
    """The ASGI app for a gallery, which the caller keeps open for as long as it is served."""
    app = FastAPI(
        title="facegauge",
        version=__version__,
        docs_url=None,  # both of FastAPI's viewers load their scripts from another site
        redoc_url=None,
        # Otherwise OpenTelemetry settings meant for another program would export our requests.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = Service(gallery)
    refusals = Refusals(_WORDINGS)

    async def refuse(request: Request, error: Exception) -> Response:
        return refusals.answer(request.scope["path"], error)

    for kind in EXPECTED:
        app.add_exception_handler(kind, refuse)
    for router in _ROUTERS:
        app.include_router(router)
    app.add_middleware(Capacity, limits=limits or Limits())
    app.add_middleware(Gate, key=key, hosts=hosts or Hosts(), refusals=refusals)
    return app
