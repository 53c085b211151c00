"""Search and export of a lane's audit log."""

from itertools import chain
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import StreamingResponse

from appliance.api.caller import Role
from appliance.api.v1.console_pb2 import AuditQuery
from appliance.record_kinds import DECISIONS, KINDS
from kiosk_ui.logins import Login
from kiosk_ui.rendering import page
from kiosk_ui.site import TheSite
from kiosk_ui.staff import Field, logged_in

router = APIRouter(prefix="/audit")
Reader = Annotated[Login, logged_in(Role.OFFICER, Role.AUDITOR)]


def _filters(
    kind: str = "",
    decision: str = "",
    officer: str = "",
    transaction: str = "",
    document: str = "",
    first_day: str = "",
    last_day: str = "",
) -> AuditQuery:
    return AuditQuery(**locals())


Filters = Annotated[AuditQuery, Depends(_filters)]


@router.get("")
def search(
    site: TheSite,
    login: Reader,
    query: Filters,
    lane: str = "",
    before: Annotated[int, Query(ge=0, lt=2**63)] = 0,
) -> Response:
    name, client = site.lane(lane)
    query.before = before
    found = client.search(login.caller, query)
    query.before, query.document = 0, found.document
    asked = urlencode({"lane": name} | {field.name: value for field, value in query.ListFields()})
    values = {"lane": name, "lanes": site.lanes, "query": query, "asked": asked, "found": found}
    return page("audit.html", 200, login=login, kinds=KINDS, decisions=DECISIONS, **values)


@router.post("")
def find_document(site: TheSite, login: Reader, lane: Field = "", number: Field = "") -> Response:
    """By POST, so that no number stays in the browser's history."""
    return search(site, login, AuditQuery(document=number), lane)


@router.post("/export")
def export(
    site: TheSite, login: Reader, query: Filters, lane: str = "", form: Field = ""
) -> Response:
    query.as_csv = form == "csv"
    parts = site.lane(lane)[1].export(login.caller, query)
    # Taken now, so that a refusal is a page and not a broken download.
    first = next(parts, "")
    name, kind = ("audit.csv", "text/csv") if query.as_csv else ("audit.jsonl", "application/jsonl")
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    # With the mark, Excel reads UTF-8.
    return StreamingResponse(chain(["\ufeff" * query.as_csv, first], parts), 200, disposition, kind)
