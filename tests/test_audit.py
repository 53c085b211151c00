import hashlib
import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, timedelta

import pytest

from appliance.audit.log import AuditError, AuditLog
from appliance.images.encode import jpeg
from appliance.unit.home import Home
from bordergate.scratch import running_daemon
from export.synth.specimen import Holder, passport_page
from export.synth.travellers import holder_portrait
from rules.profile import SHIPPED
from tests.logs import tamper, write
from tests.support import cli, records, verdict_on, verify


@pytest.fixture
def logged(tmp_path):
    write(home := Home(tmp_path), 4)
    return home


def rebuild(home, first):
    """As somebody would who knows the format, and has not got the key."""
    previous = "0" * 64
    for *columns, digest in tamper(home, "SELECT audit_id, at, kind, body, digest FROM records"):
        if columns[0] >= first:
            digest = hashlib.sha256("\n".join(map(str, [*columns, previous])).encode()).hexdigest()
            statement = "UPDATE records SET previous = ?, digest = ? WHERE audit_id = ?"
            tamper(home, statement, previous, digest, columns[0])
        previous = digest
    tamper(home, "UPDATE sqlite_sequence SET seq = (SELECT max(audit_id) FROM records)")


def test_digests_follow_the_documented_format(logged):
    before = records(logged)
    rebuild(logged, 1)
    assert records(logged) == before
    assert cli(logged, "audit", "verify", "--json").rows[0]["head"] == before[-1]["digest"]


_COPY = "INSERT INTO records SELECT {}, at, kind, body, previous, digest, seal FROM records LIMIT 1"
_MAKE_ROOM = [f"UPDATE records SET audit_id = {n + 1} WHERE audit_id = {n}" for n in (4, 3)]
_SWAP = [f"UPDATE records SET audit_id = {b} WHERE audit_id = {a}" for a, b in ("29", "32", "93")]


@pytest.mark.parametrize("is_rebuilt", [False, True])
@pytest.mark.parametrize(
    ("statements", "first_bad"),
    [
        (["UPDATE records SET body = replace(body, 'refer', 'admit') WHERE audit_id = 2"], 2),
        (["UPDATE records SET body = 'not json' WHERE audit_id = 2"], 2),
        (["UPDATE records SET at = '2001-01-01' WHERE audit_id = 3"], 3),
        (["UPDATE records SET kind = x'ff00' WHERE audit_id = 3"], 3),
        (["UPDATE records SET seal = NULL WHERE audit_id = 3"], 3),
        (["DELETE FROM records WHERE audit_id = 1"], 1),
        (["DELETE FROM records WHERE audit_id = 3"], 3),
        (["DELETE FROM records WHERE audit_id > 2"], 3),
        (["DELETE FROM records"], 1),
        ([_COPY.format(5)], 5),
        ([*_MAKE_ROOM, _COPY.format(3)], 3),
        (_SWAP, 2),
    ],
)
def test_verify_names_the_first_bad_record_and_later_ones_hide_nothing(
    logged, statements, first_bad, is_rebuilt
):
    for statement in statements:
        tamper(logged, statement)
    if is_rebuilt:
        rebuild(logged, first_bad)
    for _ in range(2):
        assert (verdict_on(logged).valid, verdict_on(logged).audit_id) == (False, first_bad)
        write(logged, 2)


def test_verify_names_each_break_writes_nothing_and_the_log_still_lists(logged):
    tamper(logged, "UPDATE records SET body = '{\"checks\": 7}', at = x'ff' WHERE audit_id = 2")
    tamper(logged, "DELETE FROM records WHERE audit_id = 4")
    done = cli(logged, "audit", "verify", "--json")
    assert (done.returncode, done.rows[0]["audit_id"], len(records(logged))) == (1, 2, 3)
    assert done.rows[0]["later_errors"] == ["Record 4 is missing: the end was cut off."]
    assert cli(logged, "audit", "list").returncode == 0
    assert "not as this unit wrote it" in cli(logged, "audit", "show", "2").stderr


@pytest.mark.parametrize("content", [None, b"", b'{"audit_id": 2}'])
def test_a_lost_head_is_never_quietly_replaced(logged, content):
    tamper(logged, "DELETE FROM records WHERE audit_id > 2")
    rebuild(logged, 9)
    logged.audit_head.unlink() if content is None else logged.audit_head.write_bytes(content)
    assert "head is missing or damaged" in verdict_on(logged).error
    write(logged, 2)
    assert (verdict_on(logged).audit_id, "loss of the head" in verdict_on(logged).error) == (
        3,
        True,
    )


def test_a_head_may_lag_and_catches_up(logged):
    earlier = logged.audit_head.read_bytes()
    write(logged, 2)
    logged.audit_head.write_bytes(earlier)
    assert (verdict_on(logged).valid, verdict_on(logged).records) == (True, 6)
    write(logged, 1)
    assert json.loads(logged.audit_head.read_text())["audit_id"] == 7


