"""What the pages have to work with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, HTTPException, Response
from starlette.requests import HTTPConnection

from appliance.api.client import Client
from appliance.api.console_client import ConsoleClient
from kiosk_ui.logins import Logins
from kiosk_ui.pairing import Pairing

# A WebSocket's close code. A browser is told of one only if the socket was first accepted.
UNKNOWN_HERE = 4401


@dataclass(frozen=True)
class Sample:
    """A synthetic traveller, for somebody with no camera to play."""

    story: str
    page: bytes
    frames: Sequence[bytes]
    chip: Mapping[str, bytes]


@dataclass(frozen=True)
class Kiosk:
    lane: Client
    pairing: Pairing
    language: str = "en"
    samples: Mapping[str, Sample] = field(default_factory=dict)


@dataclass(frozen=True)
class Site:
    logins: Logins
    lanes: Mapping[str, ConsoleClient]
    port: int
    has_tls: bool
    kiosk: Kiosk | None = None  # a console has none

    def lane(self, name: str) -> tuple[str, ConsoleClient]:
        name = name or next(iter(self.lanes))
        if name not in self.lanes:
            raise HTTPException(404, "There is no such lane.")
        return name, self.lanes[name]

    def _cookie_name(self, kind: str) -> str:
        """A browser gives one host's cookies to all its ports."""
        return f"{'__Host-' * self.has_tls}bordergate-{self.port}-{kind}"

    def cookie(self, connection: HTTPConnection, kind: str) -> str:
        return connection.cookies.get(self._cookie_name(kind), "")

    def set_cookie(self, response: Response, kind: str, value: str, days: int = 0) -> None:
        name, max_age = self._cookie_name(kind), days * 86_400 or None
        response.set_cookie(
            name, value, max_age, secure=self.has_tls, httponly=True, samesite="strict"
        )


async def _site(connection: HTTPConnection) -> Site:
    site: Site = connection.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]


def address_of(connection: HTTPConnection) -> str:
    return connection.client.host if connection.client else ""
