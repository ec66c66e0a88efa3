"""How a route reaches the gallery, and where its blocking work runs."""

import asyncio
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Annotated, ParamSpec, TypeVar

from fastapi import Depends, Request

from facegauge.animals import Cast
from facegauge.live import Watcher
from facegauge.live.home import Home
from facegauge.people.gallery import Gallery
from facegauge.web.batches import Batches

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MOST_STREAMS = 32  # beyond this, the one that was silent longest starts afresh


class Lane:
    """Threads for one kind of work, so that it never queues behind another kind."""

    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, "facegauge-web")

    async def __call__(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await asyncio.wrap_future(self._pool.submit(partial(job, *args, **kwargs)))


class Service:
    """A route takes `service: Served`, then awaits `service.run(service.gallery.people)`."""

    def __init__(self, gallery: Gallery, cast: Cast, home: Home | None = None) -> None:
        self.gallery = gallery
        self.cast = cast
        self.batches = Batches()
        self.home, self.cameras = home, home.cameras if home else {}
        self.run = Lane(3)  # few, because each may hold a decoded photo of 200 MB
        self.run_live = Lane(2)
        self.run_long = Lane(1)
        self.watcher = lru_cache(MOST_STREAMS)(lambda stream: Watcher(gallery))
        # The gallery gives the same matcher until it changes, so each new one gets a new token.
        self.revision = lru_cache(1)(lambda matcher: secrets.token_hex(8))


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
