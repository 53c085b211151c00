"""Loaded into a test's daemon and its worker. A file in the state folder then makes a fault."""

import datetime
import os
import sys
import time
from pathlib import Path

HOME = Path(os.environ["BORDERGATE_HOME"])


def _spoil_engines():
    from engines.engine import HostEngine

    run = HostEngine._run

    def spoiled(self, views):
        outputs, role = run(self, views), self.model.role
        while (HOME / f"hang-{role}").exists():
            time.sleep(0.05)
        if (HOME / f"raise-{role}").exists():
            raise ValueError((HOME / f"raise-{role}").read_text())
        if (HOME / f"nan-{role}").exists():
            return {name: array * float("nan") for name, array in outputs.items()}
        return outputs

    HostEngine._run = spoiled


def _move_the_clock():
    from appliance.audit import clock

    class Moved(datetime.datetime):
        @classmethod
        def now(cls, zone=None):
            days = sum(int(path.name[5:]) for path in HOME.glob("days=*"))
            return datetime.datetime.now(zone) + datetime.timedelta(days)

    clock.datetime = Moved


if "appliance.lane.worker" in sys.orig_argv:
    _spoil_engines()
elif "serve" in sys.orig_argv:
    _move_the_clock()
