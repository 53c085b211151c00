"""`bordergate rules discover`, and `bordergate rules accept`."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from appliance.errors import InputError
from bordergate.options import Json, Locale
from bordergate.output import emit, say, table
from bordergate.rules import PackFile


def accept(pack: PackFile, ids: Annotated[list[str], typer.Argument(metavar="RULE...")]) -> None:
    """Make these log-only rules of a pack's file advisory."""
    from appliance.rulebook.packs import pack_text, read_pack
    from engines.files import write_atomically
    from rules.tactical.pack import SHIPPED
    from rules.typed import as_word

    if pack.resolve().parent == SHIPPED.resolve():
        raise InputError(
            "a shipped pack is not changed. Copy it with `bordergate rules show`.", pack
        )
    rules = {rule.id.partition(".")[2]: rule for rule in read_pack(pack).rules}
    lines = pack_text(pack).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for name in (as_word(each).rpartition(".")[2] for each in ids):
        if name not in rules:
            raise InputError(f"it has no rule `{name}`. It has {', '.join(rules)}.", pack)
        if rules[name].is_log_only:
            lines[rules[name].level_line - 1] = 'level = "advisory"'
    write_atomically(pack, "\n".join(lines).encode())
    say(f"Accepted. Put it in force with `bordergate rules install {pack}`.", "green")


def discover(
    records: Annotated[
        Path, typer.Argument(metavar="CSV", help="Genuine records of one type of document.")
    ],
    out: Annotated[Path, typer.Option(metavar="PACK", dir_okay=False, help="A new .toml file.")],
    when: Annotated[
        str | None, typer.Option(metavar="CEL", help="Which documents the pack is for.")
    ] = None,
    locale: Locale = "",
    as_json: Json = False,
) -> None:
    """Mine records for rules, and write them as log-only candidates."""
    from appliance.rulebook.records import read_columns
    from appliance.values.spelling import convention
    from rules.discovery import mining
    from rules.discovery.candidates import FEWEST_RECORDS
    from rules.tactical.language import ExpressionError, compiled

    if out.exists() or out.suffix.lower() != ".toml" or not out.parent.is_dir():
        raise typer.BadParameter("give --out a new .toml file, in a folder that exists")
    try:
        compiled(when or "true")
    except ExpressionError as error:
        raise typer.BadParameter(f"--when: {error}") from error
    columns, lines = read_columns(records, convention(locale), date.today())
    if len(lines) < FEWEST_RECORDS:
        raise InputError(
            f"{len(lines)} records are too few. Give {FEWEST_RECORDS} or more.", records
        )
    if not (found := mining.discover(columns)):
        raise InputError("no rule holds for these records.", records)
    out.write_text(mining.as_pack(found, lines, when), "utf-8")
    if as_json:
        for each in found:
            exceptions = [lines[at] for at in each.exceptions]
            emit(
                {
                    "rule": each.id,
                    "check": each.check,
                    "records": each.tested,
                    "exceptions": exceptions,
                }
            )
        return
    table(
        ["Rule", "Records", "Exceptions"],
        ([e.id, str(e.tested), str(len(e.exceptions))] for e in found),
    )
    say(
        f"Wrote {out}. Each rule only logs, until `bordergate rules accept` has accepted it.",
        "green",
    )
