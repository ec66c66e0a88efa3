"""CompreFace's recognition protocol, for Double Take and CompreFace's own SDK."""

from facegauge.web.compreface.codes import wording
from facegauge.web.compreface.routes import PREFIX, router

__all__ = ["PREFIX", "router", "wording"]
