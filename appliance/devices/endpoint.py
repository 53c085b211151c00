"""One HTTP service that the settings name. Nothing else is ever called."""

import ssl
import time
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
    if endpoint.ca_file:
        # Python 3.13 came to refuse an authority as plain `openssl req` makes one.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    headers = {}
    if endpoint.token_file:
        try:
            token = Path(endpoint.token_file).read_text("utf-8-sig", "replace").strip()
        except OSError as error:
            raise BordergateError(f"token_file {endpoint.token_file}: {error.strerror}.") from error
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


def post_by(client: httpx.Client, url: str, body: object, until_s: float) -> httpx.Response:
    """A request that is still unsent at `until_s`, as after a slow name server, never leaves."""

    def trace(event: str, _: object) -> None:
        if event.endswith("send_request_headers.started") and time.monotonic() >= until_s:
            raise TimeoutError

    return client.post(url, json=body, extensions={"trace": trace})


def cause_of(error: Exception) -> str:
    """Once a request has left, a message could quote it."""
    if isinstance(error, httpx.HTTPStatusError):
        return f"HTTP {error.response.status_code}"
    return str(error) if isinstance(error, httpx.ConnectError) else type(error).__name__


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
