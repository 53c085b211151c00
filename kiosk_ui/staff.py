"""Logging in and out, and the guard on every route that is for staff."""

import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from appliance.api.caller import STAFF, Role
from kiosk_ui.errors import ThrottledError
from kiosk_ui.logins import Login
from kiosk_ui.rendering import page
from kiosk_ui.site import Site, TheSite, address_of

router = APIRouter()
Field = Annotated[str, Form()]
_HOMES = {Role.OFFICER: "/officer", Role.TECHNICIAN: "/technician", Role.AUDITOR: "/audit"}


def _check_csrf(given: object, expected: str) -> None:
    is_same = secrets.compare_digest(str(given).encode(errors="replace"), expected.encode())
    if not (expected and is_same):
        raise HTTPException(403, "This form has expired. Go back, reload the page and try again.")


def logged_in(*roles: Role, is_active: bool = True) -> Any:
    """Any POST behind it must also carry the login's CSRF token."""

    async def check(request: Request, site: TheSite) -> Login:
        if not (login := site.logins.find(site.cookie(request, "login"), is_active=is_active)):
            raise HTTPException(303, "Log in first.", {"Location": "/login"})
        request.state.login = login
        if not set(roles) & set(login.account.roles):
            raise HTTPException(403, f"This page is for the role {' or '.join(roles)}.")
        if request.method == "POST":
            _check_csrf((await request.form()).get("csrf"), login.csrf)
        return login

    return Depends(check)


Anyone = Annotated[Login, logged_in(*STAFF)]


def _form(request: Request, site: Site, status: int = 200, **values: object) -> Response:
    csrf = site.cookie(request, "csrf")
    csrf = csrf if csrf.isascii() and csrf.isalnum() else secrets.token_hex()
    is_empty = not site.logins.accounts.all()
    response = page("login.html", status, csrf=csrf, has_no_accounts=is_empty, **values)
    site.set_cookie(response, "csrf", csrf)
    return response


@router.get("/login")
def login_form(request: Request, site: TheSite) -> Response:
    return _form(request, site)


@router.post("/login")
def log_in(
    request: Request, site: TheSite, name: Field = "", password: Field = "", csrf: Field = ""
) -> Response:
    _check_csrf(csrf, site.cookie(request, "csrf"))
    try:
        login = site.logins.check(address_of(request), name, password)
    except ThrottledError as error:
        refusal = _form(request, site, 429, fault=str(error), name=name)
        refusal.headers["Retry-After"] = str(error.wait_s)
        return refusal
    if not login:
        return _form(request, site, 401, fault="The name or the password is wrong.", name=name)
    site.logins.keep(login, address_of(request))
    response = RedirectResponse("/home", 303)
    site.set_cookie(response, "login", login.token)
    return response


@router.get("/home")
def home(login: Anyone) -> Response:
    if path := next((path for role, path in _HOMES.items() if role in login.account.roles), None):
        return RedirectResponse(path, 303)
    text = "An examiner works with `bordergate examine`, or with the call Examine."
    return page("message.html", login=login, title="No page for this role", text=text)


@router.post("/logout")
def log_out(site: TheSite, login: Anyone) -> Response:
    site.logins.end(login)
    site.logins.record("logout", {"officer": login.name})
    return RedirectResponse("/login", 303)
