"""`bordergate rules …`."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.errors import BordergateError
from bordergate.options import Json, Locale, Today
from bordergate.output import Row, emit, for_each, say, table
from bordergate.recording import changes_the_unit

if TYPE_CHECKING:
    from rules.tactical.pack import Pack

app = typer.Typer(no_args_is_help=True, help="Check, test, install and discover packs of rules.")
PackFile = Annotated[Path, typer.Argument(metavar="PACK", readable=False)]
PackFiles = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PACK...]", readable=False, help="Default: those in force."),
]
_LINES_LISTED = 20


def _in_force() -> dict[str, Path]:
    from appliance.rulebook.packs import files_in_force
    from appliance.unit.home import Home

    return files_in_force(Home().rules)


def _strange_fields(pack: "Pack") -> list[str]:
    """A rule passes over a document that lacks its field, so a misspelt one would never show."""
    from appliance.document.templates.template import read_templates
    from appliance.rulebook.packs import shipped
    from appliance.unit.home import Home
    from rules.tactical.record import MRZ_FIELDS

    masks = (
        m for each in read_templates(Home().rules).values() for m in (*each.fields, *each.columns)
    )
    known = {*MRZ_FIELDS, "template", "position", *(mask.name for mask in masks)}
    known |= {name for each in shipped().values() for rule in each.rules for _, name in rule.fields}
    return [
        f"line {rule.line}: no template has the field `{name}`, so {rule.id} may never apply."
        for rule in pack.rules
        for source, name in rule.fields
        if name not in known and source != "barcode"
    ]


def _show(row: Row) -> None:
    for failure in row.get("failures", ()):
        say(f"{row['path']}:{failure['line']}: {failure['message']}.", "red")
    for warning in row.get("warnings", ()):
        say(f"{row['path']}: {warning}", "yellow")
    examples = (
        f", {row['examples']} examples, {len(row['failures'])} wrong" if "examples" in row else ""
    )
    say(
        f"{row['pack']}: {row['rules']} rules{examples}.", "red" if row.get("failures") else "green"
    )
    if "records" in row:
        say(f"They fire on {row['records_fired_on']} of {row['records']} records.")
        table(
            ["Rule", "Records", "Lines"],
            ([e["rule"], str(e["records"]), str(e["lines"])[1:-1]] for e in row["fired"]),
        )


@app.command()
def check(packs: PackFiles = None, as_json: Json = False) -> None:
    """Compile each pack, and point at the line of a mistake."""
    from appliance.rulebook.packs import read_pack

    def work(path: Path) -> tuple[Row, bool]:
        pack = read_pack(path)
        return {
            "pack": pack.name,
            "rules": len(pack.rules),
            "warnings": _strange_fields(pack),
        }, True

    for_each(packs or list(_in_force().values()), work, _show, as_json)


def _on_records(pack: "Pack", path: Path, locale: str, today: date) -> Row:
    from appliance.rulebook.records import read_columns, records
    from appliance.values.spelling import convention
    from rules.tactical.engine import check_pack

    columns, lines = read_columns(path, convention(locale), today)
    fired: dict[str, list[int]] = {}
    for line, record in zip(lines, records(columns, today), strict=True):
        for finding in made.findings if (made := check_pack(pack, record)) else ():
            fired.setdefault(finding.rule, []).append(line)
    return {
        "records": len(lines),
        "records_fired_on": len({line for each in fired.values() for line in each}),
        "fired": [
            {"rule": k, "records": len(v), "lines": v[:_LINES_LISTED]} for k, v in fired.items()
        ],
    }


@app.command()
def test(
    packs: PackFiles = None,
    records: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Also count the records on which rules fire.")
    ] = None,
    locale: Locale = "",
    today: Today = None,
    as_json: Json = False,
) -> None:
    """Run each rule's examples."""
    from appliance.rulebook.packs import read_pack
    from rules.tactical.examples import failures

    def work(path: Path) -> tuple[Row, bool]:
        pack = read_pack(path)
        wrong = [{"line": each.line, "message": each.cause} for each in failures(pack)]
        examples = sum(len(rule.examples) for rule in pack.rules)
        row = {"pack": pack.name, "rules": len(pack.rules), "examples": examples, "failures": wrong}
        return row | (
            _on_records(pack, records, locale, today or date.today()) if records else {}
        ), not wrong

    for_each(packs or list(_in_force().values()), work, _show, as_json)


@app.command()
@changes_the_unit
def install(pack: PackFile) -> None:
    """Put a pack in force, if it compiles and its examples hold."""
    from appliance.rulebook import packs
    from appliance.unit.home import Home

    home = Home()
    home.require_no_bundle()
    installed = packs.install(pack, home.rules)
    for warning in _strange_fields(installed):
        say(f"{pack}: {warning}", "yellow")
    say(f"{installed.name}: {len(installed.rules)} rules, installed in {home.rules}", "green")


@app.command()
@changes_the_unit
def remove(name: str) -> None:
    """Remove a site's pack. A shipped one of its name comes back into force."""
    from appliance.unit.home import Home
    from rules.typed import as_word

    home = Home()
    home.require_no_bundle()
    if (path := _in_force().get(as_word(name))) is None or path.parent != home.rules:
        raise BordergateError(f"{name}: the site has no such pack. See `bordergate rules list`.")
    path.unlink()
    say(f"Removed {path}", "green")


@app.command("list")
def list_rules(as_json: Json = False) -> None:
    """Show the rules in force."""
    from appliance.rulebook.packs import read_pack

    rows = [
        {
            "rule": rule.id,
            "level": "log_only" if rule.is_log_only else "advisory",
            "says": rule.says,
            "path": str(path),
        }
        for path in _in_force().values()
        for rule in read_pack(path).rules
    ]
    if as_json:
        for row in rows:
            emit(row)
    else:
        table(["Rule", "Level", "Says"], (list(row.values())[:3] for row in rows))


@app.command()
def show(name: str) -> None:
    """Print a pack that is in force, as a start for your own."""
    from appliance.rulebook.packs import pack_text
    from rules.typed import as_word

    if (path := _in_force().get(as_word(name))) is None:
        raise BordergateError(f"{name}: no such pack. Choose from {', '.join(_in_force())}.")
    print(pack_text(path), end="")
