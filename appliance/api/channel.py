"""How a client reaches a lane, and what it raises when it cannot."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import grpc

from appliance.api.credentials import lane_host
from appliance.api.messages import LARGEST_REQUEST_BYTES, address
from appliance.unit.location import SOCKET_NAME, home_path

# A report of twelve full pages is past the usual 4 MB.
_OPTIONS = [("grpc.max_receive_message_length", LARGEST_REQUEST_BYTES)]


class LaneError(Exception):
    """The daemon gave no answer, so nobody is admitted."""

    def __init__(self, code: grpc.StatusCode, cause: str | None) -> None:
        super().__init__(f"{code.name}: {cause}")
        self.code, self.cause = code, cause or code.name


@contextmanager
def calling() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise LaneError(error.code(), error.details()) from error


def _reconnecting(every_ms: int) -> list[tuple[str, int]]:
    return [(f"grpc.{name}_reconnect_backoff_ms", every_ms) for name in ("initial", "max")]


def local_channel(socket: Path | str | None = None) -> grpc.Channel:
    """The daemon is on this machine, so there is nothing to spare by backing off."""
    path = Path(socket or home_path() / SOCKET_NAME).absolute()
    return grpc.insecure_channel(address(path), _OPTIONS + _reconnecting(100))


def site_channel(
    name: str, target: str, credentials: grpc.ChannelCredentials, generation: int = 0
) -> grpc.Channel:
    """Pings find out a lane that lost its power, and so never closed the connection."""
    options: list[tuple[str, int | str]] = [("grpc.default_authority", lane_host(name, generation))]
    options += [("grpc.enable_http_proxy", 0), ("grpc.dns_enable_srv_queries", 0)]
    options += [("grpc.keepalive_time_ms", 10_000), ("grpc.keepalive_timeout_ms", 5000)]
    return grpc.secure_channel(target, credentials, [*_OPTIONS, *_reconnecting(1000), *options])
