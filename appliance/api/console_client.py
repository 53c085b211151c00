"""A console's client for one lane. Every call is in somebody's name, and may raise LaneError."""

from collections.abc import Iterator
from typing import Any

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from appliance.api.caller import Caller
from appliance.api.channel import calling
from appliance.api.v1 import console_pb2 as pb
from appliance.api.v1.console_pb2_grpc import ConsoleStub

# A lane that has hung must not hold up the view of the others.
_GLANCE_S, _WAIT_S = 1.5, 30


class ConsoleClient:
    def __init__(self, channel: grpc.Channel) -> None:
        self._channel, self._stub = channel, ConsoleStub(channel)

    def close(self) -> None:
        self._channel.close()

    def greet(self) -> "grpc.Future[Any]":
        """As soon as the lane can be reached, it learns that older consoles are revoked."""
        check = health_pb2_grpc.HealthStub(self._channel).Check
        greeting: grpc.Future[Any] = check.future(
            health_pb2.HealthCheckRequest(), wait_for_ready=True
        )
        return greeting

    def _call(self, name: str, request: object, caller: Caller, timeout_s: float = _WAIT_S) -> Any:
        with calling():
            return getattr(self._stub, name)(request, timeout_s, metadata=caller.metadata)

    def watch(self, caller: Caller, *, is_watching: bool) -> pb.Overview:
        request = pb.WatchRequest(is_watching=is_watching)
        overview: pb.Overview = self._call("Watch", request, caller, _GLANCE_S)
        return overview

    def case(self, caller: Caller, case_id: str) -> pb.Case:
        case: pb.Case = self._call("GetCase", pb.CaseRequest(case_id=case_id), caller)
        return case

    def rule(self, caller: Caller, case_id: str, decision: str, reason: str) -> pb.RulingReceipt:
        ruling = pb.Ruling(case_id=case_id, decision=decision, reason=reason)
        receipt: pb.RulingReceipt = self._call("Rule", ruling, caller)
        return receipt

    def search(self, caller: Caller, query: pb.AuditQuery) -> pb.AuditPage:
        page: pb.AuditPage = self._call("SearchAudit", query, caller)
        return page

    def export(self, caller: Caller, query: pb.AuditQuery) -> Iterator[str]:
        with calling():
            for part in self._stub.ExportAudit(query, metadata=caller.metadata):
                yield part.text

    def health(self, caller: Caller) -> pb.Health:
        health: pb.Health = self._call("GetHealth", pb.HealthRequest(), caller)
        return health

    def metrics(self, caller: Caller) -> str:
        return str(self._call("GetMetrics", pb.HealthRequest(), caller).text)

    def start_tool(self, caller: Caller, name: str) -> None:
        self._call("StartTool", pb.ToolRequest(name=name), caller)
