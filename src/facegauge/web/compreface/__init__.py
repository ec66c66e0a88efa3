"""CompreFace's recognition protocol, for Double Take and CompreFace's own SDK."""

from fastapi import APIRouter

from facegauge.web.compreface import embeddings, routes
from facegauge.web.compreface.codes import wording

__all__ = ["PREFIX", "router", "wording"]

PREFIX = "/api/v1"

router = APIRouter(prefix=PREFIX)
router.include_router(routes.router)
router.include_router(embeddings.router)
