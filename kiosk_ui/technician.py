"""A lane's health, for a person and for Prometheus."""

import json
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPBasic, HTTPBasicCredentials

from appliance.api.caller import Caller, Role
from kiosk_ui.logins import Login
from kiosk_ui.rendering import page
from kiosk_ui.site import Site, TheSite, address_of
from kiosk_ui.staff import Field, logged_in

router = APIRouter()
Technician = Annotated[Login, logged_in(Role.TECHNICIAN)]
_ON_THIS_MACHINE = Caller("metrics", frozenset({Role.TECHNICIAN}))


def _health(template: str, site: Site, login: Login, lane: str) -> Response:
    name, client = site.lane(lane)
    health = client.health(login.caller)
    rows = {run.name: [json.loads(row) for row in run.rows] for run in health.tools}
    return page(template, login=login, lane=name, lanes=site.lanes, health=health, rows=rows)


@router.get("/technician")
def technician(site: TheSite, login: Technician, lane: str = "") -> Response:
    return _health("technician.html", site, login, lane)


@router.get("/technician/health")
def health_alone(
    site: TheSite,
    login: Annotated[Login, logged_in(Role.TECHNICIAN, is_active=False)],
    lane: str = "",
) -> Response:
    return _health("health.html", site, login, lane)


@router.post("/technician/tool")
def start_tool(site: TheSite, login: Technician, lane: Field = "", tool: Field = "") -> Response:
    site.lane(lane)[1].start_tool(login.caller, tool)
    return RedirectResponse(f"/technician?{urlencode({'lane': lane})}#tools", 303)


@router.get("/metrics")
def metrics(
    request: Request,
    site: TheSite,
    given: Annotated[HTTPBasicCredentials | None, Depends(HTTPBasic(auto_error=False))],
    lane: str = "",
) -> Response:
    """Without TLS, only this machine can ask. With it, a technician's account is needed."""
    caller = _ON_THIS_MACHINE
    if site.has_tls:
        login = given and site.logins.check(address_of(request), given.username, given.password)
        if not login:
            raise HTTPException(401, "Give a technician's login.", {"WWW-Authenticate": "Basic"})
        caller = login.caller
    return Response(site.lane(lane)[1].metrics(caller), media_type="text/plain; version=0.0.4")
