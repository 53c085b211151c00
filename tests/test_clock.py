"""A clock that goes back cannot make an expired passport valid."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.audit.clock import SLACK, Clock
from appliance.audit.log import AuditLog
from appliance.unit.home import Home
from export.synth.specimen import Holder, passport_page
from export.synth.travellers import holder_portrait
from tests.logs import clock_moved, tamper, write
from tests.support import cli, obstacles, records, verdict_on, verify


def expiring_in(days):
    return passport_page(Holder(date.today() + timedelta(days)), holder_portrait())


def test_a_passport_that_has_expired_stays_so_when_the_clock_jumps_back(
    make_lane, frames, liveness_pack
):
    lane, page = make_lane(), expiring_in(10)
    assert verify(lane, [page], frames, None).decision == "admit"
    with clock_moved(days=20):
        assert obstacles(verify(lane, [page], frames, None)) == {"expiry": ("failed", "expired")}
    assert obstacles(verify(lane, [page], frames, None)) == {
        "expiry": ("failed", "expired"),
        "clock": ("failed", "clock_behind"),
    }


@pytest.mark.slow
def test_a_clock_before_the_last_record_admits_nobody_until_somebody_vouches_for_it(
    home, files, liveness_pack
):
    files, day = files[:-2], files[-2:]
    assert cli(home, "verify", *files).returncode == 0
    write(home, 1, days_ago=-1)
    [row] = cli(home, "verify", *files, "--json").rows
    stopped = [c["code"] for c in row["checks"] if c["level"] == "required" and c["code"] != "ok"]
    assert (row["decision"], stopped) == ("refer", ["clock_behind"])
    assert cli(home, "verify", *files, *day).returncode == 0
    assert cli(home, "audit", "prune").returncode == 2
    assert cli(home, "audit", "accept-clock").returncode == 0
    assert cli(home, "verify", *files).returncode == 0
    assert (len(records(home, "clock_set")), verdict_on(home).valid) == (1, True)


@pytest.mark.parametrize("lost", ["head", "record"])
def test_either_the_head_or_the_last_record_is_enough_to_tell(tmp_path, lost):
    write(home := Home(tmp_path), 1, days_ago=-1)
    home.audit_head.unlink() if lost == "head" else tamper(home, "DELETE FROM records")
    with AuditLog(home.audit_db) as log:
        assert not log.time().is_trusted


@given(st.lists(st.integers(-10_000, 10_000), min_size=1, max_size=8))
def test_time_never_runs_backwards_and_a_clock_that_did_is_not_trusted(offsets_s):
    with clock_moved(days=-1):
        clock = Clock()
    readings = []
    for offset_s in offsets_s:
        with clock_moved(seconds=offset_s):
            readings.append(clock.read())
    assert [each.now for each in readings] == sorted(each.now for each in readings)
    behind_s = max(offsets_s) - offsets_s[-1]
    assert readings[-1].is_trusted == (behind_s <= SLACK.seconds) or behind_s == SLACK.seconds
