"""The daemon: gRPC on a Unix socket, in front of a supervisor."""

import logging
import math
import os
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from threading import Event
from typing import Any, TypeAlias

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from appliance.api.messages import (
    LARGEST_REQUEST_BYTES,
    SERVICE,
    address,
    report_message,
    result_of,
    to_message,
)
from appliance.api.v1 import bordergate_pb2 as pb
from appliance.api.v1 import bordergate_pb2_grpc
from appliance.audit.log import AuditLog
from appliance.chip.files import ChipFiles
from appliance.document.scan import Scan
from appliance.errors import BordergateError, InputError
from appliance.images import limits
from appliance.images.file import ImageFile
from appliance.lane.judge import Judge, WorkerLostError
from appliance.lane.protocol import ExamineRequest, Request
from appliance.lane.supervisor import NotReadyError, QueueFullError, Supervisor
from appliance.unit.home import Home
from appliance.unit.serving import sole_daemon
from appliance.unit.settings import Settings
from rules.profile import Profile

_log = logging.getLogger(__name__)
# For health, reflection and refusals, while every place in the queue is taken.
_SPARE_THREADS = 8
_LONGEST_SOCKET_PATH = 107
_Request: TypeAlias = pb.VerifyRequest | pb.ExamineRequest


def _files(kind: str, contents: Iterable[bytes]) -> list[ImageFile]:
    return [ImageFile(f"{kind}[{index}]", data) for index, data in enumerate(contents)]


def _file(request: _Request, name: Any) -> ImageFile | None:
    is_given = name in request.DESCRIPTOR.fields_by_name and request.HasField(name)
    return ImageFile(name, getattr(request, name)) if is_given else None


def _chip(request: _Request) -> ChipFiles | None:
    """A verdict with no files is refused, and never dropped: it may be that of a copy."""
    if not (request.chip or request.clone_check):
        return None
    if request.clone_check not in pb.Result.values():
        raise InputError("not a Result.", "clone_check")
    verdict = result_of(request.clone_check) if request.clone_check else None
    return ChipFiles.of(request.chip.items(), verdict)


def _scan(request: _Request) -> Scan:
    limits.check_page_count(len(request.documents))
    lights = _file(request, "infrared"), _file(request, "ultraviolet")
    pages = _files("documents", request.documents)
    return Scan(pages, *lights, _chip(request), _file(request, "boarding_pass"))


def _latest(left_s: float | None) -> float:
    """A tenth of the caller's time is kept back, to write the record and send the answer."""
    if left_s is None:
        return math.inf
    return time.monotonic() + left_s - min(max(left_s / 10, 0.02), 0.25)


@contextmanager
def _refusing(context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
    except (NotReadyError, WorkerLostError):
        context.abort(grpc.StatusCode.UNAVAILABLE, "The models are not warm. Try again shortly.")
    except QueueFullError:
        context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "The queue is full. Try again shortly.")
    except TimeoutError:
        context.abort(grpc.StatusCode.DEADLINE_EXCEEDED, "No answer came before the deadline.")


class _Lane(bordergate_pb2_grpc.LaneServicer):
    def __init__(self, supervisor: Supervisor, profile: Profile) -> None:
        self._supervisor, self._profile = supervisor, profile

    def Verify(  # noqa: N802
        self, request: pb.VerifyRequest, context: grpc.ServicerContext
    ) -> pb.VerifyResponse:
        latest = _latest(context.time_remaining())
        with _refusing(context):
            scan = _scan(request)
            limits.check_frame_count(len(request.frames))
            frames, depth = _files("frames", request.frames), _file(request, "depth")
            job = Request(scan, frames, date.today(), depth, self._profile.reads_print)
            answer = self._supervisor.verify(job, latest, context.is_active)
        _log.info("record %s: %s in %.0f ms", answer.audit_id, answer.decision, answer.ms)
        return to_message(answer)

    def Examine(  # noqa: N802
        self, request: pb.ExamineRequest, context: grpc.ServicerContext
    ) -> pb.ExamineResponse:
        latest = _latest(context.time_remaining())
        with _refusing(context):
            job = ExamineRequest(
                _scan(request), date.today(), self._profile, request.template[:200]
            )
            return report_message(self._supervisor.examine(job, latest, context.is_active))


def _grpc_server(settings: Settings) -> grpc.Server:
    threads = settings.queue_length + 1 + _SPARE_THREADS
    options = [("grpc.max_receive_message_length", LARGEST_REQUEST_BYTES)]
    return grpc.server(ThreadPoolExecutor(threads), options=options)


def _stop(server: grpc.Server, supervisor: Supervisor, grace_s: float) -> None:
    """Waits for travellers, and not for a health watch, which never ends by itself."""
    stopped = server.stop(grace_s)
    while not stopped.wait(0.05) and supervisor.in_hand:
        pass
    server.stop(grace=0.5).wait()


def serve(home: Home, settings: Settings, stop: Event) -> None:
    """Until `stop` is set. Travellers who are in hand by then still get their answers."""
    if len(os.fsencode(home.socket)) > _LONGEST_SOCKET_PATH:
        raise BordergateError(f"{home.socket}: too long for a socket. Shorten BORDERGATE_HOME.")
    profile, status = home.profile(settings.profile), health.HealthServicer()

    def announce(is_ready: bool) -> None:
        reply = health_pb2.HealthCheckResponse
        for service in ("", SERVICE):
            status.set(service, reply.SERVING if is_ready else reply.NOT_SERVING)

    announce(False)
    with ExitStack() as stack:
        stack.enter_context(sole_daemon(home, profile.name))
        judge = Judge(
            settings, profile, stack.enter_context(AuditLog(home.audit_db)), offline=False
        )
        supervisor = stack.enter_context(closing(Supervisor(home, settings, judge, announce)))
        server = _grpc_server(settings)
        bordergate_pb2_grpc.add_LaneServicer_to_server(_Lane(supervisor, profile), server)
        health_pb2_grpc.add_HealthServicer_to_server(status, server)
        reflection.enable_server_reflection(
            [SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME], server
        )
        server.add_insecure_port(address(home.socket))
        home.socket.chmod(0o600)
        server.start()
        grace_s = (settings.queue_length + 1) * (settings.deadline_ms / 1000 + 1)
        stack.callback(_stop, server, supervisor, grace_s)
        stack.callback(status.enter_graceful_shutdown)
        while not supervisor.first_warm_up.done():
            if stop.wait(0.05):
                return
        equipment = supervisor.first_warm_up.result()
        _log.info("ready on %s: profile %s, %s", home.socket, profile.name, equipment.backend)
        _log.info("models: %s", ", ".join(equipment.models))
        # Python handles a signal on this thread alone, which one sent to another does not wake.
        while not stop.wait(0.1):
            pass
