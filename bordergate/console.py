"""`bordergate console`."""

from contextlib import ExitStack, closing

from appliance.errors import BordergateError
from bordergate.options import Port
from bordergate.output import say
from bordergate.serve import as_a_service


def console(port: Port = None) -> None:
    """Serve the staff's pages for several lanes, each reached over mutual TLS."""
    stop = as_a_service()

    from appliance.api.channel import site_channel
    from appliance.api.console_client import ConsoleClient
    from appliance.api.credentials import Credentials
    from appliance.api.revocations import Revocations
    from appliance.audit.log import AuditLog
    from appliance.unit.home import Home
    from appliance.unit.housekeeping import Housekeeping
    from appliance.unit.lanes import read_lanes
    from bordergate.hosting import CONSOLE_PORT, NO_ACCOUNTS, listener_for, serving_pages
    from kiosk_ui.accounts import Accounts

    home = Home()
    settings, keys = home.settings(), Credentials(home.keys)
    network, credentials = settings.network, keys.of_the_console()
    if not (addresses := read_lanes(home)):
        raise BordergateError("There are no lanes. Add each with `bordergate certs lane`.")
    with ExitStack() as stack:
        log = stack.enter_context(AuditLog(home.audit_db))
        stack.enter_context(Housekeeping(home, log, settings.audit).running())
        generations, lanes = Revocations(keys.folder).read().lanes, {}
        for name, address in addresses.items():
            channel = site_channel(name, address, credentials, generations.get(name, 0))
            lanes[name] = stack.enter_context(closing(ConsoleClient(channel)))
            stack.callback(lanes[name].greet().cancel)
        listener = listener_for(network, port, CONSOLE_PORT)
        url = stack.enter_context(serving_pages(home, network, listener, lanes))
        say(f"The console for {', '.join(lanes)} is at {url}/login", stderr=True)
        if not Accounts(home.keys).all():
            say(NO_ACCOUNTS, "yellow", stderr=True)
        while not stop.wait(0.1):
            pass
