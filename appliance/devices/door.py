"""The door. Its controller keeps people safe; a unit only says that one may pass."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Protocol

from appliance.unit.settings import Endpoint

_SIMULATED_PASSAGE_S = 4


class DoorError(Exception):
    """The controller did not confirm. The door may have opened all the same."""


@dataclass(frozen=True)
class Release:
    release_id: str
    audit_id: int  # of the admit
    until_s: float  # by `time.monotonic`


class Door(Protocol):
    name: str

    def release(self, release: Release) -> None:
        """Once, and never again for the same release, whatever comes of it."""

    def has_passed(self, release: Release) -> bool: ...


class SimulatedDoor:
    """A traveller walks through a few seconds after each release."""

    name = "simulated"

    def __init__(self) -> None:
        self._released_s = 0.0

    def release(self, release: Release) -> None:
        self._released_s = time.monotonic()

    def has_passed(self, release: Release) -> bool:
        return time.monotonic() > self._released_s + _SIMULATED_PASSAGE_S


class HttpDoor:
    name = "http"

    def __init__(self, endpoint: Endpoint, lane: str) -> None:
        # Imported here because httpx is slow to load.
        from appliance.devices import endpoint as http

        self._url, self._lane = str(endpoint.url), lane
        self._client, self._start = http.client_for(endpoint), http.in_the_background
        self._timeout_s = endpoint.timeout_ms / 1000

    def release(self, release: Release) -> None:
        left_s = release.until_s - time.monotonic()
        body = {
            "release_id": release.release_id,
            "lane": self._lane,
            "audit_id": release.audit_id,
            "valid_ms": int(left_s * 1000),
            "expires_at": (datetime.now(UTC) + timedelta(seconds=left_s)).isoformat(),
        }
        sent = self._start(lambda: self._client.post(self._url, json=body))
        try:
            reply = sent.result(min(self._timeout_s, left_s))
        except Exception as error:
            raise DoorError(type(error).__name__) from error
        if not reply.is_success:
            raise DoorError(f"HTTP {reply.status_code}")

    def has_passed(self, release: Release) -> bool:
        """A controller that cannot tell leaves the lane to wait for the release to expire."""
        asked = {"release_id": release.release_id}
        sent = self._start(lambda: self._client.get(self._url, params=asked).json()["passed"])
        try:
            return sent.result(self._timeout_s) is True
        except Exception:
            return False
