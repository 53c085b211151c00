"""`bordergate demo`."""

from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from bordergate.audit import show_verdict
from bordergate.models import install_packs
from bordergate.options import Backend, Json
from bordergate.output import GOOD, NOT_GOOD, emit, say

_WITHOUT = {
    "face": "Even the holder was referred: with no face weights, nobody is admitted.",
    "text": "With no text pack, `checkin` admits nobody and `examine` reads no print.",
    "liveness": "Liveness rested on a second opinion alone, which no other profile admits on.",
}
_WAYS_ON = """Two ways on:
  make demo MODELS=DIR   takes the makers' files (see docs/models.md) from a folder
  make smoke             runs this on the test suite's copy of the models"""


def demo(
    models: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Take face models that are missing from this folder."),
    ] = None,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Send five synthetic travellers through a real daemon, with a log and trust of its own."""
    from appliance.audit.log import AuditLog
    from appliance.chip.trust.keeping import import_source
    from appliance.chip.trust.sources import source_of
    from appliance.unit.home import Home
    from bordergate import answers
    from bordergate.scratch import running_daemon, scratch_home, unwind_on_termination
    from export.synth.pki import Utopia
    from export.synth.queue import demo_queue
    from rules.checks import Result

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
            verdict = log.verify()
    tell()
    show_verdict(verdict, stderr=as_json)
    if missing:
        tell(_WITHOUT[min(missing)], "yellow")
        tell("Install a bundle that has them." if home.has_bundle else _WAYS_ON)
    # The import has a record too.
    raise typer.Exit(GOOD if verdict.valid and verdict.records == len(queue) + 1 else NOT_GOOD)
