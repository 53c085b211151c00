"""A typed client for a lane's daemon. It loads no model, database or server code."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from appliance.answer import Answer
from appliance.api.messages import (
    LARGEST_REQUEST_BYTES,
    SERVICE,
    address,
    from_message,
    report_from,
)
from appliance.api.v1.bordergate_pb2 import ExamineRequest, VerifyRequest
from appliance.api.v1.bordergate_pb2_grpc import LaneStub
from appliance.report import Report
from appliance.unit.location import SOCKET_NAME, home_path
from rules.checks import Result

_POLL_S = 0.05
# The daemon is on this machine, so there is nothing to spare by backing off.
_OPTIONS = [(f"grpc.{name}_reconnect_backoff_ms", 100) for name in ("initial", "max")]
# A report of twelve full pages is past the usual 4 MB.
_OPTIONS.append(("grpc.max_receive_message_length", LARGEST_REQUEST_BYTES))


class LaneError(Exception):
    """The daemon gave no answer, so nobody is admitted."""

    def __init__(self, code: grpc.StatusCode, cause: str | None) -> None:
        super().__init__(f"{code.name}: {cause}")
        self.code = code


def _verdict(result: Result | None) -> str | None:
    return None if result is None else f"RESULT_{Result(result).name}"


@contextmanager
def _calling() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise LaneError(error.code(), error.details()) from error


class Client:
    def __init__(self, socket: Path | str | None = None) -> None:
        """By default, the socket in `$BORDERGATE_HOME`."""
        path = Path(socket or home_path() / SOCKET_NAME).absolute()
        self._channel = grpc.insecure_channel(address(path), _OPTIONS)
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
            clone_check=_verdict(clone_check),
            boarding_pass=boarding_pass.encode()
            if isinstance(boarding_pass, str)
            else boarding_pass,
        )
        with _calling():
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
            clone_check=_verdict(clone_check),
        )
        with _calling():
            return report_from(self._lane.Examine(request, timeout=timeout_s))
