"""Runs the app under uvicorn."""

import os
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager

import uvicorn

from samestory.api import compare
from samestory.errors import SamestoryError
from samestory.monitor.polling import Polling
from samestory.monitor.service import following_beside
from samestory.store.store import Store
from samestory.web.app import create_app
from samestory.web.settings import Settings
from samestory.web.site import Site

_WARM_UP = "Ferry to Skarvoy resumes after rudder repair"


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(code) if (code := error.errno or 0) > 0 else "it is no known address"
        raise SamestoryError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from error
    # Without this, each answer on a connection that is kept open would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


@contextmanager
def create_server(store: Store, settings: Settings) -> Iterator[uvicorn.Server]:
    # The model loads, and a stale index is rebuilt, before the first visitor has to wait for it.
    compare(_WARM_UP, _WARM_UP, model=store.model)
    store.search(_WARM_UP)
    site = Site(store, settings)
    config = uvicorn.Config(
        create_app(site),
        log_level="warning",
        ws="none",
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    reading = settings.reading
    feeds = () if reading.offline else None
    polling = Polling(feeds, reading.download, reading.fetch, settings.keep, settings.every)
    with closing(site.jobs), following_beside(store, polling):
        yield uvicorn.Server(config)