def test_a_commit_that_fails_leaves_the_head_where_it_was(logged):
    before = logged.audit_head.read_bytes()
    tamper(logged, "ALTER TABLE exhibits ADD COLUMN more")
    with AuditLog(logged.audit_db) as log, pytest.raises(AuditError):
        log.append("note", {}, exhibits=["text"])
    assert (logged.audit_head.read_bytes(), len(records(logged))) == (before, 4)


def test_a_log_that_is_wiped_with_its_head_is_no_new_log(logged):
    for path in logged.path.glob("audit.*"):
        path.unlink()
    assert not verdict_on(logged).valid
    write(logged, 1)
    assert "loss of the head" in verdict_on(logged).error


def test_a_planted_trigger_swallows_no_record(logged):
    tamper(logged, "CREATE TRIGGER t BEFORE INSERT ON records BEGIN SELECT raise(IGNORE); END")
    assert (write(logged, 1), len(records(logged))) == ([5], 5)


@pytest.mark.parametrize("is_disguised", [False, True])
def test_an_index_that_hides_a_record_is_found(logged, is_disguised):
    [(sql,)] = tamper(logged, "SELECT sql FROM sqlite_master WHERE name = 'kinds'")
    tamper(logged, "DROP INDEX kinds")
    tamper(logged, f"{sql} WHERE audit_id != 3")
    if is_disguised:
        with closing(sqlite3.connect(logged.audit_db)) as db, db:
            db.execute("PRAGMA writable_schema = ON")
            db.execute("UPDATE sqlite_master SET sql = ? WHERE name = 'kinds'", [sql])
    assert "searches may miss records" in verdict_on(logged).error


def test_a_lock_that_lasts_is_a_fault_and_a_brief_one_is_not(logged):
    with AuditLog(logged.audit_db) as log, log.database.sole_writer():
        with pytest.raises(AuditError, match="locked"):
            log.append("note", {}, wait_s=0.01)
        assert log.fault is None
        log.check()
        assert "locked" in log.fault


def test_a_carried_checkpoint_shows_a_rollback_of_the_whole_folder(logged, tmp_path_factory):
    away = tmp_path_factory.mktemp("away")
    copy = Home(shutil.copytree(logged.path, away / "copy"))
    write(logged, 2)
    (carried := away / "monday.json").write_text(
        cli(logged, "audit", "checkpoint").stdout, "utf-16"
    )
    assert cli(logged, "audit", "verify", "--checkpoint", carried).returncode == 0
    for more, first_bad in [(0, 5), (3, 6)]:
        write(copy, more, decision="admit")
        assert verdict_on(copy).valid
        done = cli(copy, "audit", "verify", "--checkpoint", carried, "--json")
        assert (done.returncode, done.rows[0]["audit_id"]) == (1, first_bad)
    write(other := Home(away / "other"), 6)
    assert "another unit" in cli(other, "audit", "verify", "--checkpoint", carried).stderr


def test_another_units_key_writes_nothing(logged, tmp_path_factory):
    write(other := Home(tmp_path_factory.mktemp("other")), 1)
    shutil.copy(other.keys / "audit.pem", logged.keys)
    with pytest.raises(AuditError, match="not this log's key"):
        write(logged, 1)
    assert len(records(logged)) == 4


def test_a_changed_record_is_marked_wherever_it_is_shown(logged):
    tamper(logged, "UPDATE records SET body = replace(body, 'refer', 'admit') WHERE audit_id = 2")
    for command in (["list", "--json"], ["export", "--csv"]):
        assert cli(logged, "audit", *command).stdout.count("NOT AS THIS UNIT WROTE IT") == 1


@pytest.mark.parametrize(
    "typed",
    ["--kind=verify", "--decision=admitted", "--document=", "--to=1/2/2030", "--from=9999-01-01"],
)
def test_a_mistyped_filter_is_no_empty_answer(logged, typed):
    done = cli(logged, "audit", "export", "--to=2999-01-01", typed)
    assert (done.returncode, done.stdout) == (2, "")


def test_a_lost_key_is_not_made_again_and_the_records_can_still_be_read(logged):
    (logged.keys / "audit.pem").unlink()
    assert len(cli(logged, "audit", "list", "--json").rows) == 4
    with pytest.raises(AuditError, match="key is missing"):
        write(logged, 1)


def test_a_wiped_log_does_not_verify(logged):
    logged.audit_db.unlink()
    done = cli(logged, "audit", "verify")
    assert (done.returncode, "there is no audit log" in done.stderr) == (2, True)
    assert not logged.audit_db.exists()


