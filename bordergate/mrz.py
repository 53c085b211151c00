"""`bordergate mrz`."""

import sys
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bordergate.options import Backend, Json, Today
from bordergate.output import Row, for_each, say, table

if TYPE_CHECKING:
    from rules.facts import Gap, Mrz

_FIXED_FIELDS = (
    *("document_code", "issuing_state", "document_number", "surname", "given_names"),
    *("nationality", "birth_date", "sex", "expiry_date"),
)
_DOUBTFUL = 0.9
_MOST_INPUT_BYTES = 4096


def _row(fact: "Mrz | Gap", best_guess: "Mrz | None") -> Row:
    """A declined read shows its lines, for a person to compare, and gives no fields."""
    from rules.document_checks import check_mrz
    from rules.facts import Mrz

    check, fields = check_mrz(fact), fact.fields if isinstance(fact, Mrz) else {}
    return {
        "valid": isinstance(fact, Mrz) and fact.is_valid,
        "format": best_guess.format if best_guess else None,
        "lines": list(best_guess.lines) if best_guess else [],
        "fields": dict.fromkeys(_FIXED_FIELDS if fields else ())
        | {name: field.value for name, field in fields.items()},
        "status": {name: field.status for name, field in fields.items()},
        "code": check.code,
        "reason": check.reason,
        "prompt": check.prompt,
    }


def _show(row: Row) -> None:
    verdict, style = ("valid", "bold green") if row["valid"] else ("not valid", "bold red")
    name = ", ".join(row.get("paths", [row["path"] or "text"]))
    say(f"{name}: {verdict}. {row['reason']} ({row['ms']:.1f} ms)", style)
    for number, line in enumerate(row["lines"]):
        say(line)
        confidences = row["confidences"][number] if "confidences" in row else ()
        if marks := "".join("^" if each < _DOUBTFUL else " " for each in confidences).rstrip():
            say(marks, "yellow")
    for repair in row.get("repairs", ()):
        say(repair)
    if row["fields"]:
        rows = (
            [name, value or "", row["status"].get(name, "")]
            for name, value in row["fields"].items()
        )
        table(["Field", "Value", "Status"], rows)


def typed_mrz(text: str, today: date) -> "Mrz":
    from appliance.document.mrz.parse import parse
    from appliance.document.mrz.text import split_text

    return parse(split_text(text), today)


def _parse_text(text: str, today: date) -> tuple[Row, bool]:
    if text == "-":
        text = sys.stdin.buffer.read(_MOST_INPUT_BYTES).decode(errors="replace")
    parsed = typed_mrz(text, today)
    return _row(parsed, parsed), parsed.is_valid


def mrz(
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", readable=False)] = None,
    text: Annotated[
        str | None,
        typer.Option(metavar="'LINE1|LINE2'", help="Parse this, or standard input if it is -."),
    ] = None,
    together: Annotated[
        bool, typer.Option("--together", help="The files are frames or sides of one document.")
    ] = False,
    today: Today = None,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Read the machine-readable zone of each image."""
    if bool(files) == (text is not None):
        raise typer.BadParameter("give either image files or --text")
    day, paths = today or date.today(), files or []
    if text is not None:
        for_each([None], lambda _: _parse_text(text, day), _show, as_json)

    from appliance.document.mrz.reader import ROLES, read_mrz
    from appliance.document.page import open_pages
    from appliance.document.scan import Scan
    from appliance.unit.home import Home

    engines = Home().engines(backend).warm(*ROLES)

    def read(path: Path) -> tuple[Row, bool]:
        scan = Scan.read(paths if together else [path])
        reading, _ = read_mrz(engines, open_pages(engines, scan.pages), day)
        row = _row(reading.fact, reading.mrz) | {
            "confidence": round(reading.confidence, 3),
            "confidences": [[round(each, 3) for each in line] for line in reading.confidences],
            "repairs": reading.repairs,
        }
        return row | ({"paths": list(map(str, paths))} if together else {}), reading.valid

    for_each(paths[:1] if together else paths, read, _show, as_json)
