"""The daemon: a lane, behind gRPC on a Unix socket and, for a console, on mutual TLS."""

import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing
from functools import partial
from threading import Event

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from appliance.api.access import Access
from appliance.api.admission import MOST_SESSION_CALLS, Admission
from appliance.api.console_service import ConsoleService
from appliance.api.credentials import Credentials
from appliance.api.lane_service import LaneService
from appliance.api.messages import CONSOLE_SERVICE, LARGEST_REQUEST_BYTES, SERVICE, address
from appliance.api.readiness import Readiness
from appliance.api.sessions import Sessions
from appliance.api.v1 import bordergate_pb2_grpc, console_pb2_grpc
from appliance.audit.log import AuditLog
from appliance.errors import BordergateError
from appliance.lane.judge import Judge
from appliance.lane.recorder import Recorder
from appliance.lane.supervisor import Supervisor
from appliance.session.attempts import Attempts
from appliance.session.cases import Cases
from appliance.session.conductor import Conductor
from appliance.session.fittings import Fittings
from appliance.session.lane import Lane
from appliance.session.machine import FREE
from appliance.session.upkeep import Upkeep
from appliance.session.wiring import Wiring
from appliance.unit.home import Home
from appliance.unit.housekeeping import Housekeeping
from appliance.unit.serving import sole_daemon
from appliance.unit.settings import Settings

_log = logging.getLogger(__name__)
# For health, reflection, the console and refusals, while every place in the queue is taken.
_SPARE_THREADS = 16
_MOST_CALLS = 256
_LONGEST_SOCKET_PATH = 107


def _grpc_server(home: Home, settings: Settings, admission: Admission) -> grpc.Server:
    threads = settings.queue_length + 1 + MOST_SESSION_CALLS + _SPARE_THREADS
    # Two lanes that shared a port would each get some of the other's calls.
    options = [("grpc.max_receive_message_length", LARGEST_REQUEST_BYTES), ("grpc.so_reuseport", 0)]
    server = grpc.server(
        ThreadPoolExecutor(threads),
        interceptors=[admission],
        options=options,
        maximum_concurrent_rpcs=_MOST_CALLS,
    )
    if listen := settings.network.listen:
        try:
            server.add_secure_port(listen, Credentials(home.keys).of_the_lane())
        except RuntimeError as error:
            raise BordergateError(
                f"network.listen: {listen} cannot be had. Give a free host:port, as 0.0.0.0:7443."
            ) from error
    server.add_insecure_port(address(home.socket))
    home.socket.chmod(0o600)
    return server


def _stop(server: grpc.Server, admission: Admission, grace_s: float) -> None:
    """Waits for travellers, and not for a health watch, which never ends by itself."""
    stopped = server.stop(grace_s)
    while not stopped.wait(0.05) and admission.in_hand:
        pass
    server.stop(grace=0.5).wait()


def serve(
    home: Home,
    settings: Settings,
    stop: Event,
    pages: AbstractContextManager[Sequence[str]],
) -> None:
    """Until `stop` is set. Travellers who are in hand by then still get their answers.

    `pages` is entered while the models warm up, and gives what it has still to set up.
    """
    if len(os.fsencode(home.socket)) > _LONGEST_SOCKET_PATH:
        raise BordergateError(f"{home.socket}: too long for a socket. Shorten BORDERGATE_HOME.")
    profile = home.profile(settings.profile)
    lane = Lane(settings.lane, Fittings.of(settings, profile))
    with ExitStack() as stack:
        stack.enter_context(sole_daemon(home, profile.name))
        log = stack.enter_context(AuditLog(home.audit_db))
        _log.info("audit key: %s", log.key.public.fingerprint)
        housekeeping = Housekeeping(home, log, settings.audit)
        recorder = Recorder(home, profile, log, housekeeping.inventory)
        judge = Judge(settings, profile, recorder, offline=False)
        ready = Readiness(home, lane, recorder)
        supervisor = Supervisor(home, settings, judge, ready.announce, ready.on_start)
        stack.callback(supervisor.close)
        admission = Admission(settings, Access(Credentials(home.keys), log))
        stack.enter_context(
            housekeeping.running(
                partial(ready.watch, supervisor),
                is_idle=lambda: lane.state.phase in FREE and not admission.in_hand,
            )
        )
        wiring = stack.enter_context(closing(Wiring(lane, settings)))
        cases = Cases(lane, log, housekeeping.pictures)
        upkeep = Upkeep(home, settings, profile, lane, wiring, supervisor, housekeeping)
        stack.callback(upkeep.close)
        server = _grpc_server(home, settings, admission)
        bordergate_pb2_grpc.add_LaneServicer_to_server(
            LaneService(supervisor, judge, profile, Sessions(lane, log, settings)), server
        )
        console_pb2_grpc.add_ConsoleServicer_to_server(
            ConsoleService(log, settings, profile, lane, cases, upkeep), server
        )
        health_pb2_grpc.add_HealthServicer_to_server(ready.status, server)
        reflection.enable_server_reflection(
            [SERVICE, CONSOLE_SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME], server
        )
        server.start()
        grace_s = (settings.queue_length + 1) * (settings.deadline_ms / 1000 + 1)
        stack.callback(_stop, server, admission, grace_s)
        attempts = Attempts(lane, supervisor, judge, profile)
        stack.callback(Conductor(lane, attempts, wiring, cases, log, profile).close)
        stack.callback(ready.status.enter_graceful_shutdown)
        for_the_pages = stack.enter_context(pages)
        while not supervisor.first_warm_up.done():
            if stop.wait(0.05):
                return
        equipment = supervisor.first_warm_up.result()
        _log.info("ready on %s: profile %s, %s", home.socket, profile.name, equipment.backend)
        _log.info("models: %s", ", ".join(equipment.models))
        for each in (*upkeep.to_do(), *for_the_pages):
            _log.warning("to set up: %s", each)
        # Python handles a signal on this thread alone, which one sent to another does not wake.
        while not stop.wait(0.1):
            pass
