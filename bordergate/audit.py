"""`bordergate audit list` and `export`."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from appliance.errors import BordergateError
from bordergate.options import Json
from bordergate.output import Row, complain, emit, say, table
from bordergate.recording import operator

if TYPE_CHECKING:
    from appliance.audit.log import AuditLog
    from appliance.audit.search import Query

app = typer.Typer(no_args_is_help=True, help="Read, check and prune the audit log.")
_ROWS_FOR_PEOPLE = 50
RecordId = Annotated[int, typer.Argument(metavar="ID", min=1, max=2**63 - 1)]


def existing_log() -> "AuditLog":
    """A wiped log, or a mistyped BORDERGATE_HOME, must not pass for a sound one."""
    from appliance.audit.log import AuditLog
    from appliance.unit.home import Home

    if not (home := Home()).has_log:
        advice = "It has been removed" if home.audit_head.exists() else "Check BORDERGATE_HOME"
        raise BordergateError(f"{home.audit_db}: there is no audit log. {advice}.")
    return AuditLog(home.audit_db)


def _not_empty(context: typer.Context, option: typer.CallbackParam, text: str) -> str:
    """An unset variable in a script must not select every record."""
    source = context.get_parameter_source(str(option.name))
    if not text.strip() and source and source.name == "COMMANDLINE":
        raise typer.BadParameter("it is empty")
    return text


def _filter(*name: str, metavar: str, text: str) -> Any:
    return typer.Option(*name, metavar=metavar, help=text, callback=_not_empty)


_Word = Annotated[str, _filter(metavar="TEXT", text="Only records with this.")]
_Document = Annotated[str, _filter(metavar="NUMBER", text="As printed, with no check digit.")]
_First = Annotated[str, _filter("--from", metavar="YYYY-MM-DD", text="In UTC.")]
_Last = Annotated[str, _filter("--to", metavar="YYYY-MM-DD", text="That day counts.")]


def note_reading(log: "AuditLog", kind: str, what: str, query: "Query | None" = None) -> int:
    """Gives the id before which to read. Whoever runs this could open the file in any case."""
    from appliance.audit.events import reading_event
    from appliance.audit.log import AuditError
    from appliance.audit.search import Query

    try:
        return log.append(kind, reading_event(operator(), what, query or Query()))
    except AuditError as error:
        say(f"This reading is not recorded. {error}", "yellow", stderr=True)
    return 2**63 - 1


def show_records(rows: Iterable[Row]) -> None:
    from appliance.audit.summary import summary

    def cells(row: Row) -> list[str]:
        line = summary(row)
        who = line["officer"] or line["profile"] + " (offline)" * bool(row.get("offline"))
        return [line["audit_id"], line["at"], line["kind"], line["decision"], who, line["notes"]]

    table(["Id", "Time", "Kind", "Decision", "By", "Notes"], map(cells, rows))


@app.command("list")
def list_records(
    last: Annotated[
        int | None,
        typer.Option(min=1, help="Only the latest N. Default: 50 as a table, all as JSON."),
    ] = None,
    kind: _Word = "",
    decision: _Word = "",
    officer: _Word = "",
    transaction: _Word = "",
    document: _Document = "",
    first_day: _First = "",
    last_day: _Last = "",
    as_json: Json = False,
) -> None:
    """List the records, oldest first."""
    from appliance.audit.search import Query, latest, matching
    from appliance.unit.home import Home

    if not ((home := Home()).audit_db.exists() or home.audit_head.exists()):
        say(f"No records: {home.audit_db} does not exist yet.", stderr=True)
        return
    with existing_log() as log:
        query = Query.typed(
            log, kind, decision, officer, transaction, document, first_day, last_day
        )
        before = note_reading(log, "read", "list", query)
        count = last or (None if as_json else _ROWS_FOR_PEOPLE)
        earlier = latest(log, query, 1, before, skipping=count) if count else []
        after = earlier[0].audit_id if earlier else 0
        rows = (log.row(record) for record in matching(log, query, after, before))
        if as_json:
            for row in rows:
                emit(row)
            return
        show_records(rows)
    if earlier:
        say("There are earlier records: see --last and --json.", "dim")


@app.command()
def export(
    as_csv: Annotated[bool, typer.Option("--csv", help="A summary, for a spreadsheet.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Whole and signed: the default.")] = False,
    kind: _Word = "",
    decision: _Word = "",
    officer: _Word = "",
    transaction: _Word = "",
    document: _Document = "",
    first_day: _First = "",
    last_day: _Last = "",
) -> None:
    """Print the records, oldest first."""
    from appliance.audit.exports import exported
    from appliance.audit.search import Query

    if as_csv and as_json:
        raise typer.BadParameter("give --csv or --json, not both")
    with existing_log() as log:
        query = Query.typed(
            log, kind, decision, officer, transaction, document, first_day, last_day
        )
        note_reading(log, "export", "csv" if as_csv else "jsonl", query)
        sys.stdout.writelines(exported(log, query, complain, as_csv=as_csv))
