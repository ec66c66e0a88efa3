"""Listens on a port, and runs an app there."""

import errno
import ipaddress
import socket
import sys

import uvicorn
from PIL import Image
from starlette.types import ASGIApp

from facegauge.errors import FacegaugeError
from facegauge.people.gallery import Gallery


def listen(host: str, port: int) -> socket.socket:
    """A listening socket; port 0 takes any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=512)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            cause = f"port {port} is in use; stop what is using it, or choose another with --port"
        elif code == errno.EACCES:
            cause = f"port {port} needs special rights; choose one above 1023 with --port"
        else:
            cause = f"cannot listen on {host!r}; give --host an address of this machine, or 0.0.0.0"
        raise FacegaugeError(cause) from error
    # asyncio turns on TCP_NODELAY only if the protocol is named; without it, replies wait 40 ms.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, listener.detach())


def addresses_of(listener: socket.socket) -> list[str]:
    """Where this machine finds the page, then where others may."""
    host, port = listener.getsockname()[:2]
    hosts = [f"[{host}]" if ":" in host else host]
    if ipaddress.ip_address(host).is_unspecified:
        hosts = ["[::1]" if ":" in host else "127.0.0.1", socket.gethostname()]
    return [f"http://{each}:{port}/" for each in hosts]


def warm_up(gallery: Gallery) -> None:
    """Readies the process to serve, so that a missing model or profile is reported at once."""
    if gallery.spec.weights:
        gallery.identify(Image.new("RGB", (640, 480)))
    elif gallery.profile:  # without one, embeddings can still be enrolled and then calibrated
        gallery.matcher()
    # A frame asks for the GIL dozens of times; while a report is drawn, each would wait 5 ms.
    sys.setswitchinterval(0.0002)


def server_for(app: ASGIApp) -> uvicorn.Server:
    """A quiet server: paths hold people's names, so requests are not logged."""
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        lifespan="off",
        timeout_keep_alive=75,  # longer than clients wait, so that they are the ones to hang up
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)
