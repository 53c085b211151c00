"""The service `bordergate.v1.Lane`."""

import logging
import math
import time
from collections.abc import Iterator

import grpc

from appliance.api.access import caller_of
from appliance.api.messages import report_message, to_message
from appliance.api.requests import file_in, files_in, scan_in
from appliance.api.sessions import Sessions
from appliance.api.v1 import bordergate_pb2 as pb
from appliance.api.v1 import bordergate_pb2_grpc
from appliance.images import limits
from appliance.lane.judge import Judge
from appliance.lane.protocol import ExamineRequest, Request
from appliance.lane.supervisor import Supervisor
from rules.profile import Profile

_log = logging.getLogger(__name__)


def _latest(left_s: float | None) -> float:
    """A tenth of the caller's time is kept back, to write the record and send the answer."""
    if left_s is None:
        return math.inf
    return time.monotonic() + left_s - min(max(left_s / 10, 0.02), 0.25)


class LaneService(bordergate_pb2_grpc.LaneServicer):
    def __init__(
        self, supervisor: Supervisor, judge: Judge, profile: Profile, sessions: Sessions
    ) -> None:
        self._supervisor, self._profile, self._sessions = supervisor, profile, sessions
        self._today = judge.today

    def Verify(self, request: pb.VerifyRequest, context: grpc.ServicerContext) -> pb.VerifyResponse:
        latest, scan = _latest(context.time_remaining()), scan_in(request)
        limits.check_frame_count(len(request.frames))
        frames, depth = files_in("frames", request.frames), file_in(request, "depth")
        job = Request(scan, frames, self._today(), depth, self._profile.reads_print)
        answer = self._supervisor.verify(job, latest, context.is_active)
        _log.info("record %s: %s in %.0f ms", answer.audit_id, answer.decision, answer.ms)
        return to_message(answer)

    def Examine(
        self, request: pb.ExamineRequest, context: grpc.ServicerContext
    ) -> pb.ExamineResponse:
        latest = _latest(context.time_remaining())
        job = ExamineRequest(scan_in(request), self._today(), self._profile, request.template[:200])
        return report_message(self._supervisor.examine(job, latest, context.is_active))

    def Session(
        self, requests: Iterator[pb.SessionRequest], context: grpc.ServicerContext
    ) -> Iterator[pb.SessionUpdate]:
        return self._sessions.serve(requests, caller_of(context), context)
