"""A site: a console that reaches two lanes over mutual TLS, as `certs` sets them up."""

import os
import ssl
import subprocess
from contextlib import ExitStack, closing, suppress
from itertools import count

import grpc
import httpx
import pytest
import tomli_w

from appliance.api.channel import LaneError, site_channel
from appliance.api.console_client import ConsoleClient
from appliance.api.credentials import Credentials
from appliance.api.revocations import Revocations
from appliance.api.v1.bordergate_pb2_grpc import LaneStub
from appliance.unit.certificates import Identity
from appliance.unit.home import Home
from appliance.unit.settings import Network
from bordergate.hosting import listener_for, serving_pages
from bordergate.scratch import COMMAND, scratch_home
from tests.lanes import OFFICER, PASSWORD, RunningLane, free_port, logged_in, with_accounts
from tests.support import cli, eventually, records

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("console"))
    assert cli(home, "certs", "init").returncode == 0
    return with_accounts(home, "officer", "technician")


@pytest.fixture(scope="module")
def lanes(unit, desk, tmp_path_factory):
    with ExitStack() as stack:
        running = {}
        for name in ("North", "South"):
            home, port = stack.enter_context(scratch_home(unit)), free_port()
            carried = tmp_path_factory.mktemp("carried") / "lane.pem"
            cli(desk, "certs", "lane", name, "--host=127.0.0.1", f"--port={port}", "--out", carried)
            assert cli(home, "certs", "install", carried).returncode == 0
            network = {"name": name, "listen": f"127.0.0.1:{port}"}
            running[name] = stack.enter_context(RunningLane(home, network=network))
            running[name].address = network["listen"]
        yield running


@pytest.fixture(scope="module")
def console(desk, lanes):
    port, keys = free_port(), Credentials(desk.keys)
    desk.config.write_text(tomli_w.dumps({"network": {"certificate": "keys/site/pages.pem"}}))
    url, trusted = f"https://127.0.0.1:{port}", ssl.create_default_context(cafile=keys.authority)

    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/healthz", verify=trusted, trust_env=False).is_success

    environment = os.environ | {"BORDERGATE_HOME": str(desk.path)}
    with subprocess.Popen([*COMMAND, "console", f"--port={port}"], env=environment) as process:
        try:
            eventually(is_up)
            yield lambda name: logged_in(url, name, verify=trusted)
        finally:
            process.terminate()
    assert process.returncode == 0


def test_an_officer_sees_both_lanes_and_is_recorded_by_the_one_that_referred(console, lanes):
    officer, case = console("officer"), lanes["South"].refer()
    assert "Secure" in officer.outcome.headers["Set-Cookie"]
    board = officer.get("/officer").text
    assert ("North" in board, f"lane=South&amp;case_id={case.case_id}" in board) == (True, True)
    form = {"case_id": case.case_id, "decision": "admit", "reason": "checked_in_person"}
    form["csrf"] = officer.csrf
    assert officer.post("/officer/case", data=form | {"lane": "North"}).status_code == 409
    assert officer.post("/officer/case", data=form | {"lane": "South"}).status_code == 303
    eventually(lambda: lanes["South"].story()[1:] == [("ruling", "admit"), ("door", "released")])
    assert (lanes["South"].records()[1]["officer"], lanes["North"].records()) == ("officer", [])


def test_with_tls_metrics_are_for_a_technician(console):
    logins = [None, ("officer", PASSWORD), ("technician", "wrong"), ("technician", PASSWORD)]
    browser = console("technician")
    statuses = [browser.get("/metrics?lane=North", auth=each).status_code for each in logins]
    assert statuses == [401, 403, 401, 200]


