"""`bordergate demo`."""

import os
import secrets
import time
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from bordergate.audit_proof import show_verdict
from bordergate.models import install_packs
from bordergate.options import Backend, Json, Port
from bordergate.output import GOOD, NOT_GOOD, emit, say

if TYPE_CHECKING:
    from appliance.unit.home import Home
    from export.synth.travellers import Traveller

_WITHOUT = {
    "face": "Even the holder was referred: with no face weights, nobody is admitted.",
    "text": "With no text pack, `checkin` admits nobody and `examine` reads no print.",
    "liveness": "Liveness rested on a second opinion alone, which no other profile admits on.",
}
_WAYS_ON = """Two ways on:
  make demo MODELS=DIR   takes the makers' files (see docs/models.md) from a folder
  make smoke             runs this on the test suite's copy of the models"""


def _show(
    scratch: "Home", queue: "list[tuple[Traveller, dict[str, bytes]]]", port: int | None
) -> NoReturn:
    """Until Ctrl-C. Its one account has a fresh password, and goes with the folder."""
    import webbrowser

    from appliance.api.caller import STAFF
    from bordergate.hosting import LANE_PORT, lane_pages, listener_for
    from kiosk_ui.accounts import Accounts
    from kiosk_ui.pairing import Pairing
    from kiosk_ui.site import Sample

    samples = {t.name: Sample(t.story, t.document, t.frames, chip) for t, chip in queue}
    password, settings = secrets.token_hex(8), scratch.settings()
    name = Accounts(scratch.keys).add("demo", STAFF, password)
    listener = listener_for(settings.network, port, LANE_PORT)
    with lane_pages(scratch, settings, listener, samples) as url, suppress(KeyboardInterrupt):
        link = f"{url}/pair?code={Pairing(scratch.keys).new_code()}"
        say(f"\nTraveller: {link}", "bold")
        say(f"Staff:     {url}/login  (name {name}, password {password})", "bold")
        say("Press Ctrl-C to stop.")
        # With no desktop, Python would start a text browser in this terminal.
        if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
            Thread(target=webbrowser.open, args=[link], daemon=True).start()
        while True:
            time.sleep(0.2)
    raise typer.Exit(GOOD)


def demo(
    models: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Take face models that are missing from this folder."),
    ] = None,
    backend: Backend = None,
    ui: Annotated[bool, typer.Option("--ui", help="Play them in the lane's pages.")] = False,
    port: Port = None,
    as_json: Json = False,
) -> None:
    """Send five synthetic travellers through a real daemon, with a log and trust of its own."""
    from appliance.audit.log import AuditLog
    from appliance.audit.search import Query, matching
    from appliance.audit.verification import verify
    from appliance.chip.trust.keeping import import_source
    from appliance.chip.trust.sources import source_of
    from appliance.unit.home import Home
    from bordergate import answers
    from bordergate.scratch import running_daemon, scratch_home, unwind_on_termination
    from export.synth.pki import Utopia
    from export.synth.queue import demo_queue
    from rules.checks import Result

    if (ui and as_json) or (port is not None and not ui):
        raise typer.BadParameter("--port belongs to --ui, and --json does not")
    unwind_on_termination()
    tell, home = partial(say, stderr=as_json), Home()
    tell(
        "These inputs are synthetic: a Utopia SPECIMEN whose chip is signed by a test PKI, a "
        "reader's verdict that it is no copy, and frames made from public-domain photos."
    )
    today = date.today()
    utopia = Utopia(today)
    queue = demo_queue(today, utopia.document_signer)
    missing = {pack: cause for pack, cause in install_packs(home, models).items() if cause}
    for pack, cause in missing.items():
        tell(f"The {pack} pack could not be had ({cause}).", "yellow")
    if missing:
        tell("Going on without.", "yellow")

    backend = backend or home.settings().backend
    options = ["--profile", "demo", *(["--backend", backend] if backend else [])]
    with scratch_home(home) as scratch:
        with running_daemon(scratch, *options) as (client, _):
            import_source(scratch, source_of(utopia.trusted()), today)
            if ui:
                _show(scratch, queue, port)
            for traveller, chip in queue:
                answer = client.verify(
                    [traveller.document], traveller.frames, chip=chip, clone_check=Result.PASSED
                )
                if as_json:
                    emit({"traveller": traveller.name, "synthetic": True, **answers.as_row(answer)})
                else:
                    say(f"\n{traveller.name}: {traveller.story}", "bold")
                    answers.show(answer)
        with AuditLog(scratch.audit_db) as log:
            verdict = verify(log)
            recorded = len(list(matching(log, Query(kind="verification"))))
    tell()
    show_verdict(verdict, stderr=as_json)
    if missing:
        tell(_WITHOUT[min(missing)], "yellow")
        tell("Install a bundle that has them." if home.has_bundle else _WAYS_ON)
    raise typer.Exit(GOOD if verdict.valid and recorded == len(queue) else NOT_GOOD)
