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
        self._http, self._client = http, http.client_for(endpoint)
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
        http, until_s = self._http, min(time.monotonic() + self._timeout_s, release.until_s)
        sent = http.in_the_background(lambda: http.post_by(self._client, self._url, body, until_s))
        try:
            sent.result(until_s - time.monotonic()).raise_for_status()
        except Exception as error:
            raise DoorError(http.cause_of(error)) from error

    def has_passed(self, release: Release) -> bool:
        """A controller that cannot tell leaves the lane to wait for the release to expire."""
        url = self._client.base_url.join(self._url).copy_set_param("release_id", release.release_id)
        sent = self._http.in_the_background(lambda: self._client.get(url).json()["passed"])
        try:
            return sent.result(self._timeout_s) is True
        except Exception:
            return False
