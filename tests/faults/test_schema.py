"""schemathesis on every route of the real pages, logged in with every role."""

import pytest
import schemathesis
from fastapi import FastAPI
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from appliance.api.caller import STAFF
from bordergate.scratch import scratch_home
from kiosk_ui import audit, officer, staff, technician, traveller
from kiosk_ui.accounts import Accounts
from tests.lanes import PASSWORD, RunningLane, logged_in

pytestmark = pytest.mark.slow
_app = FastAPI()
for _routes in (audit, officer, staff, technician, traveller):
    _app.include_router(_routes.router)
_ALL = (each.ok() for each in schemathesis.openapi.from_dict(_app.openapi()).get_all_operations())
OPERATIONS = sorted(_ALL, key=lambda each: each.path == "/logout")


@pytest.fixture(scope="module")
def running(unit):
    with scratch_home(unit) as home, RunningLane(home) as lane:
        Accounts(home.keys).add("all", STAFF, PASSWORD)
        yield lane, logged_in(lane.url, "all")


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda each: each.label)
@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_no_request_is_a_server_error(running, operation, data):
    lane, browser = running
    modes = (operation.as_strategy(generation_mode=mode) for mode in GenerationMode)
    case = data.draw(
        st.one_of(*modes) if operation.query or operation.body else operation.as_strategy()
    )
    # With a wrong token or lane, nothing behind them would be tried.
    if data.draw(st.integers(0, 4)):
        for given_values in (case.query, case.body):
            if isinstance(given_values, dict):
                given_values.pop("lane", None)
        if isinstance(case.body, dict):
            case.body["csrf"] = next(v for k, v in browser.cookies.items() if "csrf" in k)
            case.body |= {"csrf": browser.csrf} if operation.path != "/login" else {}
    response = case.call(lane.url, cookies=dict(browser.cookies), allow_redirects=False)
    assert response.status_code < 500, response.text
