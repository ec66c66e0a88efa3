"""`/health`, for a service manager. It needs no key, so it tells nothing else."""

from fastapi import APIRouter, Response

from facegauge.web.service import Served

router = APIRouter(tags=["service"])


@router.head("/health", include_in_schema=False)
@router.get("/health", openapi_extra={"security": []})
async def health(service: Served, response: Response) -> dict[str, str]:
    """200 while the service runs, even with a camera offline; 503 if it needs a restart."""
    if service.home and not service.home.is_healthy:
        response.status_code = 503
        return {"status": "failing"}
    return {"status": "ok"}
