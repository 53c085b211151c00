"""What an earlier version stored opens whole. The other formats are tested with their features."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from appliance.api.credentials import Credentials
from appliance.api.revocations import Revocations
from appliance.audit.explanation import explained
from appliance.audit.exports import verify_export
from appliance.audit.head import Checkpoint
from appliance.audit.key import PublicKey
from appliance.audit.log import AuditLog
from appliance.audit.pictures import KeptPictures
from appliance.audit.search import Query, latest
from appliance.audit.verification import verify
from appliance.rulebook.packs import Packs
from appliance.unit.acceptance.report import Report
from appliance.unit.bundles.install import install
from appliance.unit.home import Home
from appliance.unit.lanes import read_lanes
from engines.pack import read_pack
from tests.logs import tamper, write
from tests.support import cli, records, verdict_on

STORED = Path(__file__).parent / "stored"


@pytest.fixture(params=sorted(STORED.glob("unit-*")), ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def test_a_log_opens_whole_verifies_is_searched_and_goes_on(stored):
    home, key = Home(stored / "home"), PublicKey.read(stored / "unit.pem")
    carried = Checkpoint.read(stored / "carried.json", key)
    assert records(home) == json.loads((stored / "records.json").read_text())
    write(home, 1)
    with AuditLog(home.audit_db) as log:
        assert (verify(log, [carried]).valid, verify(log).pruned_through) == (True, 2)
        found = latest(log, Query(document=log.key.document_hash("L898902C3")), 9)
        assert [each.as_row()["decision"] for each in found] == ["refer"] * 3 + ["admit"]
        assert all(explained(log, found[0].audit_id)["in_force"].values())
        referral = records(home, "ruling")[0]["referral_id"]
        [(kind, jpeg)] = KeptPictures(home.pictures, log, 99_999).read(referral)
    assert (kind, jpeg[:2]) == ("live", b"\xff\xd8")
    assert verify_export(stored / "export.jsonl", key)[0].valid


def test_a_sites_files_open(stored):
    home = Home(stored / "home")
    assert (home.settings().audit.retention_days, home.profile("site").name) == (99, "site")
    assert Packs(home.rules).in_force()[-1].name == "site"
    assert set(read_pack(home.models / "face")) == {"face_detector", "face_embedder"}
    assert read_lanes(home) == {"Gate 7": "192.0.2.17:7443"}
    held = Revocations(Credentials(home.keys).folder).read()
    assert (held.console, held.lanes) == (1, {"Gate 7": 1})
    assert Credentials(home.keys).of_the_console()
    assert Report.model_validate_json((stored / "report.json").read_text()).unit == "gate"


@pytest.mark.slow
def test_a_bundle_installs_and_one_that_was_installed_stays_in_force(stored):
    (installed := Home(stored / "installed")).check_bundle()
    [signer] = (installed.keys / "bundle-signers").iterdir()
    signed = install(Home(stored / "new"), stored / "site.bundle", signer.name, may_be_older=False)
    assert (signed.id, installed.profile("site").name) == (installed.bundle_id, "site")


def test_a_log_is_not_upgraded_under_an_earlier_daemon(tmp_path):
    home = Home(shutil.copytree(STORED / "audit-002", tmp_path / "home"))
    with closing(sqlite3.connect(home.audit_db)) as daemon:
        daemon.execute("SELECT * FROM records").fetchall()
        assert "Stop the daemon" in cli(home, "audit", "verify").stderr
    assert verdict_on(home).valid


@pytest.mark.parametrize("is_of_the_first_format", [False, True])
def test_a_log_from_before_there_were_keys_is_sealed_once(tmp_path, is_of_the_first_format):
    home = Home(shutil.copytree(STORED / "audit-002", tmp_path / "home"))
    if is_of_the_first_format:
        tamper(home, "DROP INDEX transactions")
        tamper(home, "DELETE FROM _sqlite_migrations WHERE name != '001_records'")
    before = tamper(home, "SELECT * FROM records")
    assert (verdict_on(home).valid, verdict_on(home).records) == (True, 4)
    assert [row[:6] for row in tamper(home, "SELECT * FROM records")] == before
    assert "ADMIT" in cli(home, "audit", "show", "1").stdout
    for path in home.path.glob("audit.*"):
        path.unlink()
    shutil.copy(STORED / "audit-002/audit.db", home.audit_db)
    assert verdict_on(home).audit_id == 1
