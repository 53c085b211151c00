"""Puts the pages on a port, for `serve`, `console` and `demo --ui`."""

import errno
import logging
import socket
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from appliance.api.channel import local_channel
from appliance.api.client import Client
from appliance.api.console_client import ConsoleClient
from appliance.errors import BordergateError
from appliance.unit.home import Home
from appliance.unit.location import is_loopback
from appliance.unit.settings import Network, Settings
from bordergate.recording import record

if TYPE_CHECKING:
    from kiosk_ui.site import Kiosk, Sample

_log = logging.getLogger(__name__)
LANE_PORT, CONSOLE_PORT = 8080, 8090
NO_ACCOUNTS = "There is no account: run `bordergate users add NAME --role officer`."


def listener_for(network: Network, port: int | None, usual_port: int) -> socket.socket:
    """If nobody chose the port and the usual one is taken, any free one will do."""
    if not (network.certificate or is_loopback(network.host)):
        raise BordergateError(
            f"network.host: the pages are served on {network.host} only with TLS. "
            "Set network.certificate, or remove the line."
        )
    chosen = network.port if port is None else port
    family = socket.AF_INET6 if ":" in network.host else socket.AF_INET
    try:
        address = network.host, usual_port if chosen is None else chosen
        return socket.create_server(address, family=family)
    except OSError as error:
        if chosen is not None:
            advice = "Choose another with --port, or mend network.host"
            raise BordergateError(f"port {chosen}: {error.strerror}. {advice}.") from error
        if error.errno != errno.EADDRINUSE:
            raise
        return socket.create_server((network.host, 0), family=family)


def _record(home: Home, kind: str, event: dict[str, str]) -> None:
    """Staff must be able to log in and see that the log has failed. They can then rule nothing."""
    try:
        record(home, kind, event, may_create=False)
    except (BordergateError, OSError) as error:
        _log.error("a %s was not recorded: %s", kind, error)


@contextmanager
def serving_pages(
    home: Home,
    network: Network,
    listener: socket.socket,
    lanes: Mapping[str, ConsoleClient],
    kiosk: "Kiosk | None" = None,
) -> Iterator[str]:
    """Gives their address."""
    from kiosk_ui.accounts import Accounts
    from kiosk_ui.hosting import hosted
    from kiosk_ui.logins import Logins
    from kiosk_ui.site import Site

    port, has_tls = listener.getsockname()[1], bool(network.certificate)
    site = Site(Logins(Accounts(home.keys), partial(_record, home)), lanes, port, has_tls, kiosk)
    host = socket.gethostname() if network.host in ("0.0.0.0", "::") else network.host
    files = (name and str(home.path / name) for name in (network.certificate, network.key))
    with listener, hosted(site, listener, *files):
        yield f"http{'s' * has_tls}://{f'[{host}]' if ':' in host else host}:{port}"


@contextmanager
def lane_pages(
    home: Home, settings: Settings, listener: socket.socket, samples: Mapping[str, "Sample"] = {}
) -> Iterator[str]:
    from kiosk_ui.pairing import Pairing
    from kiosk_ui.site import Kiosk

    with ExitStack() as stack:
        client = stack.enter_context(Client(home.socket))
        console = stack.enter_context(closing(ConsoleClient(local_channel(home.socket))))
        kiosk = Kiosk(client, Pairing(home.keys), settings.lane.language, samples)
        lanes = {settings.network.name: console}
        yield stack.enter_context(serving_pages(home, settings.network, listener, lanes, kiosk))


@contextmanager
def beside_the_daemon(home: Home, settings: Settings, port: int | None) -> Iterator[list[str]]:
    """Gives what is still to set up. A service that is denied the network runs with no pages."""
    from kiosk_ui.accounts import Accounts
    from kiosk_ui.pairing import CODE_MINUTES, Pairing

    try:
        listener = listener_for(settings.network, port, LANE_PORT)
    except OSError as error:
        yield [f"There are no pages, since no port can be opened ({error.strerror})."]
        return
    with lane_pages(home, settings, listener) as url:
        _log.info("pages: %s/ for the traveller, and %s/login for staff", url, url)
        to_do, pairing = [], Pairing(home.keys)
        if not (Accounts(home.keys).all() or settings.network.listen):
            to_do.append(NO_ACCOUNTS)
        if not pairing.has_screen:
            link = f"{url}/pair?code={pairing.new_code()}"
            to_do.append(f"On the traveller's screen, within {CODE_MINUTES} minutes, open {link}")
        yield to_do
