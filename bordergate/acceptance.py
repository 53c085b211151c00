"""An acceptance run: the doctor, then a real daemon from a cold start, under load."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import tomli_w

from appliance import VERSION
from appliance.answer import Answer
from appliance.api.client import LaneError
from appliance.errors import BordergateError
from appliance.lane.stages import BUDGETS_MS
from appliance.unit.acceptance.report import Report, criteria, figures
from appliance.unit.acceptance.sensors import Sensors
from appliance.unit.acceptance.soak import soak
from appliance.unit.acceptance.stages import idle_checks, summarise
from appliance.unit.home import Home
from appliance.unit.serving import serving
from appliance.unit.settings import Settings
from bordergate.output import progress_bar, say, track
from bordergate.scratch import running_daemon, scratch_home
from engines import backends
from engines.pack import installed_models
from export.qualify.checkup import checkup


@dataclass(frozen=True)
class Plan:
    unit: str
    workload: str
    documents: list[bytes]
    frames: list[bytes]
    runs: int
    soak_s: float
    camera: Path | None


@contextmanager
def _twin(home: Home, settings: Settings) -> Iterator[Home]:
    """The unit's set-up with a log of its own, on the same disk: a durable write depends on it."""
    with scratch_home(home) as twin, TemporaryDirectory(dir=home.path, prefix=".bench-") as near:
        twin.profiles.symlink_to(home.profiles)
        twin.audit_db.symlink_to(Path(near, "audit.db"))
        twin.config.write_text(tomli_w.dumps(settings.model_dump(exclude_none=True)), "utf-8")
        yield twin


def _digest(values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]


def _setup(
    home: Home, settings: Settings, plan: Plan, first: Answer, sensors: Sensors
) -> dict[str, str]:
    """What ought to be the same on every unit of a site."""
    digests = sorted(model.entry.sha256 for model in installed_models(home.models).values())
    return {
        "board": sensors.board(),
        "power mode": sensors.power_mode(),
        "bordergate": VERSION,
        # Which CPU back end wins a model can be a toss-up, so those that can run are named.
        "back ends": "; ".join(backends.usable().values()),
        "runs on": "GPU" if set(first.backend.split("+")) & set(backends.ON_GPU) else "CPU",
        "models": _digest(digests),
        "bundle": home.bundle_id,
        "limits": _digest([settings.acceptance, *map(settings.budget_ms, BUDGETS_MS)]),
        "profile": first.profile,
        "workload": f"{plan.workload}, {len(plan.frames)} frames, a soak of {plan.soak_s:g} s",
    }


def accept(home: Home, settings: Settings, plan: Plan) -> Report:
    if serving(home):
        say("The unit's own daemon is running, and may slow this one.", "yellow", stderr=True)
    say("Checking the unit", stderr=True)
    doctor, sensors = list(checkup(home, settings.backend, plan.camera)), Sensors()
    say(f"Starting a daemon, timing it, and soaking it for {plan.soak_s:g} s", stderr=True)
    with _twin(home, settings) as twin:
        started = time.monotonic()
        with running_daemon(twin) as (client, daemon):
            verify = partial(client.verify, plan.documents, plan.frames, None)
            try:
                first = verify()
                cold_start_s = time.monotonic() - started
                stages = summarise([verify() for _ in track(range(plan.runs), "Timing")])
            except LaneError as error:
                raise BordergateError(f"The daemon gave no answer: {error}") from error
            read = partial(sensors.read, psutil.Process(daemon.pid))
            callers = min(settings.queue_length + 1, 2)
            with progress_bar() as show:
                progress = partial(show, "Soaking", total=plan.soak_s)
                soaked = soak(verify, first, read, plan.soak_s, callers, progress)
    found = figures(cold_start_s, stages, soaked)
    idle = [f"{check.name} ({check.code})" for check in idle_checks(first)]
    held = list(criteria(found, stages, soaked, idle, settings.acceptance))
    return Report(
        format=1,
        unit=plan.unit,
        at=datetime.now(UTC).replace(microsecond=0),
        passed=all(finding.result != "failed" for finding in (*held, *doctor)),
        setup=_setup(home, settings, plan, first, sensors),
        backend=first.backend,
        figures=found,
        criteria=held,
        doctor=doctor,
        stages=stages,
        soak=soaked,
    )
