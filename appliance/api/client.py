"""A typed client for a lane's daemon. It loads no model, database or server code."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self
from uuid import uuid4

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from appliance.answer import Answer
from appliance.api.caller import Caller, Role
from appliance.api.channel import LaneError as LaneError
from appliance.api.channel import calling, local_channel
from appliance.api.messages import (
    SERVICE,
    from_message,
    report_from,
    verdict_name,
)
from appliance.api.session_call import SessionCall
from appliance.api.v1.bordergate_pb2 import ExamineRequest, SessionRequest, VerifyRequest
from appliance.api.v1.bordergate_pb2_grpc import LaneStub
from appliance.report import Report
from rules.checks import Result

_POLL_S = 0.05


class Client:
    def __init__(self, socket: Path | str | None = None) -> None:
        """By default, the socket in `$BORDERGATE_HOME`."""
        self._channel = local_channel(socket)
        self._lane = LaneStub(self._channel)
        self._health = health_pb2_grpc.HealthStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def is_ready(self) -> bool:
        try:
            reply = self._health.Check(health_pb2.HealthCheckRequest(service=SERVICE), timeout=1)
        except grpc.RpcError:
            return False
        return bool(reply.status == health_pb2.HealthCheckResponse.SERVING)

    def wait_until_ready(self, timeout_s: float = 60) -> None:
        give_up = time.monotonic() + timeout_s
        while not self.is_ready():
            if time.monotonic() > give_up:
                cause = f"not ready after {timeout_s:g} s. Is `bordergate serve` running?"
                raise LaneError(grpc.StatusCode.UNAVAILABLE, cause)
            time.sleep(_POLL_S)

    def session(self, session_id: str | None = None) -> SessionCall:
        """One traveller, from the document to the door. Give an earlier call's id to resume it."""
        return SessionCall(self._lane, SessionRequest(session_id=session_id or str(uuid4())))

    def follow(self, screen: str = "") -> SessionCall:
        """One traveller after another. A traveller's `screen` is told no score and no reason."""
        caller = Caller(screen, frozenset({Role.TRAVELLER})) if screen else None
        return SessionCall(self._lane, SessionRequest(), caller)

    def verify(
        self,
        documents: Sequence[bytes],
        frames: Sequence[bytes],
        timeout_s: float | None = 30,
        *,
        infrared: bytes | None = None,
        ultraviolet: bytes | None = None,
        depth: bytes | None = None,
        chip: Mapping[str, bytes] | None = None,
        clone_check: Result | None = None,
        boarding_pass: bytes | str | None = None,
    ) -> Answer:
        """Each picture is the content of an image file. `chip` has each file by its name."""
        request = VerifyRequest(
            documents=documents,
            frames=frames,
            infrared=infrared,
            ultraviolet=ultraviolet,
            depth=depth,
            chip=chip,
            clone_check=verdict_name(clone_check),
            boarding_pass=boarding_pass.encode()
            if isinstance(boarding_pass, str)
            else boarding_pass,
        )
        with calling():
            return from_message(self._lane.Verify(request, timeout=timeout_s))

    def examine(
        self,
        documents: Sequence[bytes],
        timeout_s: float | None = 90,
        *,
        template: str | None = None,
        infrared: bytes | None = None,
        ultraviolet: bytes | None = None,
        chip: Mapping[str, bytes] | None = None,
        clone_check: Result | None = None,
    ) -> Report:
        """Every document check, and what the pages say."""
        request = ExamineRequest(
            documents=documents,
            template=template,
            infrared=infrared,
            ultraviolet=ultraviolet,
            chip=chip,
            clone_check=verdict_name(clone_check),
        )
        with calling():
            return report_from(self._lane.Examine(request, timeout=timeout_s))
