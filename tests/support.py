"""Small things that several test files need."""

import json
import os
import subprocess
import sys
import time
from datetime import date

import numpy as np

from appliance.audit import verification
from appliance.audit.log import AuditLog
from appliance.chip.trust.changes import imported
from appliance.chip.trust.sources import source_of
from appliance.chip.trust.store import Contents, TrustStore
from appliance.document.mrz.reader import read_mrz
from appliance.document.page import Page
from appliance.document.scan import Scan
from appliance.images.encode import jpeg
from appliance.images.file import ImageFile
from appliance.images.footage import Stills
from engines.frame import Frame
from rules.profile import SHIPPED

TODAY = date(2030, 6, 15)
EXPIRY = date(2034, 3, 1)


def cli(home, *args, typed=None, **environment):
    """The real command, in a process of its own. `rows` holds its JSON Lines."""
    done = subprocess.run(
        [sys.executable, "-m", "bordergate", *map(str, args)],
        env=os.environ | {"BORDERGATE_HOME": str(home.path)} | environment,
        input=typed,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert "Traceback" not in done.stderr, done.stderr
    if "--json" in args:
        done.rows = [json.loads(line) for line in done.stdout.splitlines()]
    return done


def records(home, *kinds):
    """Read with no record of the reading."""
    with AuditLog(home.audit_db) as log:
        return [each.as_row() for each in log.records() if each.kind in kinds or not kinds]


def verdict_on(home):
    with AuditLog(home.audit_db) as log:
        return verification.verify(log)


def as_file(pixels):
    return ImageFile("picture", jpeg(pixels))


def pages_of(engines, *pictures):
    return [Page(engines, Frame(np.ascontiguousarray(pixels))) for pixels in pictures]


def read(engines, *pictures):
    return read_mrz(engines, pages_of(engines, *pictures), TODAY)[0]


def verify(lane, pages, frames, today=TODAY, chip=None, boarding_pass=None, **lights):
    given = {name: as_file(lit) for name, lit in lights.items()}
    scan = Scan([*map(as_file, pages)], chip=chip, boarding_pass=boarding_pass, **given)
    return lane.verify(scan, Stills.of([*map(as_file, frames)]), today)[0]


def trusting(*files, today=TODAY, held=None, **options):
    """A store that has imported each of these in turn."""
    held = held.contents if held else Contents()
    for data in files:
        held = imported(held, source_of(data).items, today, **options)
    return TrustStore(held)


def saved(folder, files):
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


def letting_specimens_through(home, shipped, name):
    """Gives the site a copy of a shipped profile, with `specimen` log-only."""
    text = (SHIPPED / f"{shipped}.toml").read_text().replace("advisory", "log_only")
    saved(home.profiles, {f"{name}.toml": text.encode()})


def obstacles(answer):
    """The checks that did not pass, by name. Log-only ones and absent ghosts stop nobody."""
    return {
        check.name: (check.result, check.code)
        for check in answer.checks
        if check.result != "passed"
        and check.level != "log_only"
        and check.code not in ("no_ghost", "ghost_too_faint")
    }


def eventually(condition):
    """Waits for a state. The limit only ends a test that would otherwise hang."""
    give_up = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)
