"""A throwaway lane: the unit's models, with a daemon and an audit log that are soon deleted."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.api.client import Client
from appliance.errors import BordergateError
from appliance.unit.home import Home

COMMAND = (sys.executable, "-P", "-m", "bordergate")
DAEMON_LOG = "daemon.log"


def unwind_on_termination() -> None:
    """As Ctrl-C does, so that no daemon or folder outlives the command."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a hang-up is to be ignored.
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda caught, _: sys.exit(128 + caught))


@contextmanager
def scratch_home(home: Home) -> Iterator[Home]:
    with TemporaryDirectory(prefix="bordergate-") as folder:
        scratch = Home(Path(folder))
        for ours, theirs in (
            (scratch.models, home.models),
            (scratch.engine_cache, home.engine_cache),
        ):
            theirs.mkdir(exist_ok=True)
            ours.symlink_to(theirs)
        yield scratch


@contextmanager
def running_daemon(home: Home, *options: str) -> Iterator[tuple[Client, subprocess.Popen[bytes]]]:
    """The real `serve`, from ready until it has stopped. It has pages only if given a port."""
    command = [*COMMAND, "serve", *options, *["--no-pages"] * ("--port" not in options)]
    environment = os.environ | {"BORDERGATE_HOME": str(home.path)}
    with (
        (home.path / DAEMON_LOG).open("ab") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as daemon,
        Client(home.socket) as client,
    ):
        try:
            while not client.is_ready():
                if daemon.poll() is not None:
                    raise BordergateError((home.path / DAEMON_LOG).read_text().strip())
                time.sleep(0.05)
            yield client, daemon
        finally:
            daemon.terminate()
