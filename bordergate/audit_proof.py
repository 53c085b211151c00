"""`bordergate audit verify`, `checkpoint` and `key`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.errors import BordergateError
from bordergate.audit import existing_log
from bordergate.options import Json
from bordergate.output import GOOD, NOT_GOOD, Row, emit, say

if TYPE_CHECKING:
    from appliance.audit.key import PublicKey
    from appliance.audit.verification import Verdict


def show_verdict(verdict: "Verdict", *, stderr: bool = False) -> None:
    if verdict.valid:
        pruned = f" Those up to {verdict.pruned_through} were pruned." * bool(
            verdict.pruned_through
        )
        say(
            f"The audit chain is intact: {verdict.records} records.{pruned}", "green", stderr=stderr
        )
        return
    say(f"The audit chain is broken. {verdict.error}", "bold red", stderr=stderr)
    for error in verdict.later_errors:
        say(error, "red", stderr=stderr)


def _public_key(path: Path | None) -> "PublicKey":
    from appliance.audit.key import PublicKey

    if path:
        return PublicKey.read(path)
    with existing_log() as log:
        return log.key.public


def verify(
    export: Annotated[
        Path | None, typer.Argument(metavar="[EXPORT]", help="In place of this unit's log.")
    ] = None,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For an export: from `audit key`.")
    ] = None,
    checkpoint: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="One that was carried off the unit.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Name each record that was changed, inserted, moved or deleted."""
    from appliance.audit import verification
    from appliance.audit.exports import is_later, verify_export
    from appliance.audit.head import Checkpoint

    if bool(export) != bool(key):
        raise typer.BadParameter(
            "give an export with --key FILE, or neither; and --checkpoint before each of those"
        )
    public = _public_key(key)
    carried = [Checkpoint.read(path, public) for path in checkpoint or ()]
    signed: Row = {}
    if export:
        verdict, signed = verify_export(export, public, carried)
    else:
        with existing_log() as log:
            verdict = verification.verify(log, carried)
    if as_json:
        about = {"exported_at": signed.get("at"), "query": signed.get("query")} if export else {}
        emit(asdict(verdict) | {"unit": public.fingerprint} | about)
    else:
        show_verdict(verdict)
        if signed and verdict.valid:
            chosen = ", ".join(f"{name} {value}" for name, value in signed["query"].items())
            what = f"only the records with {chosen}" if chosen else "its whole log"
            say(f"Unit {public.fingerprint} signed this at {signed['at']}, as {what}.")
        for path, each in zip(checkpoint or (), carried, strict=True):
            if each.audit_id < verdict.pruned_through:
                say(f"{path} shows nothing now: its record was pruned.", "yellow")
            elif signed.get("query"):
                say(f"{path} shows little: only a whole export can be held to it.", "yellow")
            elif signed and is_later(each, signed):
                say(f"{path} shows nothing: it is later than this export.", "yellow")
    raise typer.Exit(GOOD if verdict.valid else NOT_GOOD)


def checkpoint(as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False) -> None:
    """Print the signed head of the chain, to keep away from the unit."""
    with existing_log() as log:
        if not (head := log.head.read()):
            raise BordergateError("The head is missing or damaged. Run `bordergate audit verify`.")
        print(head.signed_by(log.key))


def key() -> None:
    """Print the unit's public key, which verifies its checkpoints and exports."""
    from appliance.audit.log import AuditLog
    from appliance.unit.home import Home

    if not ((home := Home()).audit_db.exists() or home.audit_head.exists()):
        AuditLog(home.audit_db).close()
    public = _public_key(None)
    print(public.pem, end="")
    say(f"Unit {public.fingerprint}", stderr=True)
