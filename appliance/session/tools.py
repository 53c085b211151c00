"""Runs `doctor` or `bench` for a technician, with the lane closed so that neither disturbs it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from threading import Thread, Timer

from appliance.errors import InputError
from appliance.session.lane import Lane, UnavailableError
from appliance.session.machine import FREE
from appliance.session.wiring import Wiring
from appliance.unit.home import Home

_ARGUMENTS = {"doctor": ["doctor"], "bench": ["bench", "--runs", "50"]}
_LONGEST_S = 300
# For the lane to let go of its camera.
_HAND_OVER_S = 0.5


@dataclass
class ToolRun:
    name: str
    started_at: str
    is_running: bool = True
    rows: list[str] = field(default_factory=list)
    complaint: str = ""


class Tools:
    def __init__(self, home: Home, backend: str | None, lane: Lane, wiring: Wiring) -> None:
        self._home, self._backend, self._lane, self._wiring = home, backend, lane, wiring
        self._process: subprocess.Popen[str] | None = None
        self.runs: dict[str, ToolRun] = {}

    def start(self, name: str) -> ToolRun:
        if name not in _ARGUMENTS:
            raise InputError(f"Choose from {', '.join(_ARGUMENTS)}.")
        with self._lane.changed:
            if self._lane.is_under_maintenance:
                raise UnavailableError("A tool is running on this lane. Wait for it.")
            if self._lane.state.phase not in FREE:
                raise UnavailableError("The lane has a traveller. Try again when it is free.")
            self._lane.is_under_maintenance = True
        self.runs[name] = run = ToolRun(name, datetime.now(UTC).isoformat(timespec="seconds"))
        Thread(target=self._run, args=[run], name=name, daemon=True).start()
        return run

    def _run(self, run: ToolRun) -> None:
        command = [sys.executable, "-P", "-m", "bordergate", *_ARGUMENTS[run.name], "--json"]
        command += ["--backend", self._backend] if self._backend else []
        feed = self._wiring.feed
        try:
            if feed and run.name == "doctor" and self._wiring.names["camera"] == "V4L2":
                command += ["--camera", self._lane.fittings.camera]
                feed.paused.set()
                time.sleep(_HAND_OVER_S)
            self._process = process = subprocess.Popen(
                command,
                env=os.environ | {"BORDERGATE_HOME": str(self._home.path)},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            (watchdog := Timer(_LONGEST_S, process.kill)).start()
            printed, complaint = process.communicate()
            watchdog.cancel()
            run.rows = printed.splitlines()
            run.complaint = "It was stopped." if process.returncode < 0 else complaint[-2000:]
        except OSError as error:
            run.complaint = str(error)
        finally:
            if feed:
                feed.paused.clear()
            self._lane.is_under_maintenance = run.is_running = False

    def close(self) -> None:
        if self._process:
            self._process.kill()