def test_only_the_sites_console_is_answered(desk, lanes):
    keys, lane = Credentials(desk.keys), lanes["North"]

    def outcome(identity, name="North"):
        credentials = grpc.ssl_channel_credentials(keys.authority.read_bytes(), identity, identity)
        with closing(ConsoleClient(site_channel(name, lane.address, credentials))) as client:
            try:
                return client.watch(OFFICER, is_watching=False).name
            except LaneError as error:
                return error.code.name

    assert outcome(keys.console.read_bytes()) == "North"
    assert outcome(keys.console.read_bytes(), "South") == "UNAVAILABLE"
    assert outcome(None) == "UNAVAILABLE"
    assert outcome(Identity.new_authority().issue("bordergate console").pem) == "UNAVAILABLE"
    assert outcome(Credentials(lanes["South"].home.keys).lane.read_bytes()) == "UNAVAILABLE"
    assert outcome(Identity.read(keys.issuer.read_bytes()).issue("x").pem) == "PERMISSION_DENIED"
    with site_channel("North", lane.address, keys.of_the_console()) as channel:
        assert LaneStub(channel).Session(iter([])).code().name == "PERMISSION_DENIED"


def test_a_mixed_up_address_is_named_on_the_board(desk, lanes):
    channel = site_channel("South", lanes["North"].address, Credentials(desk.keys).of_the_console())
    with closing(ConsoleClient(channel)) as client:
        listener = listener_for(Network(), 0, 0)
        with serving_pages(desk, Network(), listener, {"South": client}) as url:
            assert (
                "certificate is not for this name" in logged_in(url, "officer").get("/officer").text
            )


def test_a_lane_that_has_stopped_does_not_hide_the_other(console, lanes):
    lanes["North"].process.terminate()
    lanes["North"].process.wait()
    board = console("officer").get("/officer").text
    assert ('data-silent="North"' in board, 'data-silent="South"' in board) == (True, False)


def test_pages_leave_loopback_only_with_tls(home):
    home.config.write_text('[network]\nhost = "0.0.0.0"')
    done = cli(home, "serve")
    assert (done.returncode, "only with TLS" in done.stderr) == (2, True)


def test_a_cut_file_is_not_installed(home, lanes, tmp_path):
    (cut := tmp_path / "lane.pem").write_bytes(
        Credentials(lanes["South"].home.keys).lane.read_bytes()
    )
    done = cli(home, "certs", "install", cut)
    assert (done.returncode, Credentials(home.keys).lane.exists()) == (2, False)


def _reached(desk, lane, name):
    """As a console that has just started would."""
    keys = Credentials(desk.keys)
    generation = Revocations(keys.folder).read().lanes.get(name, 0)
    return ConsoleClient(site_channel(name, lane.address, keys.of_the_console(), generation))


def _outcome(client):
    try:
        return client.watch(OFFICER, is_watching=False).name
    except LaneError as error:
        return error.code.name


def test_certificates_are_rotated_and_revoked_while_the_lane_runs(desk, lanes, tmp_path):
    lane, issued = lanes["South"], count()

    def reissue():
        port, out = lane.address.partition(":")[2], tmp_path / f"{next(issued)}.pem"
        cli(desk, "certs", "lane", "South", "--host=127.0.0.1", f"--port={port}", "--out", out)
        assert cli(lane.home, "certs", "install", out).returncode == 0

    def now():
        with closing(_reached(desk, lane, "South")) as client:
            return _outcome(client)

    stolen = _reached(desk, lane, "South")
    assert cli(desk, "certs", "init").returncode == 0
    reissue()
    assert (_outcome(stolen), now()) == ("South", "South")
    assert cli(desk, "certs", "revoke", "--console").returncode == 0
    with closing(_reached(desk, lane, "South")) as renewed:
        renewed.greet().result(60)
    assert (_outcome(stolen), now()) == ("PERMISSION_DENIED", "South")
    assert cli(desk, "certs", "revoke", "South").returncode == 0
    assert now() == "UNAVAILABLE"
    reissue()
    before = _reached(desk, lane, "South")
    assert (_outcome(stolen), _outcome(before)) == ("PERMISSION_DENIED", "South")
    assert cli(desk, "certs", "init", "--replace").returncode == 0
    reissue()
    assert (_outcome(before), now()) == ("PERMISSION_DENIED", "South")
    assert "revoked" in [row["action"] for row in records(lane.home, "certificate")]
