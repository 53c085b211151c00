"""Tells the lane and the health service whether travellers can be admitted, and if not, why."""

import logging
from contextlib import suppress
from threading import Lock

from grpc_health.v1 import health, health_pb2

from appliance.api.messages import SERVICE
from appliance.audit.log import AuditError
from appliance.lane.recorder import Recorder
from appliance.lane.stages import Equipment
from appliance.lane.supervisor import Supervisor
from appliance.session.lane import Lane
from appliance.session.machine import FREE
from appliance.unit.home import Home
from engines.errors import EngineError
from engines.pack import installed_models

_log = logging.getLogger(__name__)


class Readiness:
    def __init__(self, home: Home, lane: Lane, recorder: Recorder) -> None:
        self._home, self._lane, self._recorder = home, lane, recorder
        self.status, self._lock, self._recording = health.HealthServicer(), Lock(), Lock()
        self._is_serving: bool | None = None
        self._files: str | None = None
        self._recorded: Equipment | None = None
        self._publish()

    def _publish(self) -> None:
        reply = health_pb2.HealthCheckResponse
        with self._lock:
            if (is_serving := self._lane.is_warm and not self._lane.faults) != self._is_serving:
                self._is_serving = is_serving
                for service in ("", SERVICE):
                    self.status.set(service, reply.SERVING if is_serving else reply.NOT_SERVING)

    def announce(self, is_warm: bool) -> None:
        self._lane.is_warm = is_warm
        self._publish()

    def on_start(self, equipment: Equipment) -> None:
        """A log that cannot take this takes no decision either, and the watch tries again."""
        with suppress(AuditError), self._recording:
            if equipment != self._recorded:
                self._recorder.started(equipment)
                self._recorded = equipment

    def watch(self, supervisor: Supervisor, faults: dict[str, str], files: str | None) -> None:
        lane = self._lane
        lane.faults = faults | ({"models": supervisor.fault} if supervisor.fault else {})
        self._publish()
        if lane.is_warm and not faults:
            self.on_start(supervisor.equipment)
        if files != self._files and lane.is_warm and lane.state.phase in FREE:
            self._files = files
            with suppress(EngineError):
                if installed_models(self._home.models).keys() - supervisor.equipment.models.keys():
                    _log.info("loading models that were missing")
                    supervisor.renew()
