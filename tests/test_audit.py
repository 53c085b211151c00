import hashlib
import json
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
from tests.support import cli, verify


@pytest.fixture
def logged(tmp_path):
    home = Home(tmp_path)
    with AuditLog(home.audit_db) as log:
        assert [log.append("verification", {"decision": "refer"}) for _ in range(4)] == [1, 2, 3, 4]
    return home


def tamper(home, statement):
    with closing(sqlite3.connect(home.audit_db)) as db, db:
        return db.execute(statement).fetchall()


def test_digests_follow_the_documented_format(logged):
    previous = "0" * 64
    for *columns, digest in tamper(logged, "SELECT * FROM records"):
        assert columns[-1] == previous
        assert digest == hashlib.sha256("\n".join(map(str, columns)).encode()).hexdigest()
        previous = digest
    assert cli(logged, "audit", "verify", "--json").rows[0]["head"] == previous


@pytest.mark.parametrize(
    ("statement", "first_bad"),
    [
        ("UPDATE records SET body = replace(body, 'refer', 'admit') WHERE audit_id = 2", 2),
        ("UPDATE records SET body = 'not json' WHERE audit_id = 2", 2),
        ("UPDATE records SET at = '2001-01-01' WHERE audit_id = 3", 3),
        ("DELETE FROM records WHERE audit_id = 1", 1),
        ("DELETE FROM records WHERE audit_id = 3", 3),
        ("DELETE FROM records WHERE audit_id = 4", 4),
        ("DELETE FROM records", 1),
    ],
)
def test_verify_names_the_first_bad_record(logged, statement, first_bad):
    tamper(logged, statement)
    done = cli(logged, "audit", "verify", "--json")
    assert (done.returncode, done.rows[0]["valid"], done.rows[0]["audit_id"]) == (
        1,
        False,
        first_bad,
    )
    assert cli(logged, "audit", "list").returncode == 0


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


def test_a_log_of_the_first_format_opens_whole(logged):
    with AuditLog(logged.audit_db) as log:
        before = list(log.records())
    tamper(logged, "DROP INDEX transactions")
    tamper(logged, "DELETE FROM _sqlite_migrations WHERE name != '001_records'")
    with AuditLog(logged.audit_db) as log:
        assert (list(log.records()), log.verify().valid) == (before, True)
    tamper(logged, "DROP INDEX transactions")


def test_a_log_from_a_later_version_is_not_written_to(logged):
    tamper(logged, "INSERT INTO _sqlite_migrations VALUES (99, 'audit', '999_later', '')")
    with pytest.raises(AuditError, match="later version"):
        AuditLog(logged.audit_db)


def test_a_record_holds_each_check_and_every_version(
    make_lane, home, engines, page, frames, face_pack
):
    answer = verify(make_lane(), [page], frames)
    [record] = cli(home, "audit", "list", "--json").rows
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
    records = cli(home, "audit", "list", "--json").rows
    assert sorted(served + offline) == [record["audit_id"] for record in records]
    assert [record["audit_id"] for record in records if record["offline"]] == sorted(offline)
    assert cli(home, "audit", "verify").returncode == 0


def test_many_first_users_of_an_empty_log_make_one_chain(tmp_path):
    def append(_):
        with AuditLog(tmp_path / "audit.db") as log:
            return [log.append("test", {}) for _ in range(25)]

    with ThreadPoolExecutor(8) as pool:
        ids = [audit_id for batch in pool.map(append, range(8)) for audit_id in batch]
    assert sorted(ids) == list(range(1, 201))
    with AuditLog(tmp_path / "audit.db") as log:
        assert log.verify().valid
