"""The pages as one application, and how its errors reach the reader."""

from pathlib import Path
from typing import Any

import grpc
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from appliance.api.channel import LaneError
from kiosk_ui import audit, officer, staff, technician, traveller
from kiosk_ui.errors import SetupError, ThrottledError
from kiosk_ui.guard import Guard
from kiosk_ui.rendering import page
from kiosk_ui.site import Site

_STATUSES = {
    grpc.StatusCode.INVALID_ARGUMENT: 400,
    grpc.StatusCode.PERMISSION_DENIED: 403,
    grpc.StatusCode.NOT_FOUND: 409,
    grpc.StatusCode.FAILED_PRECONDITION: 409,
    grpc.StatusCode.ABORTED: 503,
    grpc.StatusCode.RESOURCE_EXHAUSTED: 429,
}


def _explained(request: Request, error: Exception) -> Response:
    headers: dict[str, str] = {}
    match error:
        case HTTPException():
            status, text, headers = error.status_code, error.detail, dict(error.headers or {})
        case LaneError() if error.code in _STATUSES:
            status, text = _STATUSES[error.code], error.cause
        case LaneError():
            status, text = 503, "The lane does not answer. Look at the queue before you try again."
        case ThrottledError():
            status, text, headers = 429, str(error), {"Retry-After": str(error.wait_s)}
        case SetupError():
            status, text = 503, "The accounts cannot be read. Run `bordergate users list`."
        case _:
            status, text = 400, "Part of this address or form is not valid."
    login = getattr(request.state, "login", None)
    response = page("message.html", status, login=login, title="That did not work", text=text)
    response.headers.update(headers)
    return response


def application(site: Site) -> Guard:
    # FastAPI's own documentation pages load scripts from outside, and a unit sends nothing out.
    silent: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
    app = FastAPI(title="bordergate", openapi_url=None, telemetry=silent)
    app.state.site = site
    for routes in (staff, officer, audit, technician, *[traveller] * bool(site.kiosk)):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (HTTPException, RequestValidationError, LaneError, ThrottledError, SetupError):
        app.add_exception_handler(kind, _explained)

    @app.get("/healthz")
    def healthz() -> Response:
        is_ready = site.kiosk is None or site.kiosk.lane.is_ready()
        return PlainTextResponse(*(("ready", 200) if is_ready else ("not ready", 503)))

    if not site.kiosk:
        app.get("/")(lambda: RedirectResponse("/home", 303))
    return Guard(app, has_tls=site.has_tls)
