"""Rates and latencies, drawn from the audit log, which names no traveller."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from threading import Lock
from typing import Any

import prometheus_client as prometheus

from appliance.audit.log import AuditError, AuditLog
from appliance.audit.search import Query, latest, matching

HOURS = 24
# After a start, this many records are read again for the day's rates.
_LOOK_BACK = 20_000
_TIMED = 500
_BUCKETS_S = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 5)


def _percentile(values: deque[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]


class Statistics:
    def __init__(self, log: AuditLog) -> None:
        self._log, self._lock = log, Lock()
        self._started_at = next((each.audit_id for each in latest(log, Query(), 1)), 0)
        self._read = max(self._started_at - _LOOK_BACK, 0)
        self._hours: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._times: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_TIMED))
        self.registry = prometheus.CollectorRegistry()
        named: dict[str, Any] = {"namespace": "bordergate", "registry": self.registry}
        self._events = prometheus.Counter(
            "records", "Audit records, by kind and outcome.", ["kind", "outcome"], **named
        )
        self._alarms = prometheus.Counter("liveness_alarms", "Failed liveness checks.", **named)
        self._stages = prometheus.Histogram(
            "stage_seconds", "The time of each stage.", ["stage"], buckets=_BUCKETS_S, **named
        )

    def catch_up(self) -> None:
        # The health of a lane is wanted most when its log cannot be read.
        with self._lock, suppress(AuditError):
            for record in matching(self._log, Query(), self._read):
                row, self._read = record.as_row(), record.audit_id
                if self._log.key.vouches_for(record) and not row.get("offline"):
                    self._count(row)
            for hour in sorted(self._hours)[:-HOURS]:
                del self._hours[hour]

    def _count(self, row: dict[str, Any]) -> None:
        is_new = row["audit_id"] > self._started_at
        if is_new:
            self._events.labels(row["kind"], row.get("decision") or row.get("result", "")).inc()
        if row["kind"] != "verification":
            return
        is_alarm = any((c["name"], c["result"]) == ("liveness", "failed") for c in row["checks"])
        self._hours[row["at"][:13]].update(["attempts", row["decision"], *["alarms"] * is_alarm])
        self._alarms.inc(is_new and is_alarm)
        for stage in row["stages"]:
            self._times[stage["name"]].append(stage["ms"])
            if is_new:
                self._stages.labels(stage["name"]).observe(stage["ms"] / 1000)

    def hours(self) -> Iterator[tuple[str, Counter[str]]]:
        for ago in reversed(range(HOURS)):
            hour = f"{datetime.now(UTC) - timedelta(hours=ago):%Y-%m-%dT%H}"
            yield hour, self._hours.get(hour, Counter())

    def latencies(self) -> dict[str, tuple[float, float]]:
        """Each stage's p50 and p95 in milliseconds, over the latest verifications."""
        with self._lock:
            return {k: (_percentile(v, 0.5), _percentile(v, 0.95)) for k, v in self._times.items()}
