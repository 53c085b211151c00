"""The pages over HTTP and WebSockets: who gets in, and what they are given."""

import csv
import io
import json
import re

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import InvalidStatus

from appliance.api.caller import STAFF
from appliance.api.client import LaneError
from bordergate.scratch import scratch_home
from kiosk_ui.accounts import Accounts
from kiosk_ui.pairing import Pairing
from tests.lanes import (
    PASSWORD,
    TECHNICIAN,
    RunningLane,
    close_code,
    csrf_in,
    logged_in,
    socket_of,
    staff,
    with_accounts,
)
from tests.support import eventually, records

NAME = '<i>Lane</i> & "7"'
SCREEN = "/session?screen=sixteen-characters"


@pytest.fixture(scope="module")
def running(unit):
    with scratch_home(unit) as home, RunningLane(home, network={"name": NAME}) as lane:
        with_accounts(home, *STAFF)
        yield lane


@pytest.fixture
def lane(running):
    yield running
    running.clear()


@pytest.fixture(scope="module")
def as_role(running):
    return {role: logged_in(running.url, role) for role in STAFF}


@pytest.fixture
def stranger(running):
    with httpx.Client(base_url=running.url, trust_env=False) as browser:
        yield browser


def test_serve_says_where_the_pages_are_and_what_is_still_to_set_up(lane):
    assert f"pages: {lane.url}/" in lane.log
    eventually(lambda: re.search(rf"to set up: .*{lane.url}/pair\?code=\w{{4}}-", lane.log))
    assert "to set up: The demo profile authenticates no document" in lane.log


@pytest.mark.parametrize("role", ["officer", "auditor", "technician"])
def test_a_lanes_name_stays_text(as_role, role):
    shown = as_role[role].get("/home", follow_redirects=True).text
    assert ("&lt;i&gt;Lane" in shown, "<i>" in shown) == (True, False)


def test_a_ruling_needs_the_logins_token_and_this_origin(lane, as_role):
    officer, case = as_role["officer"], lane.refer()
    form = {"case_id": case.case_id, "decision": "admit", "reason": "checked_in_person"}
    whole = form | {"csrf": officer.csrf}
    refused = [
        officer.post("/officer/case", data=form),
        officer.post("/officer/case", data=form | {"csrf": as_role["auditor"].csrf}),
        officer.post("/officer/case", data=whole, headers={"Origin": "http://127.0.0.1:1"}),
        as_role["auditor"].post("/officer/case", data=form | {"csrf": as_role["auditor"].csrf}),
    ]
    assert [each.status_code for each in refused] == [403] * 4
    assert lane.story(case.transaction) == [("verification", "refer")]
    done = officer.post("/officer/case", data=whole | {"decision": "refuse", "reason": "listed"})
    assert done.status_code == 303
    assert lane.records(case.transaction)[1]["officer"] == "officer"
    assert "officer has decided this case" in officer.post("/officer/case", data=whole).text


def test_every_response_forbids_outside_content_and_caching(stranger):
    responses = [stranger.get(path) for path in ("/", "/login", "/static/staff.js", "/docs")]
    responses.append(stranger.get("/login", headers={"Host": "gate.example"}))
    responses.append(stranger.post("/login", data={"name": "x" * 20_000}))
    assert [each.status_code for each in responses] == [200, 200, 200, 404, 400, 413]
    for each in responses:
        policy = each.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
        assert each.headers["Cache-Control"] == "no-store"


def test_guessing_is_throttled_and_a_form_from_elsewhere_logs_nobody_in(lane, stranger):
    Accounts(lane.home.keys).add("guessed", ["officer"], PASSWORD)
    form = {"name": "guessed", "password": PASSWORD}
    assert stranger.post("/login", data=form).status_code == 403
    form["csrf"] = csrf_in(stranger.get("/login"))
    guesses = [stranger.post("/login", data=form | {"password": "wrong"}) for _ in range(5)]
    assert {each.status_code for each in guesses} == {401}
    assert stranger.post("/login", data=form).status_code == 429


def test_a_login_ends_with_its_account_and_so_does_its_live_view(lane):
    Accounts(lane.home.keys).add("Zoë Second", ["officer"], PASSWORD)
    browser = logged_in(lane.url, " zoe\u0308  SECOND ")
    assert "httponly; path=/; samesite=strict" in browser.outcome.headers["Set-Cookie"].lower()
    with socket_of(browser, "/officer/live") as socket:
        socket.send("watching")
        assert "Nobody is waiting" in socket.recv(60)
        Accounts(lane.home.keys).remove("zoë second")
        socket.send("watching")
        assert close_code(socket) == 4401
    assert browser.get("/officer").status_code == 303


