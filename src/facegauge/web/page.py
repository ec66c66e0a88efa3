"""The page's own files."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

_STATIC = Path(__file__).with_name("static")
# Spelled out, because some Windows machines register .js as plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)


def page_router() -> APIRouter:
    """Serves from memory, so no path in a request ever reaches the file system."""
    files = {
        path.relative_to(_STATIC).as_posix(): (path.read_bytes(), _TYPES[path.suffix])
        for path in _STATIC.rglob("*")
        if path.suffix in _TYPES
    }
    router = APIRouter(include_in_schema=False)

    @router.api_route("/static/{name:path}", methods=["GET", "HEAD"])
    async def static(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        content, kind = files[name]
        headers = {"content-security-policy": _REPORT_POLICY} if name == "report.html" else None
        return Response(content, media_type=kind, headers=headers)

    @router.api_route("/", methods=["GET", "HEAD"])
    async def index() -> Response:
        return await static("index.html")

    return router
