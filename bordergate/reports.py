"""An examined document, as JSON, as CSV and as tables."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from appliance.report import Report
from bordergate.answers import check_as_row, place_of, show_checks, show_findings
from bordergate.output import Cell, Row, say, table
from rules.tactical.record import Fields, Value


def _plain(value: Value) -> str | None:
    """An amount is text too, so that no digit is lost."""
    return None if value.value is None else str(value.value)


def _in_full(fields: Fields) -> Row:
    return {
        name: {
            "value": _plain(v),
            "status": v.status,
            "text": v.text,
            "note": v.note,
            **place_of(v.box),
        }
        for name, v in fields.items()
    }


def readings_of(fields: Fields, rows: Sequence[Fields]) -> Row:
    return {"fields": _in_full(fields), "rows": list(map(_in_full, rows))}


def as_row(report: Report) -> Row:
    return {
        "sound": report.is_sound,
        "checks": [check_as_row(check) for check in report.checks],
        "template": report.template,
        "fields": {name: _plain(value) for name, value in report.fields.items()},
        "rows": [{name: _plain(cell) for name, cell in row.items()} for row in report.rows],
        "readings": readings_of(report.fields, report.rows),
        "lines": [{"text": line.text, **place_of(line.box)} for line in report.lines],
        "details": [{"kind": each.kind, **place_of(each.box)} for each in report.details],
    }


def _as_text(text: str) -> str:
    """A spreadsheet would take these for the start of a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(reports: Sequence[tuple[Path, Report]]) -> str:
    """A line for each row of a table, with its document's fields; or else for each document."""
    lines = []
    for path, report in reports:
        for number, row in enumerate(report.rows or [{}], 1):
            values = {**report.fields, **{f"row.{name}": cell for name, cell in row.items()}}
            cells = {
                n: _as_text(v.value) if isinstance(v.value, str) else _plain(v)
                for n, v in values.items()
            }
            problems = (
                f"{n}: {v.status}" for n, v in values.items() if v.status not in ("ok", "empty")
            )
            own = {"row": number if row else None, "problems": "; ".join(problems)}
            lines.append({"path": _as_text(str(path)), "template": report.template} | cells | own)
    names = list(dict.fromkeys(name for line in lines for name in line))
    writer = csv.DictWriter(text := io.StringIO(), sorted(names, key="problems".__eq__))
    writer.writeheader()
    writer.writerows(lines)
    return text.getvalue()


def _cell(reading: Row | None) -> tuple[str, str]:
    if reading is None or reading["value"] is not None:
        return reading["value"] if reading else "", ""
    return f"{reading['text']} ({reading['status']})".strip(), "yellow"


def show_readings(readings: Row) -> None:
    fields, rows = readings["fields"], readings["rows"]
    if fields:
        table(["Field", "Value"], ([name, _cell(each)] for name, each in fields.items()))
    if rows:
        lefts = {name: cell["box"][0] for each in rows[::-1] for name, cell in each.items()}
        names = sorted(lefts, key=lefts.__getitem__)
        cells: Iterable[list[Cell]] = (
            [str(n), *(_cell(each.get(name)) for name in names)] for n, each in enumerate(rows, 1)
        )
        table(["Row", *names], cells)


def show(row: Row) -> None:
    verdict, style = ("sound", "bold green") if row["sound"] else ("not sound", "bold red")
    say(f"{row['path']}: {verdict} ({row['ms']:.0f} ms)", style)
    show_readings(row["readings"])
    if not (row["fields"] or row["rows"]):
        say("\n".join(line["text"] for line in row["lines"]))
    show_checks(row["checks"])
    show_findings(row["checks"])
