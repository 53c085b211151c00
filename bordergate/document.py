"""`bordergate mrz` and `bordergate dewarp`."""

from datetime import date
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bordergate.options import Backend, Files, Json, Today
from bordergate.output import Row, for_each, say, table, write_private

if TYPE_CHECKING:
    from rules.facts import Gap, Mrz


_FIXED_FIELDS = (
    *("document_code", "issuing_state", "document_number", "surname", "given_names"),
    *("nationality", "birth_date", "sex", "expiry_date"),
)


def _mrz_row(fact: "Mrz | Gap", best_guess: "Mrz | None") -> tuple[Row, bool]:
    """A declined read shows its lines, for a person to compare, and gives no fields."""
    from rules.document_checks import check_mrz
    from rules.facts import Mrz

    check, fields = check_mrz(fact), fact.fields if isinstance(fact, Mrz) else {}
    is_valid = isinstance(fact, Mrz) and not fact.wrong_check_digits
    return {
        "valid": is_valid,
        "format": best_guess.format if best_guess else None,
        "lines": list(best_guess.lines) if best_guess else [],
        "fields": dict.fromkeys(_FIXED_FIELDS if fields else ())
        | {name: field.value for name, field in fields.items()},
        "status": {name: field.status for name, field in fields.items()},
        "code": check.code,
        "reason": check.reason,
    }, is_valid


def _show_mrz(row: Row) -> None:
    verdict, style = ("valid", "bold green") if row["valid"] else ("not valid", "bold red")
    say(f"{row['path'] or 'text'}: {verdict}. {row['reason']} ({row['ms']:.1f} ms)", style)
    for line in (*row["lines"], *row.get("repairs", ())):
        say(line)
    if row["fields"]:
        rows = (
            [name, value or "", row["status"].get(name, "")]
            for name, value in row["fields"].items()
        )
        table(["Field", "Value", "Status"], rows)


def mrz(
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", readable=False)] = None,
    text: Annotated[
        str | None, typer.Option(metavar="'LINE1|LINE2'", help="Parse this, and read no image.")
    ] = None,
    today: Today = None,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Read the machine-readable zone of each image."""
    if bool(files) == (text is not None):
        raise typer.BadParameter("give either image files or --text")
    day = today or date.today()
    if text is not None:
        from appliance.document.mrz.parse import parse, split_text

        def parse_text(_: None) -> tuple[Row, bool]:
            parsed = parse(split_text(text), day)
            return _mrz_row(parsed, parsed)

        for_each([None], parse_text, _show_mrz, as_json)

    from appliance.document.mrz.reader import ROLES, read_mrz
    from appliance.document.page import open_pages
    from appliance.images.file import ImageFile
    from appliance.unit.home import Home

    engines = Home().engines(backend).warm(*ROLES)

    def read(path: Path) -> tuple[Row, bool]:
        reading, _ = read_mrz(engines, open_pages(engines, [ImageFile.read(path)]), day)
        row, is_valid = _mrz_row(reading.fact, reading.mrz)
        return row | {
            "confidence": round(reading.confidence, 3),
            "repairs": reading.repairs,
        }, is_valid

    for_each(files or [], read, _show_mrz, as_json)


def _show_outline(row: Row) -> None:
    found = "no document found" if row["corners"] is None else f"corners {row['corners']}"
    notes = " (a flat scan)" * row["flat"] + (f", written to {row['out']}" if row["out"] else "")
    say(f"{row['path']}: {found}{notes} ({row['ms']:.1f} ms)")


def dewarp(
    files: Files,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", file_okay=False, help="Write each flattened page here, as PNG."
        ),
    ] = None,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Find the document's corners in each image."""
    from appliance.document import outline
    from appliance.images.decode import decode
    from appliance.images.encode import png
    from appliance.images.file import ImageFile
    from appliance.unit.home import Home

    network = Home().engines(backend)["outline"]

    def flatten(path: Path) -> tuple[Row, bool]:
        frame = decode(ImageFile.read(path))
        found = outline.find_outline(network, frame)
        if found is None:
            return {"corners": None, "flat": False, "out": None}, False
        row = {"corners": found.corners.round(1).tolist(), "flat": found.is_flat, "out": None}
        if out:
            out.mkdir(parents=True, exist_ok=True)
            # Never over another file, which could be the input itself.
            names = (out / f"{path.stem}{f'-{n}' * (n > 1)}.png" for n in count(1))
            target = next(name for name in names if not name.exists())
            write_private(target, png(outline.dewarp(frame, found.corners)))
            row["out"] = str(target)
        return row, True

    for_each(files, flatten, _show_outline, as_json)
