"""`bordergate audit …`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.errors import BordergateError
from bordergate.options import Json
from bordergate.output import GOOD, NOT_GOOD, Row, emit, say, table

if TYPE_CHECKING:
    from appliance.audit.chain import Verdict

app = typer.Typer(no_args_is_help=True, help="Read and check the audit log.")
_ROWS_FOR_PEOPLE = 50


def _cells(row: Row) -> list[str]:
    from appliance.audit.search import summary

    line = summary(row)
    profile = line["profile"] + " (offline)" * row.get("offline", False)
    return [line["audit_id"], line["at"], line["decision"] or line["kind"], profile, line["notes"]]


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
                emit(record.as_row())
            return
        rows = [record.as_row() for record in log.records(last or _ROWS_FOR_PEOPLE)]
    table(["Id", "Time", "Decision", "Profile", "Not passed"], map(_cells, rows))
    if rows and rows[0]["audit_id"] > 1:
        say("There are earlier records: see --last and --json.", "dim")


@app.command()
def export(
    as_csv: Annotated[bool, typer.Option("--csv", help="A summary, for a spreadsheet.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Whole records: the default.")] = False,
) -> None:
    """Print every record, oldest first."""
    from appliance.audit.log import AuditLog
    from appliance.audit.search import Query, exported

    if as_csv and as_json:
        raise typer.BadParameter("give --csv or --json, not both")
    with AuditLog(_existing_log()) as log:
        sys.stdout.writelines(exported(log, Query(), as_csv=as_csv))


def _existing_log() -> Path:
    """A wiped log, or a mistyped BORDERGATE_HOME, must not pass for a sound one."""
    from appliance.unit.home import Home

    path = Home().audit_db
    if not path.exists() or not path.stat().st_size:
        raise BordergateError(f"{path}: there is no audit log. Check BORDERGATE_HOME.")
    return path


def show_verdict(verdict: "Verdict", *, stderr: bool = False) -> None:
    if verdict.valid:
        say(f"The audit chain is intact: {verdict.records} records.", "green", stderr=stderr)
    else:
        say(f"The audit chain is broken. {verdict.error}", "bold red", stderr=stderr)


@app.command()
def verify(as_json: Json = False) -> None:
    """Check every record's digest, and its link to the one before."""
    from appliance.audit.log import AuditLog

    with AuditLog(_existing_log()) as log:
        verdict = log.verify()
    if as_json:
        emit(asdict(verdict))
    else:
        show_verdict(verdict)
    raise typer.Exit(GOOD if verdict.valid else NOT_GOOD)
