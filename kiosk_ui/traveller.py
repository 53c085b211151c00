"""The traveller's page, and pairing a browser to be it."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response, WebSocket
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from kiosk_ui import languages
from kiosk_ui.relay import Relay
from kiosk_ui.rendering import page
from kiosk_ui.site import UNKNOWN_HERE, Kiosk, Site, TheSite, address_of

router = APIRouter()
# Browsers keep no cookie longer, so each visit renews it.
_PAIRED_DAYS = 400


async def _kiosk(site: TheSite) -> Kiosk:
    assert site.kiosk
    return site.kiosk


TheKiosk = Annotated[Kiosk, Depends(_kiosk)]


def _paired(response: Response, site: Site, token: str) -> Response:
    site.set_cookie(response, "screen", token, _PAIRED_DAYS)
    return response


@router.get("/")
def screen(request: Request, site: TheSite, kiosk: TheKiosk) -> Response:
    if not kiosk.pairing.knows(token := site.cookie(request, "screen")):
        return page("pair.html")
    catalogues = {each: languages.catalogue(each) for each in languages.NAMES}

    def translated(text: str) -> Markup:
        """It keeps its English, by which the page changes language with no reload."""
        shown = catalogues[kiosk.language].get(text, text)
        return Markup('<span data-text="{}">{}</span>').format(text, shown)

    values = {"kiosk": kiosk, "languages": languages, "catalogues": catalogues, "_": translated}
    return _paired(page("traveller.html", 200, **values), site, token)


@router.get("/pair")
def pair(request: Request, site: TheSite, kiosk: TheKiosk, code: str = "") -> Response:
    if not kiosk.pairing.knows(token := site.cookie(request, "screen")):
        site.logins.throttle.attempt(address_of(request), "/pair")
        if not (token := kiosk.pairing.redeem(code) or ""):
            return page("pair.html", 403, fault="That code is wrong, used or out of date.")
        site.logins.throttle.succeeded(address_of(request), "/pair")
        site.logins.record("screen", {"action": "paired", "address": address_of(request)})
    return _paired(RedirectResponse("/", 303), site, token)


@router.websocket("/session")
async def session(
    socket: WebSocket,
    site: TheSite,
    kiosk: TheKiosk,
    screen: Annotated[str, Query(pattern=r"^[\w-]{16,64}$")],
) -> None:
    token = site.cookie(socket, "screen")
    await socket.accept()
    if not kiosk.pairing.knows(token):
        await socket.close(UNKNOWN_HERE)
        return
    with kiosk.lane.follow(screen) as call:
        await Relay(socket, call, kiosk.samples).run(lambda: kiosk.pairing.knows(token))
