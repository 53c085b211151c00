"""The service `bordergate.v1.Console`."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict, fields

import grpc

from appliance.api.access import caller_of
from appliance.api.messages import to_message
from appliance.api.v1 import console_pb2 as pb
from appliance.api.v1 import console_pb2_grpc
from appliance.audit import search
from appliance.audit.events import reading_event
from appliance.audit.exports import exported
from appliance.audit.log import AuditLog
from appliance.audit.summary import summary
from appliance.session.cases import REASONS, Case, Cases
from appliance.session.lane import Lane
from appliance.session.upkeep import Upkeep
from appliance.unit.settings import Settings
from rules.profile import Profile

_PAGE = 50
_ASKED = tuple(each.name for each in fields(search.Query))


class ConsoleService(console_pb2_grpc.ConsoleServicer):
    def __init__(
        self,
        log: AuditLog,
        settings: Settings,
        profile: Profile,
        lane: Lane,
        cases: Cases,
        upkeep: Upkeep,
    ) -> None:
        self._log, self._settings, self._profile = log, settings, profile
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
        if request.is_watching:
            self._lane.watch()
        return self._overview(self._cases.queue())

    def GetCase(self, request: pb.CaseRequest, context: grpc.ServicerContext) -> pb.Case:
        case = self._cases.view(request.case_id, caller_of(context).name)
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
        ruling = request.case_id, caller_of(context).name, request.decision, request.reason
        audit_id, was_at_lane = self._cases.rule(*ruling)
        return pb.RulingReceipt(audit_id=audit_id, was_at_lane=was_at_lane)

    def _asked(
        self, kind: str, what: str, request: pb.AuditQuery, context: grpc.ServicerContext
    ) -> tuple[search.Query, int]:
        """And the id of its own record, without which nothing is given out."""
        query = search.Query.typed(self._log, *(getattr(request, key) for key in _ASKED))
        event = reading_event(caller_of(context).name, what, query)
        return query, self._log.append(kind, event)

    def SearchAudit(self, request: pb.AuditQuery, context: grpc.ServicerContext) -> pb.AuditPage:
        query, own_id = self._asked("read", "search", request, context)
        found = search.latest(self._log, query, _PAGE + 1, request.before or own_id)
        rows = [self._log.row(record) for record in found[:_PAGE]]
        lines = (pb.AuditLine(cells=summary(row), json=json.dumps(row)) for row in rows)
        return pb.AuditPage(lines=lines, has_more=len(found) > _PAGE, document=query.document)

    def ExportAudit(
        self, request: pb.AuditQuery, context: grpc.ServicerContext
    ) -> Iterator[pb.Text]:
        query, _ = self._asked("export", "csv" if request.as_csv else "jsonl", request, context)
        for text in exported(self._log, query, as_csv=request.as_csv):
            yield pb.Text(text=text)

    def GetHealth(self, request: pb.HealthRequest, context: grpc.ServicerContext) -> pb.Health:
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
        return pb.Text(text=self._upkeep.metrics())

    def StartTool(self, request: pb.ToolRequest, context: grpc.ServicerContext) -> pb.ToolRun:
        return pb.ToolRun(**asdict(self._upkeep.tools.start(request.name)))
