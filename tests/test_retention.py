"""Pruning, and the pictures that a site may keep."""

import re
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from appliance.audit import retention
from appliance.audit.log import AuditLog
from appliance.audit.pictures import KeptPictures
from appliance.errors import BordergateError
from appliance.unit.home import Home
from bordergate.scratch import running_daemon
from export.synth.travellers import travellers
from tests.lanes import RunningLane, repeating, until
from tests.logs import clock_moved, tamper, write
from tests.support import cli, eventually, records, verdict_on


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.path.glob("audit.*"))


def pruned(home, **options):
    with AuditLog(home.audit_db) as log:
        return retention.prune(log, datetime.now(UTC).date(), 184, **options)


def ids(home):
    return [row["audit_id"] for row in records(home, "note")]


@pytest.fixture
def aged(tmp_path):
    for days_ago in (300, 185, 184, 3):
        write(home := Home(tmp_path), 2, days_ago)
    return home


def test_six_months_are_kept_and_the_chain_verifies_from_there(aged):
    assert cli(aged, "audit", "prune", "--json").rows == [{"records": 4, "referrals": 0}]
    verdict = verdict_on(aged)
    assert (ids(aged), verdict.valid, verdict.pruned_through) == ([5, 6, 7, 8], True, 4)
    assert "was pruned" in cli(aged, "audit", "show", "3").stderr
    for name in ("key", "export"):
        (aged.path / name).write_text(cli(aged, "audit", name).stdout)
    assert not cli(
        aged, "audit", "verify", aged.path / "export", "--key", aged.path / "key"
    ).returncode
    tamper(aged, "DELETE FROM records WHERE audit_id = 5")
    assert verdict_on(aged).audit_id == 5


def test_a_log_that_is_all_too_old_goes_on_from_where_it_was(tmp_path):
    write(home := Home(tmp_path), 3, 400)
    assert (pruned(home), write(home, 1), verdict_on(home).valid) == (3, [5], True)


def test_nothing_of_a_pruned_record_stays_in_the_files(tmp_path):
    home, written = Home(tmp_path), {}
    for days_ago in (200, 100):
        with clock_moved(days=-days_ago), AuditLog(home.audit_db) as log:
            written[days_ago] = {uuid4().hex for _ in range(600)}
            for each in written[days_ago]:
                log.append("note", {"document": each, "transaction": each, "more": "x" * 900})
    with AuditLog(home.audit_db) as log:
        assert retention.prune(log, datetime.now(UTC).date(), 184) == 600
        assert retention.rewrite(log)
        found = {each.decode() for each in re.findall(rb"(?=([0-9a-f]{32}))", on_disk(home))}
    assert (found & written[200], found >= written[100]) == (set(), True)


def test_a_prune_that_was_cut_short_verifies_and_is_finished_later(tmp_path):
    write(home := Home(tmp_path), 250, 400)
    assert pruned(home, is_to_stop=lambda: ids(home)[0] > 1) == 200
    assert (verdict_on(home).valid, pruned(home), verdict_on(home).valid) == (True, 50, True)


def test_backdating_a_record_does_not_get_it_erased(aged):
    tamper(aged, "UPDATE records SET at = '2001-01-01T00:00:00.000+00:00' WHERE audit_id > 4")
    assert (pruned(aged), ids(aged), verdict_on(aged).audit_id) == (4, [5, 6, 7, 8], 5)


def test_a_fault_among_pruned_records_stays_on_record(aged):
    tamper(aged, "DELETE FROM records WHERE audit_id = 2")
    pruned(aged)
    assert records(aged, "pruned")[0]["faults"] == ["Record 2 is missing."]


def test_a_clock_that_leaps_ahead_does_not_empty_the_log(tmp_path):
    write(home := Home(tmp_path), 2, 100)
    write(home, 2)
    with clock_moved(days=3650), AuditLog(home.audit_db) as log:
        log.append("heartbeat", {})
        assert retention.prune(log, retention.settled_day(log), 184) == 0
    with clock_moved(days=3652), AuditLog(home.audit_db) as log:
        assert retention.prune(log, retention.settled_day(log), 184) == 4


def test_pruning_by_hand_doubts_a_clock_that_has_leapt(tmp_path):
    write(home := Home(tmp_path), 2, 400)
    assert ("--force" in cli(home, "audit", "prune").stderr, ids(home)) == (True, [1, 2])
    assert cli(home, "audit", "prune", "--force", "--json").rows[0]["records"] == 2


def test_a_daemon_prunes_by_itself(home):
    write(home, 2, 200, document="0123456789abcdef")
    write(home, 2, 2)
    with running_daemon(home):
        eventually(lambda: tamper(home, "PRAGMA user_version") == [(2,)])
    assert (ids(home), verdict_on(home).valid) == ([3, 4], True)
    assert b"0123456789abcdef" not in on_disk(home)


def test_pictures_are_encrypted_bound_to_their_record_and_expire(tmp_path):
    home, pictures = Home(tmp_path), [("live", b"\xff\xd8 a face")]
    with AuditLog(home.audit_db) as log:
        KeptPictures(home.pictures, log, 0).keep(1, pictures)
        assert not home.pictures.exists()
        (kept := KeptPictures(home.pictures, log, 7)).keep(1, pictures)
        [path] = home.pictures.iterdir()
        assert (kept.read(1), kept.expire(), b"face" in path.read_bytes()) == (pictures, 0, False)
        path.with_name(f"2{path.name[1:]}").write_bytes(path.read_bytes())
        with pytest.raises(BordergateError, match="not this record's"):
            kept.read(2)
        with clock_moved(days=7):
            with pytest.raises(BordergateError, match="No pictures"):
                kept.read(1)
            assert (kept.expire(), [*home.pictures.iterdir()]) == (2, [])


@pytest.mark.slow
def test_a_site_that_asks_gets_a_referrals_pictures_and_no_admits(home, holder, tmp_path):
    impostor = travellers(datetime.now().date())[1]
    with RunningLane(home, audit={"picture_days": 7}) as lane:
        for traveller, ending in [(holder, "passage"), (impostor, "referred")]:
            lane.wait_until_free()
            with lane.client.session() as call:
                call.send_document([traveller.document])
                with repeating(lambda t=traveller, c=call: c.send_frames(*t.frames)):
                    until(call, ending)
        shown = lane.case_of(call.session_id)
        with lane.client.follow("a screen") as screen:
            assert next(iter(screen)).message.fittings.keeps_pictures
    assert len([*home.pictures.iterdir()]) == 1
    assert cli(home, "audit", "pictures", shown.answer.audit_id, "--out", tmp_path).returncode == 0
    assert {p.read_bytes() for p in tmp_path.iterdir()} == {each.jpeg for each in shown.pictures}
    assert records(home, "read")[0]["what"] == f"pictures of {shown.answer.audit_id}"
    home.config.write_text("")
    assert cli(home, "audit", "prune", "--json").rows[0]["referrals"] == 1
