"""`bordergate serve`."""

import logging
import os
import signal
import subprocess
import sys
from contextlib import nullcontext
from threading import Event, Thread
from typing import Annotated

import typer

from appliance.unit.logs import keep_private
from bordergate.options import Backend, Port, ProfileName
from bordergate.output import BAD_INPUT


def _build_for_the_gpu(backend: str | None, stop: Event) -> None:
    """Before the daemon listens, and in a process of its own, which takes the builder with it."""
    from bordergate.scratch import COMMAND
    from engines import backends

    if not {name for name in backends.ON_GPU if backend in (None, name)} & set(backends.present()):
        return
    command = [
        *COMMAND,
        "engines",
        "build",
        "--if-stale",
        *(["--backend", backend] if backend else []),
    ]
    with subprocess.Popen(command, stdout=sys.stderr) as builder:
        while builder.poll() is None and not stop.wait(0.1):
            pass
        builder.terminate()
    if builder.returncode and not stop.is_set():
        raise typer.Exit(BAD_INPUT)


def as_a_service() -> Event:
    """Sets up signals and the log. The event says when to stop."""
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # From another thread, since the interrupted one may be holding the event's lock.
        signal.signal(number, lambda *_: Thread(target=stop.set).start())
    # The socket is private from the moment that it exists.
    os.umask(0o077)
    keep_private()
    for package in ("appliance", "bordergate"):
        logging.getLogger(package).setLevel(logging.INFO)
    return stop


def serve(
    profile: ProfileName = None,
    backend: Backend = None,
    port: Port = None,
    no_pages: Annotated[bool, typer.Option("--no-pages", help="The daemon alone.")] = False,
) -> None:
    """Run one lane: its daemon on a Unix socket in the state folder, and its pages."""
    stop = as_a_service()

    from appliance.api import server
    from appliance.unit.home import Home
    from bordergate.hosting import beside_the_daemon

    home = Home()
    settings = home.settings(profile=profile, backend=backend)
    _build_for_the_gpu(settings.backend and settings.backend.lower(), stop)
    pages = beside_the_daemon(home, settings, port)
    if not stop.is_set():
        server.serve(home, settings, stop, nullcontext([]) if no_pages else pages)
