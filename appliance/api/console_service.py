"""The service `bordergate.v1.Console`."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date

import grpc

from appliance.api.access import authorised
from appliance.api.caller import Caller
from appliance.api.messages import to_message
from appliance.api.requests import refusing
from appliance.api.v1 import console_pb2 as pb
from appliance.api.v1 import console_pb2_grpc
from appliance.audit import search
from appliance.audit.log import AuditLog
from appliance.errors import InputError
from appliance.session.cases import REASONS, Case, Cases
from appliance.session.lane import Lane
from appliance.session.upkeep import Upkeep
from appliance.unit.home import Home
from appliance.unit.settings import Settings
from rules.profile import Profile

_PAGE = 50


@contextmanager
def _as(context: grpc.ServicerContext, call: str) -> Iterator[Caller]:
    with refusing(context):
        yield authorised(context, call)


def _query(asked: pb.AuditQuery) -> search.Query:
    try:
        days = [date.fromisoformat(d) if d else None for d in (asked.first_day, asked.last_day)]
    except ValueError:
        raise InputError("Write a day as YYYY-MM-DD.") from None
    words = (asked.kind, asked.decision, asked.officer, asked.transaction)
    kind, decision, officer, transaction = (word.strip().casefold() for word in words)
    return search.Query(kind, decision, officer, transaction, *days)


class ConsoleService(console_pb2_grpc.ConsoleServicer):
    def __init__(
        self,
        home: Home,
        settings: Settings,
        profile: Profile,
        lane: Lane,
        cases: Cases,
        upkeep: Upkeep,
    ) -> None:
        self._home, self._settings, self._profile = home, settings, profile
        self._lane, self._cases, self._upkeep = lane, cases, upkeep

    def _headline(self, case: Case) -> pb.Case:
        stopped = [check for check in case.answer.checks if self._profile.is_stopped_by(check)]
        # Checks that never ran share one cause, which says more than their names.
        named = (c.code if c.code == "help_asked" else c.name for c in stopped)
        return pb.Case(
            case_id=case.case_id,
            transaction=case.transaction,
            waited_s=time.monotonic() - case.opened_s,
            is_at_lane=self._lane.is_referred(case.transaction),
            obstacles=dict.fromkeys(named),
            viewers=sorted(case.viewers),
        )

    def _overview(self, cases: list[Case]) -> pb.Overview:
        return pb.Overview(
            name=self._settings.network.name,
            kind=self._lane.fittings.kind,
            phase=f"PHASE_{self._lane.state.phase.name}",
            closed=self._lane.closed,
            cases=map(self._headline, cases),
        )

    def Watch(self, request: pb.WatchRequest, context: grpc.ServicerContext) -> pb.Overview:
        with _as(context, "Watch"):
            if request.is_watching:
                self._lane.watch()
            return self._overview(self._cases.queue())

    def GetCase(self, request: pb.CaseRequest, context: grpc.ServicerContext) -> pb.Case:
        with _as(context, "GetCase") as officer:
            case = self._cases.find(request.case_id)
            case.viewers |= {officer.name}
            whole = pb.Case(
                answer=to_message(case.answer),
                holder=case.holder,
                pictures=map(vars, case.pictures),
                reasons=(
                    pb.Reason(decision=decision, code=code, text=text)
                    for decision, reasons in REASONS.items()
                    for code, text in reasons.items()
                ),
            )
            whole.MergeFrom(self._headline(case))
            return whole

    def Rule(self, request: pb.Ruling, context: grpc.ServicerContext) -> pb.RulingReceipt:
        with _as(context, "Rule") as officer:
            ruling = request.case_id, officer.name, request.decision, request.reason
            audit_id, was_at_lane = self._cases.rule(*ruling)
            return pb.RulingReceipt(audit_id=audit_id, was_at_lane=was_at_lane)

    def SearchAudit(self, request: pb.AuditQuery, context: grpc.ServicerContext) -> pb.AuditPage:
        with _as(context, "SearchAudit"), AuditLog(self._home.audit_db) as log:
            found = search.latest(log, _query(request), _PAGE + 1, request.before)
            rows = [record.as_row() for record in found[:_PAGE]]
            lines = (pb.AuditLine(cells=search.summary(row), json=json.dumps(row)) for row in rows)
            return pb.AuditPage(lines=lines, has_more=len(found) > _PAGE)

    def ExportAudit(
        self, request: pb.AuditQuery, context: grpc.ServicerContext
    ) -> Iterator[pb.Text]:
        with _as(context, "ExportAudit") as caller, AuditLog(self._home.audit_db) as log:
            query = _query(request)
            log.append("export", {"officer": caller.name})
            for text in search.exported(log, query, as_csv=request.as_csv):
                yield pb.Text(text=text)

    def GetHealth(self, request: pb.HealthRequest, context: grpc.ServicerContext) -> pb.Health:
        with _as(context, "GetHealth"):
            upkeep, statistics = self._upkeep, self._upkeep.statistics
            statistics.catch_up()
            return pb.Health(
                lane=self._overview([]),
                facts=(pb.Fact(name=name, value=value) for name, value in upkeep.facts().items()),
                to_do=upkeep.to_do(),
                temperatures=upkeep.sensors.temperatures_c(),
                stages=(
                    pb.StageLatency(
                        name=name, p50_ms=p50, p95_ms=p95, budget_ms=self._settings.budget_ms(name)
                    )
                    for name, (p50, p95) in statistics.latencies().items()
                ),
                hours=(
                    pb.Hour(
                        start=start,
                        attempts=count["attempts"],
                        referrals=count["refer"],
                        retries=count["retry"],
                        liveness_alarms=count["alarms"],
                    )
                    for start, count in statistics.hours()
                ),
                tools=map(asdict, list(upkeep.tools.runs.values())),
            )

    def GetMetrics(self, request: pb.HealthRequest, context: grpc.ServicerContext) -> pb.Text:
        with _as(context, "GetMetrics"):
            return pb.Text(text=self._upkeep.metrics())

    def StartTool(self, request: pb.ToolRequest, context: grpc.ServicerContext) -> pb.ToolRun:
        with _as(context, "StartTool"):
            return pb.ToolRun(**asdict(self._upkeep.tools.start(request.name)))
