"""A long log against a short one. Both hold copies of a real record, over 180 days."""

import json
import os
import random
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import UTC, date, datetime, timedelta
from functools import partial
from itertools import batched
from statistics import median
from typing import Any
from uuid import UUID

import psutil

from appliance.api.caller import Caller, Role
from appliance.api.channel import local_channel
from appliance.api.console_client import ConsoleClient
from appliance.api.v1.console_pb2 import AuditQuery
from appliance.audit.chain import COLUMNS, GENESIS, Record, compact
from appliance.audit.events import door_event
from appliance.audit.head import Checkpoint
from appliance.audit.log import AuditLog
from appliance.audit.search import Query, latest
from appliance.unit.home import Home
from benchmarks.endurance.crowd import crowd
from bordergate.scratch import COMMAND, running_daemon, scratch_home

SHORT, _DAYS, _RUNS, MOST_RATIO = 5000, 180, 200, 2
_AUDITOR = Caller("auditor", frozenset({Role.AUDITOR}))


def _transaction(number: int) -> str:
    return str(UUID(int=random.Random(number).getrandbits(128)))


def _records(log: AuditLog, sample: dict[str, Any], count: int) -> Iterator[Record]:
    """A verification and its door in turn, and one referral with its ruling in twenty."""
    start, step = datetime.now(UTC) - timedelta(_DAYS), timedelta(_DAYS) / count
    rest = compact({k: v for k, v in sample.items() if k not in ("transaction", "decision")})
    previous, transaction = GENESIS, ""
    for index in range(count):
        traveller, is_referred = index // 2, index // 2 % 20 == 0
        if index % 2 == 0:
            kind, transaction = "verification", _transaction(traveller)
            own = {"transaction": transaction, "decision": "refer" if is_referred else "admit"}
            own["document"] = log.key.document_hash(f"X{traveller}")
            body = f"{compact(own)[:-1]},{rest[1:]}"
        elif is_referred:
            ruling = {"officer": f"officer {traveller % 40 // 20}", "decision": "refuse"}
            kind, body = "ruling", compact({"transaction": transaction, **ruling})
        else:
            kind, body = "door", compact(door_event(transaction, index, transaction, "http", None))
        at = (start + index * step).isoformat(timespec="milliseconds")
        record = Record(index + 1, at, kind, body, previous)
        previous = record.true_digest()
        yield record._replace(digest=previous, seal=log.key.seal(previous))


def fill(home: Home, sample: dict[str, Any], count: int) -> None:
    with AuditLog(home.audit_db) as log, log.database.connection("written") as db:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000")
        for batch in batched(_records(log, sample, count), 100_000):
            db.execute("BEGIN")
            db.executemany(f"INSERT INTO records ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", batch)
            db.execute("COMMIT")
            log.head.advance(Checkpoint(batch[-1].audit_id, batch[-1].digest, batch[-1].at))
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    os.sync()


def _sample(home: Home) -> dict[str, Any]:
    with scratch_home(home) as other, running_daemon(other, "--profile", "demo") as (client, _):
        [person] = crowd(1)
        client.verify([person.page], person.frames)
        with AuditLog(other.audit_db) as log:
            body: dict[str, Any] = json.loads(latest(log, Query("verification"), 1)[0].body)
    del body["document"]
    return body


def _queries(count: int, rng: random.Random) -> dict[str, AuditQuery]:
    """Each gives as many records from either log."""
    traveller, day = rng.randrange(count // 2), date.today() - timedelta(rng.randint(5, 170))
    return {
        "latest": AuditQuery(before=count),
        "transaction": AuditQuery(transaction=_transaction(traveller)),
        "transaction_start": AuditQuery(transaction=_transaction(traveller)[:8]),
        "document": AuditQuery(document=f"X{traveller}", kind="verification"),
        "days": AuditQuery(first_day=str(day), last_day=str(day + timedelta(2))),
        "until_a_day": AuditQuery(last_day=str(day), decision="admit"),
        "officer": AuditQuery(officer="officer 1"),
        "referrals": AuditQuery(kind="verification", decision="refer"),
        "no_match": AuditQuery(kind="ruling", decision="admit"),
    }


def _ms(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def _verify(home: Home) -> dict[str, Any]:
    environment, started = os.environ | {"BORDERGATE_HOME": str(home.path)}, time.monotonic()
    command, peak = [*COMMAND, "audit", "verify"], 0
    with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    took_s = round(time.monotonic() - started, 1)
    return {"valid": process.returncode == 0, "mb": round(peak / 1e6), "s": took_s}


def _times(homes: dict[int, Home], sample: dict[str, Any]) -> dict[str, list[float]]:
    """The two take turns, so that both meet the same disk and the same neighbours."""
    times: dict[str, dict[int, list[float]]] = {}
    rng, [person] = random.Random(9), crowd(1)
    with ExitStack() as stack:
        ends = {}
        for count, home in homes.items():
            client, daemon = stack.enter_context(running_daemon(home, "--profile", "demo"))
            console = ConsoleClient(stack.enter_context(local_channel(home.socket)))
            ends[count] = client, console, stack.enter_context(AuditLog(home.audit_db))
            # Until it has read the file through, as it does once a day.
            while psutil.Process(daemon.pid).cpu_percent(2) > 3:
                pass
        for count, (client, console, log) in [*ends.items()] * _RUNS:
            body = sample | {"transaction": _transaction(rng.getrandbits(64) + count)}
            body["document"] = rng.randbytes(16).hex()
            taken = {
                "append": _ms(partial(log.append, "verification", body)),
                "append_in_the_daemon": client.verify([person.page], person.frames).stages[-1].ms,
            }
            for name, query in _queries(count, rng).items():
                taken[name] = _ms(partial(console.search, _AUDITOR, query))
            for name, ms in taken.items():
                times.setdefault(name, {}).setdefault(count, []).append(ms)
    return {name: [round(median(ms), 2) for ms in each.values()] for name, each in times.items()}


def run(home: Home, count: int) -> dict[str, Any]:
    sample = _sample(home)
    with scratch_home(home) as short:
        homes = {SHORT: short, count: home}
        for records, each in homes.items():
            fill(each, sample, records)
        ms, (few, many) = _times(homes, sample), map(_verify, homes.values())
    missed = [name for name, (was, now) in ms.items() if now > MOST_RATIO * was]
    missed += ["verify's memory"] * (many["mb"] > 1.1 * few["mb"])
    found = {"records": [*homes], "gb": round(home.audit_db.stat().st_size / 1e9, 1), "ms": ms}
    faults = ["a chain does not verify"] * (not (few["valid"] and many["valid"]))
    return found | {"verify": [few, many], "missed": missed, "faults": faults}
