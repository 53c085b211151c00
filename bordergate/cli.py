"""The `bordergate` command, and how its errors reach the user."""

import os
import sys
from typing import Annotated

import typer

from appliance import VERSION
from appliance.errors import BordergateError
from bordergate import (
    anonymise,
    audit,
    audit_proof,
    audit_show,
    audit_upkeep,
    barcode,
    bench,
    bundle,
    calibrate,
    certs,
    chip,
    console,
    demo,
    dewarp,
    discover,
    doctor,
    engines,
    eval_pad,
    eval_pairs,
    examine,
    face,
    lists,
    models,
    mrz,
    rules,
    serve,
    support,
    template,
    text_models,
    train,
    trust,
    users,
    verify,
)
from bordergate.output import BAD_INPUT, complain

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command(cls=verify.SeveralFiles)(verify.verify)
app.command()(serve.serve)
app.command()(console.console)
app.command()(demo.demo)
app.command()(examine.examine)
app.command()(mrz.mrz)
app.command()(dewarp.dewarp)
app.command()(chip.chip)
app.command()(barcode.barcode)
app.command()(anonymise.anonymise)
app.command()(doctor.doctor)
app.command()(doctor.health)
app.command()(support.support_bundle)
app.add_typer(face.app, name="face")
app.add_typer(template.app, name="template")
rules.app.command()(discover.discover)
rules.app.command()(discover.accept)
app.add_typer(rules.app, name="rules")
app.add_typer(lists.app, name="lists")
models.app.add_typer(text_models.export_app, name="export")
app.add_typer(models.app, name="models")
app.add_typer(engines.app, name="engines")
app.add_typer(trust.app, name="trust")
app.add_typer(bundle.app, name="bundle")
app.add_typer(users.app, name="users")
app.add_typer(certs.app, name="certs")
app.add_typer(bench.app, name="bench")
audit.app.command()(audit_show.show)
audit.app.command()(audit_proof.verify)
audit.app.command()(audit_proof.checkpoint)
audit.app.command()(audit_proof.key)
audit.app.command()(audit_upkeep.pictures)
audit.app.command()(audit_upkeep.prune)
audit.app.command()(audit_upkeep.accept_clock)
app.add_typer(audit.app, name="audit")
evaluate = typer.Typer(no_args_is_help=True, help="Measure error rates on labelled data.")
evaluate.command()(eval_pairs.pairs)
evaluate.command()(eval_pad.pad)
app.add_typer(evaluate, name="eval")
app.add_typer(calibrate.app, name="calibrate")
train.app.command("face-adapter")(calibrate.face_adapter)
train.app.command()(text_models.field)
app.add_typer(train.app, name="train")


def _version(is_asked: bool) -> None:
    if is_asked:
        print(VERSION)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Print the version.")
    ] = False,
) -> None:
    """Check a travel document and a live face: admit, retry, or refer to an officer."""


def main() -> None:
    # Our matrices are tiny, and BLAS's idle threads would spin on the cores that infer.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="bordergate")
    # Python's own status for a crash is 1, which here means a considered "refer" or "invalid".
    except Exception as error:
        from engines.errors import EngineError
        from kiosk_ui.errors import SetupError

        if isinstance(error, BordergateError | EngineError | SetupError | OSError):
            complain(str(error))
        else:
            sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(BAD_INPUT)
