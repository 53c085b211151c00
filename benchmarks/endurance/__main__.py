"""`python -m benchmarks.endurance [PART[=COUNT]]…`. It exits with 1 if a part finds a fault."""

import json
import sys
import time

from appliance.unit.home import Home
from benchmarks.endurance import kills, mutations, scale, soak
from bordergate.scratch import scratch_home, unwind_on_termination

PARTS = {
    "kills": (kills.run, 200),
    "soak": (soak.run, 20_000),
    "mutations": (mutations.run, 10_000),
    "scale": (scale.run, 5_000_000),
}

unwind_on_termination()
has_failed = False
for name, _, count in (each.partition("=") for each in sys.argv[1:] or PARTS):
    (run, usual), started = PARTS[name], time.monotonic()
    with scratch_home(Home()) as home:
        found = run(home, int(count or usual))
    minutes = round((time.monotonic() - started) / 60, 1)
    print(json.dumps({"part": name, **found, "minutes": minutes}), flush=True)
    has_failed |= bool(found["faults"] or found.get("missed"))
sys.exit(has_failed)
