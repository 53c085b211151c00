"""`bordergate serve`."""

import logging
import os
import signal
from threading import Event, Thread

from bordergate.options import Backend, ProfileName


def serve(profile: ProfileName = None, backend: Backend = None) -> None:
    """Run one lane's daemon, with gRPC on a Unix socket in the state folder."""
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # From another thread, since the interrupted one may be holding the event's lock.
        signal.signal(number, lambda *_: Thread(target=stop.set).start())
    # The socket is private from the moment that it exists.
    os.umask(0o077)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("appliance").setLevel(logging.INFO)

    from appliance.api import server
    from appliance.unit.home import Home

    home = Home()
    server.serve(home, home.settings(profile=profile, backend=backend), stop)
