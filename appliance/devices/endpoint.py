"""One HTTP service that the settings name. Nothing else is ever called."""

import ssl
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Thread

import httpx

from appliance.errors import BordergateError
from appliance.unit.settings import Endpoint


def client_for(endpoint: Endpoint) -> httpx.Client:
    """It follows no redirect, heeds no proxy, and repeats no request."""
    try:
        context = ssl.create_default_context(cafile=endpoint.ca_file)
    except OSError as error:
        raise BordergateError(f"{endpoint.ca_file}: no certificates to read. Give PEM.") from error
    headers = {}
    if endpoint.token_file:
        token = Path(endpoint.token_file).read_text("utf-8-sig", "replace").strip()
        if not (token and token.isascii() and token.isprintable()):
            raise BordergateError(f"{endpoint.token_file}: give the token alone, on one line.")
        headers["Authorization"] = f"Bearer {token}"
    return httpx.Client(
        headers=headers,
        verify=context,
        timeout=endpoint.timeout_ms / 1000,
        trust_env=False,
        # A connection that the other side had dropped would cost a traveller the request.
        limits=httpx.Limits(max_connections=16, max_keepalive_connections=0),
    )


def in_the_background[T](call: Callable[[], T]) -> Future[T]:
    """httpx times each read, not the whole: a caller holds its own limit by waiting on this."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future
