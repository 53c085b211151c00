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
    """Send four synthetic travellers through a real daemon. The unit's own log is left alone."""
    from appliance.audit.log import AuditLog
    from appliance.unit.home import Home
    from bordergate import answers
    from bordergate.scratch import running_daemon, scratch_home, unwind_on_termination
    from export.synth.travellers import travellers

    unwind_on_termination()
    tell, home = partial(say, stderr=as_json), Home()
    tell(
        "These inputs are synthetic: a Utopia SPECIMEN, and frames made from public-domain photos."
    )
    queue = travellers(date.today())
    missing = {pack: cause for pack, cause in install_packs(home, models).items() if cause}
    for pack, cause in missing.items():
        tell(f"The {pack} pack could not be had ({cause}).", "yellow")
    if missing:
        tell("Going on without.", "yellow")

    backend = backend or home.settings().backend
    options = ["--profile", "demo", *(["--backend", backend] if backend else [])]
    with scratch_home(home) as scratch:
        with running_daemon(scratch, *options) as (client, _):
            for traveller in queue:
                answer = client.verify([traveller.document], traveller.frames)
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
        tell(_WITHOUT["face" if "face" in missing else "liveness"], "yellow")
        tell("Install a bundle that has them." if home.has_bundle else _WAYS_ON)
    raise typer.Exit(GOOD if verdict.valid and verdict.records == len(queue) else NOT_GOOD)
