"""A real server on a loopback port."""

import threading
from contextlib import ExitStack
from typing import NamedTuple

import httpx
import pytest
from fastapi import FastAPI

from facegauge.web.app import create_app
from facegauge.web.server import listen, server_for

KEY = "a-key-for-the-tests"


class Running(NamedTuple):
    url: str
    port: int
    key: str
    client: httpx.Client  # sends the key
    app: FastAPI


@pytest.fixture
def serve(gallery):
    """Starts a server on the `gallery` fixture; options go to `create_app`."""
    with ExitStack() as stack:

        def start(*, key=KEY, **options):
            listener = stack.enter_context(listen("127.0.0.1", 0))
            port = listener.getsockname()[1]
            server = server_for(app := create_app(gallery, key=key, **options))
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join, 30)
            stack.callback(setattr, server, "should_exit", True)
            url = f"http://127.0.0.1:{port}"
            client = httpx.Client(
                base_url=url, headers={"x-api-key": key}, timeout=120, trust_env=False
            )
            return Running(url, port, key, stack.enter_context(client), app)

        yield start


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def client(server):
    return server.client
