"""What every request must satisfy before a route sees it, and what every response carries."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_FORM_BYTES = 16_000
_LOOPBACK = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.I)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    # No face may reach the browser's disk.
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, a form's Origin would be "null".
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(self), microphone=(), geolocation=()",
}


class Guard:
    def __init__(self, app: ASGIApp, *, has_tls: bool) -> None:
        self._app, self._has_tls = app, has_tls

    def _refusal(self, scope: Scope) -> tuple[str, int] | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        # Any site can point its own name at 127.0.0.1. With TLS, the certificate rules that out.
        if not (self._has_tls or _LOOPBACK.fullmatch(host)):
            return "Without TLS, the pages answer to localhost alone.", 400
        if scope.get("method") in ("GET", "HEAD"):
            return None
        is_own = origin == f"{'https' if self._has_tls else 'http'}://{host}"
        if not is_own and (origin is not None or scope["type"] == "websocket"):
            return "This request came from another site.", 403
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or len(length) > 9 or int(length) > LARGEST_FORM_BYTES:
            return f"A form states its length, of up to {LARGEST_FORM_BYTES} bytes.", 413
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if not (refusal := self._refusal(scope)):
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(*refusal)(scope, receive, send_with_headers)