def test_a_websocket_needs_this_origin_and_its_own_cookie(as_role, stranger):
    with pytest.raises(InvalidStatus, match="403"):
        socket_of(as_role["officer"], "/officer/live", "http://127.0.0.1:1").__enter__()
    tried = [
        (stranger, SCREEN),
        (as_role["officer"], SCREEN),
        (as_role["auditor"], "/officer/live"),
    ]
    for browser, path in tried:
        with socket_of(browser, path) as socket:
            assert close_code(socket) == 4401


def test_a_code_pairs_one_browser_until_it_is_unpaired(lane, stranger):
    assert "Pair this screen" in stranger.get("/").text
    code = Pairing(lane.home.keys).new_code()
    paired = stranger.get("/pair", params={"code": code.lower().replace("-", " ")})
    assert paired.status_code == 303
    assert httpx.get(f"{lane.url}/pair?code={code}", trust_env=False).status_code == 403
    assert stranger.get("/officer").status_code == 303
    with socket_of(stranger, SCREEN) as socket:
        socket.send("not JSON")
        socket.send(json.dumps({"action": "help"}))
        eventually(lambda: json.loads(socket.recv(60))["phase"] == "referred")
        Pairing(lane.home.keys).forget_all()
        close_code(socket)
    assert "Pair this screen" in stranger.get("/").text


def test_the_log_is_searched_and_exported_with_text_kept_as_text(lane, as_role):
    case, auditor = lane.refer(), as_role["auditor"]
    lane.console.rule(staff("=cmd()", "officer"), case.case_id, "refuse", "second_line")
    found = auditor.get("/audit", params={"officer": " =CMD() ", "kind": "ruling"}).text
    assert found.count("<details>") == 1
    assert auditor.get(f"/audit?transaction={case.transaction[:8]}").text.count("<details>") == 3
    assert "No record matches" in auditor.get("/audit", params={"officer": "' OR 1=1 --"}).text
    assert "No record matches" in auditor.get("/audit?last_day=2020-01-01").text
    assert "YYYY-MM-DD" in auditor.get("/audit?first_day=03/04/2030").text
    path, form = f"/audit/export?transaction={case.transaction}", {"csrf": auditor.csrf}
    sheet = auditor.post(path, data=form | {"form": "csv"}).content.decode("utf-8-sig")
    officers = [row["officer"] for row in csv.DictReader(io.StringIO(sheet))]
    assert officers == ["", "officer one", "'=cmd()"]
    kinds = [json.loads(line)["kind"] for line in auditor.post(path, data=form).text.splitlines()]
    assert kinds == ["verification", "case_viewed", "ruling"]
    told = [(row["kind"], row["officer"]) for row in records(lane.home)[-6:]]
    assert told == [("read", "auditor")] * 4 + [("export", "auditor")] * 2


def test_a_document_is_found_by_a_number_that_no_address_holds(lane, as_role, holder):
    auditor, answer = as_role["auditor"], lane.client.verify([holder.document], holder.frames)
    found = auditor.post("/audit", data={"csrf": auditor.csrf, "number": "l898902c3"}).text
    assert (f'"row">{answer.audit_id}' in found, "898902" in found) == (True, False)
    other = auditor.post("/audit", data={"csrf": auditor.csrf, "number": "L898902C4"}).text
    assert "No record matches" in other


def test_metrics_and_rates_count_travellers_and_name_nobody(lane, stranger, holder, face_pack):
    def counted():
        families = text_string_to_metric_families(stranger.get("/metrics").text)
        samples = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
        hours = lane.console.health(TECHNICIAN).hours
        admits = samples.get(("bordergate_records_total", "verification", "admit"), 0)
        return admits, sum(hour.attempts for hour in hours), samples["bordergate_ready",]

    admits, attempts, _ = counted()
    assert lane.client.verify([holder.document], holder.frames).decision == "admit"
    assert counted() == (admits + 1, attempts + 1, 1)
    assert not re.search("SPECIMEN|L898902C3|officer", stranger.get("/metrics").text)
    stages = {stage.name: stage for stage in lane.console.health(TECHNICIAN).stages}
    assert 0 < stages["match"].p50_ms <= stages["match"].p95_ms
    assert stages["match"].budget_ms == 60


@pytest.mark.slow
@pytest.mark.parametrize(("tool", "shown"), [("doctor", "model mrz_reader"), ("bench", "total")])
def test_a_tool_closes_the_lane_while_it_runs(lane, as_role, liveness_pack, tool, shown):
    technician, before = as_role["technician"], lane.records()
    form = {"csrf": technician.csrf, "tool": tool}
    assert technician.post("/technician/tool", data=form | {"tool": "serve"}).status_code == 400
    assert technician.post("/technician/tool", data=form).status_code == 303
    with pytest.raises(LaneError, match="maintenance"):
        list(lane.client.session())
    eventually(lambda: not lane.overview().closed)
    assert shown in technician.get("/technician").text.partition('id="tools"')[2]
    assert lane.records() == before
    lane.refer()
    assert technician.post("/technician/tool", data=form).status_code == 409
