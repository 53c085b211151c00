"""`python -m tests.make_stored NAME`: one synthetic file of each stored format, in tests/stored.

Run it under a new name when a format changes. What is there is never changed: every later version
must open it. Its keys protect nothing.
"""

import json
import shutil
import sys
from datetime import date
from pathlib import Path

import numpy as np

from appliance.audit.log import AuditLog
from appliance.audit.pictures import KeptPictures
from appliance.images.encode import jpeg
from appliance.unit.home import Home
from bordergate.scratch import scratch_home
from export.synth.travellers import travellers
from tests.lanes import RunningLane, logged_in, with_accounts
from tests.logs import write
from tests.support import cli, letting_specimens_through, records, saved
from tests.test_acceptance import report
from tests.test_rules import PACK

(out := Path(__file__).parent / "stored" / sys.argv[1]).mkdir()
with scratch_home(Home()) as home:

    def run(*arguments):
        done = cli(home, *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    write(home, 2, days_ago=400)
    run("certs", "init", "--host", "console.example")
    run("certs", "lane", "Gate 7", "--host", "192.0.2.17", "--out", home.path / "lane.pem")
    run("certs", "revoke", "Gate 7")
    run("certs", "revoke", "--console")
    letting_specimens_through(home, "demo", "site")
    with RunningLane(with_accounts(home, "officer"), audit={"retention_days": 99}) as lane:
        for traveller in travellers(date.today()):
            lane.client.verify([traveller.document], traveller.frames)
        logged_in(lane.url, "officer")
        lane.refer()
        lane.clear()
    saved(home.rules, {"site.toml": PACK.encode()})
    run("audit", "prune", "--force")
    with AuditLog(home.audit_db) as log:
        grey = jpeg(np.full((8, 8, 3), 128, np.uint8))
        referral = records(home, "ruling")[0]["referral_id"]
        KeptPictures(home.pictures, log, 1).keep(referral, [("live", grey)])
    for name, file in {
        "export": "export.jsonl",
        "key": "unit.pem",
        "checkpoint": "carried.json",
    }.items():
        (out / file).write_text(run("audit", name))
    (out / "records.json").write_text(json.dumps(records(home)))
    (out / "report.json").write_text(report().model_dump_json())
    passed_over = shutil.ignore_patterns(
        "*.lock",
        "audit.db-*",
        "*.onnx",
        "*.log",
        "engines",
        "text",
        "liveness",
        "lane.pem",
        "s*.json",
        "accounts.json",
    )
    shutil.copytree(home.path, out / "home", ignore=passed_over)
    home.models.unlink()
    run("bundle", "create", out / "site.bundle")
    [signer] = {
        row["signer"] for row in cli(home, "bundle", "create", home.path / "b", "--json").rows
    }
    run("bundle", "install", out / "site.bundle", "--signer", signer)
    shutil.copytree(
        home.shelf.folder, out / "installed/bundles", ignore=shutil.ignore_patterns(".*")
    )
    shutil.copytree(home.keys / "bundle-signers", out / "installed/keys/bundle-signers")
