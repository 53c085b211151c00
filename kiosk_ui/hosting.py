"""Serves the pages from a thread, beside whatever else the process does."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn

from kiosk_ui.app import application
from kiosk_ui.errors import SetupError
from kiosk_ui.site import Site

LARGEST_MESSAGE_BYTES = 16_000_000
_MOST_CONNECTIONS = 200


@contextmanager
def hosted(
    site: Site, listener: socket.socket, certificate: str | None, key: str | None
) -> Iterator[None]:
    config = uvicorn.Config(
        application(site),
        ssl_certfile=certificate,
        ssl_keyfile=key,
        ws="websockets-sansio",
        ws_max_size=LARGEST_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=1,
        lifespan="off",
        # An address can hold a pairing code, and nobody upstream is trusted to name a client.
        access_log=False,
        proxy_headers=False,
        server_header=False,
        log_config=None,
        log_level="error",
    )
    try:
        config.load()
    except OSError as error:
        cause = "no certificate and key to read. Give PEM files in network.certificate and key"
        raise SetupError(f"{certificate}: {cause}.") from error
    server = uvicorn.Server(config)
    thread = Thread(target=server.run, args=[[listener]], name="pages", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(5)
