"""Every call and every route, with no identity and with each role. The tables are the policy."""

import stat
from types import SimpleNamespace

import grpc
import httpx
import pytest
from fastapi.routing import APIWebSocketRoute

from appliance.api.caller import STAFF, Role
from appliance.api.channel import site_channel
from appliance.api.credentials import Credentials
from appliance.api.v1 import bordergate_pb2, console_pb2
from appliance.errors import BordergateError
from appliance.unit.home import Home
from bordergate.scratch import scratch_home
from kiosk_ui import audit, officer, technician, traveller
from kiosk_ui import staff as staff_pages
from kiosk_ui.pairing import Pairing
from tests.lanes import (
    RunningLane,
    close_code,
    free_port,
    logged_in,
    socket_of,
    staff,
    with_accounts,
)
from tests.support import cli, records

CALLS = {
    "Verify": {"integrator"},
    "Examine": {"integrator", "examiner"},
    "Session": {"integrator", "traveller"},
    **{name: {"officer"} for name in ("Watch", "GetCase", "Rule")},
    **{name: {"officer", "auditor"} for name in ("SearchAudit", "ExportAudit")},
    **{name: {"technician"} for name in ("GetHealth", "GetMetrics", "StartTool")},
}
ROUTES = {
    **dict.fromkeys(["GET /officer", "GET /officer/case", "POST /officer/case"], ("officer",)),
    **dict.fromkeys(["GET /audit", "POST /audit", "POST /audit/export"], ("officer", "auditor")),
    **dict.fromkeys(
        ["GET /technician", "GET /technician/health", "POST /technician/tool"], ("technician",)
    ),
    **dict.fromkeys(["GET /home", "POST /logout"], STAFF),
}
SOCKETS = {"/officer/live": "officer", "/session": "screen"}
# With TLS, /metrics is a technician's: see test_console.py.
OPEN = {"GET /", "GET /pair", "GET /login", "POST /login", "GET /metrics"}
METHODS = [
    method
    for pb, name in [(bordergate_pb2, "Lane"), (console_pb2, "Console")]
    for method in pb.DESCRIPTOR.services_by_name[name].methods
]


@pytest.fixture(scope="module")
def lane(unit, tmp_path_factory):
    desk, port = Home(tmp_path_factory.mktemp("desk")), free_port()
    cli(desk, "certs", "init")
    cli(desk, "certs", "lane", "A", "--host=127.0.0.1", "--out", carried := desk.path / "a.pem")
    with scratch_home(unit) as home:
        cli(home, "certs", "install", carried)
        with RunningLane(home, network={"listen": f"127.0.0.1:{port}"}) as running:
            running.address, running.site = f"127.0.0.1:{port}", Credentials(desk.keys)
            yield running


@pytest.fixture(scope="module")
def browsers(lane):
    with_accounts(lane.home, *STAFF)
    stranger, screen = (httpx.Client(base_url=lane.url, trust_env=False) for _ in range(2))
    screen.get("/pair", params={"code": Pairing(lane.home.keys).new_code()})
    stranger.csrf = screen.csrf = ""
    return {None: stranger, "screen": screen, **{role: logged_in(lane.url, role) for role in STAFF}}


def outcome(channel, method, metadata):
    path = f"/{method.containing_service.full_name}/{method.name}"
    call = channel.stream_stream(path)(iter([b""]), 30, metadata)
    try:
        next(call, None)
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def test_the_tables_leave_nothing_out():
    routers = (each.router for each in (audit, officer, staff_pages, technician, traveller))
    routes = [route for router in routers for route in router.routes]
    assert {each.path for each in routes if isinstance(each, APIWebSocketRoute)} == {*SOCKETS}
    named = {f"{verb} {each.path}" for each in routes for verb in getattr(each, "methods", ())}
    assert (named, {method.name for method in METHODS}) == ({*ROUTES, *OPEN}, {*CALLS})


@pytest.mark.parametrize("method", METHODS, ids=lambda each: each.name)
def test_a_call_is_for_its_roles_alone(lane, method):
    identities = {role: staff("x", role).metadata for role in Role}
    identities |= {None: (), "nameless": staff("", *STAFF).metadata}
    with site_channel("A", lane.address, lane.site.of_the_console()) as remote:
        local, over_tcp = (
            {
                who
                for who, metadata in identities.items()
                if outcome(channel, method, metadata) != "PERMISSION_DENIED"
            }
            for channel in (lane.channel, remote)
        )
    # The integrator is whoever opens the socket and names nobody. Nobody can claim to be it.
    assert local == {None if role == "integrator" else role for role in CALLS[method.name]}
    assert over_tcp == CALLS[method.name] & {*STAFF}


def test_tcp_answers_nothing_without_a_client_certificate(lane):
    health = SimpleNamespace(containing_service=SimpleNamespace(full_name="grpc.health.v1.Health"))
    health.name = "Check"
    one_sided = grpc.ssl_channel_credentials(lane.site.authority.read_bytes())
    plain = grpc.insecure_channel(lane.address, [("grpc.enable_http_proxy", 0)])
    for channel in (plain, site_channel("A", lane.address, one_sided)):
        with channel:
            outcomes = {
                outcome(channel, m, staff("x", *STAFF).metadata) for m in (*METHODS, health)
            }
        assert outcomes == {"UNAVAILABLE"}


@pytest.mark.parametrize(("path", "who"), SOCKETS.items())
def test_a_websocket_is_for_its_role_alone(browsers, path, who):
    for name, browser in browsers.items():
        with socket_of(browser, f"{path}?screen=sixteen-characters") as socket:
            if name != who:
                assert close_code(socket) == 4401
                continue
            socket.send("{}")
            assert socket.recv(60)


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_is_for_its_roles_alone(browsers, route):
    for who, browser in browsers.items():
        form = {"csrf": browser.csrf} if "POST" in route else None
        response = browser.request(*route.split(), data=form)
        is_sent_away = response.headers.get("Location") == "/login"
        if who in ROUTES[route]:
            assert response.status_code != 403 and (route == "POST /logout" or not is_sent_away)
        else:
            assert response.status_code == 403 if who in STAFF else is_sent_away


def test_logins_are_recorded_and_a_password_in_the_wrong_box_is_not(lane, browsers):
    for name in ("auditor", "my secret password"):
        logged_in(lane.url, name, "wrong")
    told = [(row["officer"], row["result"]) for row in records(lane.home, "login")]
    assert told == [*((role, "succeeded") for role in STAFF), ("auditor", "failed"), ("", "failed")]


def test_nobody_else_can_open_the_state(lane):
    paths = [lane.home.path, lane.home.socket, lane.home.keys, *lane.home.keys.rglob("*.pem")]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_a_folder_that_was_open_is_closed_and_a_shared_one_is_refused(tmp_path):
    tmp_path.chmod(0o775)
    assert stat.S_IMODE(Home(tmp_path).path.stat().st_mode) == 0o700
    tmp_path.chmod(0o1777)
    with pytest.raises(BordergateError, match="everyone shares"):
        Home(tmp_path)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o1777