def test_a_damaged_database_is_a_clear_error_and_is_left_as_it_was(tmp_path):
    (tmp_path / "audit.db").write_bytes(b"not a database" * 100)
    with pytest.raises(AuditError, match="cannot be opened"):
        AuditLog(tmp_path / "audit.db")
    assert (tmp_path / "audit.db").read_bytes() == b"not a database" * 100


@pytest.mark.parametrize("is_replaced", [False, True])
def test_nothing_is_appended_to_a_file_that_was_taken_away(logged, is_replaced):
    with AuditLog(logged.audit_db) as log:
        logged.audit_db.rename(logged.path / "moved.db")
        if is_replaced:
            logged.audit_db.touch()
        with pytest.raises(AuditError, match="cannot be written"):
            log.append("test", {})


def test_a_log_from_a_later_version_is_not_written_to(logged):
    tamper(logged, "INSERT INTO _sqlite_migrations VALUES (99, 'audit', '999_later', '')")
    with pytest.raises(AuditError, match="later version"):
        AuditLog(logged.audit_db)


def test_a_record_holds_each_check_and_every_version(
    make_lane, home, engines, page, frames, face_pack
):
    answer = verify(make_lane(), [page], frames)
    [record] = records(home, "verification")
    assert (record["audit_id"], record["decision"]) == (answer.audit_id, answer.decision)
    assert (record["offline"], record["today"]) == (True, "2030-06-15")
    keys = ("name", "result", "code", "score", "threshold")
    for check, kept in zip(answer.checks, record["checks"], strict=True):
        assert [kept[key] for key in keys] == [getattr(check, key) for key in keys]
        assert kept["ms"] == pytest.approx(check.ms, abs=0.01)
        assert check.reason not in json.dumps(record)
    versions = record["versions"]
    assert versions["rules"] and versions["bordergate"]
    assert (
        versions["profile"]["sha256"]
        == hashlib.sha256((SHIPPED / "demo.toml").read_bytes()).hexdigest()
    )
    assert {role: model["sha256"] for role, model in versions["models"].items()} == {
        role: hashlib.sha256(model.checked_path().read_bytes()).hexdigest()
        for role, model in engines.models.items()
    }


def test_no_name_number_or_birth_date_is_stored_or_logged(home, holder, frames, tmp_path):
    person = Holder(
        date.today() - timedelta(9), "ZWYXQUARD", "JUVENTHIL", "XK7Q4Z9WM", date(1961, 11, 23)
    )
    page, live = tmp_path / "ZWYXQUARD.jpg", tmp_path / "JUVENTHIL.jpg"
    page.write_bytes(jpeg(passport_page(person, holder_portrait())))
    live.write_bytes(holder.frames[0])
    assert cli(home, "mrz", page, "--json").rows[0]["lines"] == person.mrz
    planted = [person.surname, person.given_names, person.number, str(person.birth), "23 NOV 1961"]
    planted += [person.mrz[1][13:21], '"611123', "19611123", str(person.expiry), "JFIF"]

    def search():
        paths = [*home.path.iterdir(), *home.engine_cache.iterdir()]
        assert home.audit_db in paths
        stored = b"".join(path.read_bytes() for path in paths if path.is_file()).upper()
        assert b"EXPIRED" in stored
        return [text for text in planted if text.encode() in stored + errors.upper()]

    with running_daemon(home) as (client, _):
        client.verify([page.read_bytes()], holder.frames)
        errors = cli(home, "verify", "--document", page, "--live", live).stderr.encode()
        assert search() == []
    assert search() == []


def test_the_cli_and_the_daemon_append_to_one_chain_at_once(home, holder, files):
    with running_daemon(home) as (client, _), ThreadPoolExecutor(3) as pool:
        commands = [pool.submit(cli, home, "verify", *files, "--json") for _ in range(3)]
        served = []
        while not all(command.done() for command in commands):
            served.append(client.verify([holder.document], holder.frames[:1]).audit_id)
    offline = [command.result().rows[0]["audit_id"] for command in commands]
    assert min(served) < min(offline)
    kept = records(home, "verification")
    assert sorted(served + offline) == [record["audit_id"] for record in kept]
    assert [record["audit_id"] for record in kept if record["offline"]] == sorted(offline)
    assert cli(home, "audit", "verify").returncode == 0


def test_many_first_users_of_an_empty_log_make_one_chain(tmp_path):
    def append(_):
        with AuditLog(tmp_path / "audit.db") as log:
            return [log.append("test", {}) for _ in range(25)]

    with ThreadPoolExecutor(8) as pool:
        ids = [audit_id for batch in pool.map(append, range(8)) for audit_id in batch]
    assert sorted(ids) == list(range(1, 201))
    assert verdict_on(Home(tmp_path)).valid
