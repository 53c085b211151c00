"""`bordergate audit …`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.errors import BordergateError
from bordergate.options import Json
from bordergate.output import GOOD, NOT_GOOD, Row, emit, say, table

if TYPE_CHECKING:
    from appliance.audit.chain import Record, Verdict

app = typer.Typer(no_args_is_help=True, help="Read and check the audit log.")
_ROWS_FOR_PEOPLE = 50


def _as_row(record: "Record") -> Row:
    row = record._asdict()
    try:
        return {"audit_id": record.audit_id, **json.loads(row.pop("body")), **row}
    except (ValueError, TypeError):
        return row | {"error": "This record is damaged. Run `bordergate audit verify`."}


def _cells(row: Row) -> list[str]:
    notes = [
        f"{check['name']}: {check['code']}"
        for check in row.get("checks", ())
        if check["result"] != "passed" and check["level"] != "log_only"
    ]
    profile = row.get("versions", {}).get("profile", {}).get("name", "")
    return [
        str(row["audit_id"]),
        row["at"],
        row.get("decision") or row["kind"],
        profile + " (offline)" * row.get("offline", False),
        row.get("error") or row.get("bundle") or row.get("after", "")[:16] or ", ".join(notes),
    ]


@app.command("list")
def list_records(
    last: Annotated[
        int | None,
        typer.Option(min=1, help="Only the latest N. Default: 50 as a table, all as JSON."),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the records, oldest first."""
    from appliance.audit.log import AuditLog
    from appliance.unit.home import Home

    if not (path := Home().audit_db).exists():
        say(f"No records: {path} does not exist yet.", stderr=True)
        return
    with AuditLog(path) as log:
        if as_json:
            for record in log.records(last):
                emit(_as_row(record))
            return
        rows = [_as_row(record) for record in log.records(last or _ROWS_FOR_PEOPLE)]
    table(["Id", "Time", "Decision", "Profile", "Not passed"], map(_cells, rows))
    if rows and rows[0]["audit_id"] > 1:
        say("There are earlier records: see --last and --json.", "dim")


def show_verdict(verdict: "Verdict", *, stderr: bool = False) -> None:
    if verdict.valid:
        say(f"The audit chain is intact: {verdict.records} records.", "green", stderr=stderr)
    else:
        say(f"The audit chain is broken. {verdict.error}", "bold red", stderr=stderr)


@app.command()
def verify(as_json: Json = False) -> None:
    """Check every record's digest, and its link to the one before."""
    from appliance.audit.log import AuditLog
    from appliance.unit.home import Home

    path = Home().audit_db
    # A wiped log, or a mistyped BORDERGATE_HOME, must not pass for a sound one.
    if not path.exists() or not path.stat().st_size:
        raise BordergateError(f"{path}: there is no audit log. Check BORDERGATE_HOME.")
    with AuditLog(path) as log:
        verdict = log.verify()
    if as_json:
        emit(asdict(verdict))
    else:
        show_verdict(verdict)
    raise typer.Exit(GOOD if verdict.valid else NOT_GOOD)
