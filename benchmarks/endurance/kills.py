"""SIGKILL at random moments, while four clients verify and a fifth searches the log."""

import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from typing import Any

import psutil

from appliance.api.caller import Caller, Role
from appliance.api.channel import local_channel
from appliance.api.client import Client, LaneError
from appliance.api.console_client import ConsoleClient
from appliance.api.v1.console_pb2 import AuditQuery
from appliance.unit.home import Home
from benchmarks.endurance.crowd import Person, crowd, faults_in_the_log
from bordergate.scratch import COMMAND, running_daemon

_AUDITOR = Caller("load", frozenset({Role.AUDITOR}))


def _travel(client: Client, person: Person, is_over: Event) -> list[tuple[int, str, Person]]:
    answered = []
    while not is_over.is_set():
        with suppress(LaneError):
            answer = client.verify([person.page], person.frames)
            answered.append((answer.audit_id or 0, answer.decision, person))
    return answered


def _search(home: Home, is_over: Event) -> None:
    """Each search is a commit, so that many kills land in one."""
    with local_channel(home.socket) as channel:
        while not is_over.is_set():
            with suppress(LaneError):
                ConsoleClient(channel).search(_AUDITOR, AuditQuery(kind="door"))


def _kill_while_starting(home: Home, after_s: float) -> None:
    environment = os.environ | {"BORDERGATE_HOME": str(home.path)}
    command = [*COMMAND, "serve", "--no-pages"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as daemon:
        time.sleep(after_s)
        daemon.kill()


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def run(home: Home, count: int) -> dict[str, Any]:
    home.config.write_text('profile = "demo"\ndeadline_ms = 60000')
    rng, people, answered, faults, workers = random.Random(9), crowd(4), [], [], []
    for number in range(count):
        if number % 10 == 0:
            _kill_while_starting(home, rng.uniform(0.3, 2.5))
        is_over = Event()
        with running_daemon(home) as (client, daemon), ThreadPoolExecutor(5) as pool:
            workers += psutil.Process(daemon.pid).children()
            loads = [pool.submit(_travel, client, each, is_over) for each in people]
            pool.submit(_search, home, is_over)
            time.sleep(rng.uniform(0.05, 1.2))
            daemon.kill()
            is_over.set()
        answered += (each for load in loads for each in load.result())
        faults += (f"kill {number}: {each}" for each in faults_in_the_log(home, answered))
    faults += ["a wrong decision" for _, decision, person in answered if decision != person.due]
    faults += ["a worker outlived its daemon" for each in workers if _is_alive(each)]
    faults += ["nothing was answered"] * (not answered)
    more = {"kills_while_starting": len(range(0, count, 10)), "answered": len(answered)}
    return {"kills": count, **more, "faults": faults[:20]}
