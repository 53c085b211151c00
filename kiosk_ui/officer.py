"""The live view of the lanes, and a referred traveller's case."""

import asyncio
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlencode

import grpc
from fastapi import APIRouter, Response, WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from appliance.api.caller import Role
from appliance.api.channel import LaneError
from appliance.api.v1.console_pb2 import Overview
from kiosk_ui.logins import Login
from kiosk_ui.rendering import fragment, page
from kiosk_ui.site import UNKNOWN_HERE, Site, TheSite
from kiosk_ui.staff import Field, logged_in

router = APIRouter(prefix="/officer")
Officer = Annotated[Login, logged_in(Role.OFFICER)]
_REFRESH_S = 0.5


async def _board(site: Site, login: Login, *, is_watching: bool) -> str:
    causes: dict[str, str] = {}

    def ask(name: str) -> Overview | None:
        try:
            return site.lanes[name].watch(login.caller, is_watching=is_watching)
        except LaneError as error:
            is_tls = "handshake" in error.cause.lower() or "verification" in error.cause.lower()
            wrong = "Its certificate is not for this name and site, is revoked, or has expired."
            is_refused = error.code is grpc.StatusCode.PERMISSION_DENIED
            causes[name] = error.cause if is_refused else wrong * is_tls
            return None

    answers = await asyncio.gather(*(run_in_threadpool(ask, name) for name in site.lanes))
    lanes = dict(zip(site.lanes, answers, strict=True))
    queue = [(name, case) for name, lane in lanes.items() if lane for case in lane.cases]
    queue.sort(key=lambda each: (not each[1].is_at_lane, -each[1].waited_s))
    return fragment("board.html", lanes=lanes, queue=queue, causes=causes)


@router.get("")
async def overview(site: TheSite, login: Officer, record: int = 0, gone: bool = False) -> Response:
    board = await _board(site, login, is_watching=False)
    return page("officer.html", login=login, board=board, record=record, has_left=gone)


@router.websocket("/live")
async def live(socket: WebSocket, site: TheSite) -> None:
    """The browser answers each board, so a frozen or hidden page keeps no lane open."""
    token, last = site.cookie(socket, "login"), ""
    await socket.accept()
    if not (login := site.logins.find(token)) or Role.OFFICER not in login.account.roles:
        await socket.close(UNKNOWN_HERE)
        return
    with suppress(WebSocketDisconnect, KeyError):
        while True:
            is_watching = await socket.receive_text() == "watching"
            if not site.logins.find(token, is_active=is_watching):
                await socket.close(UNKNOWN_HERE)
                return
            board = await _board(site, login, is_watching=is_watching)
            if board == last:
                await asyncio.sleep(_REFRESH_S)
            await socket.send_text(board if board != last else "")
            last = board


@router.get("/case")
def case(site: TheSite, login: Officer, lane: str = "", case_id: str = "") -> Response:
    name, client = site.lane(lane)
    return page("case.html", login=login, lane=name, case=client.case(login.caller, case_id))


@router.post("/case")
def rule(
    site: TheSite,
    login: Officer,
    lane: Field = "",
    case_id: Field = "",
    decision: Field = "",
    reason: Field = "",
) -> Response:
    receipt = site.lane(lane)[1].rule(login.caller, case_id, decision, reason)
    told = {"record": receipt.audit_id, "gone": decision == "admit" and not receipt.was_at_lane}
    return RedirectResponse(f"/officer?{urlencode(told)}", 303)
