"""A unit's day, from a first start. Its arguments are those of a `verify`."""

import sys
from datetime import date

from appliance.api.caller import STAFF
from appliance.unit.home import Home
from export.synth.travellers import travellers
from kiosk_ui.pairing import Pairing
from tests.lanes import PASSWORD, RunningLane, logged_in, repeating, until
from tests.support import cli

home, [holder, *_] = Home(), travellers(date.today())
assert not cli(home, "users", "add", "all", "--role", ",".join(STAFF), typed=PASSWORD).returncode
with RunningLane(home) as lane:
    assert lane.client.verify([holder.document], holder.frames).decision == "admit"
    assert lane.client.examine([holder.document]).lines
    with lane.client.session() as call:
        call.send_document([holder.document])
        with repeating(lambda: call.send_frames(*holder.frames)):
            until(call, "passage")
    lane.wait_until_free()
    case, browser = lane.refer(), logged_in(lane.url, "all")
    browser.get("/pair", params={"code": Pairing(home.keys).new_code()})
    for path in ("", "officer", "audit", "technician", "metrics", "healthz", "static/staff.js"):
        assert browser.get(f"/{path}").status_code == 200
    assert browser.get("/officer/case", params={"case_id": case.case_id}).status_code == 200
    assert browser.post("/audit/export", data={"csrf": browser.csrf}).status_code == 200
    lane.clear()
for command in (
    ["verify", *sys.argv[1:]],
    ["bench", "--runs", "5"],
    ["bench", "--runs", "5", "--soak", "2s", "--out", home.path / "report"],
    ["doctor"],
    ["support-bundle", home.path / "support.zip"],
    ["audit", "prune"],
    ["audit", "verify"],
):
    done = cli(home, *command)
    assert done.returncode in (0, 1), (command, done.stderr)
