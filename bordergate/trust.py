"""`bordergate trust …`."""

from collections import Counter
from dataclasses import asdict
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.errors import InputError
from bordergate.options import Files, Json, Today
from bordergate.output import Cell, Row, emit, for_each, say, table
from bordergate.recording import changes_the_unit

if TYPE_CHECKING:
    from appliance.chip.trust.coverage import Holding
    from appliance.chip.trust.store import TrustStore

app = typer.Typer(no_args_is_help=True, help="Keep the signers that chips and seals are held to.")
_PURPOSES = ("country_signer", "list_root", "seal_signer")


def _purpose(text: str) -> str:
    if (purpose := text.lower().replace("-", "_").replace(" ", "_")) not in _PURPOSES:
        raise typer.BadParameter(f"choose from {', '.join(_PURPOSES)}")
    return purpose


def _show_change(row: Row) -> None:
    parts = [
        f"{verb} {count} {purpose.replace('_', ' ')}{'s' * (count > 1)}"
        for verb in ("added", "removed")
        for purpose, count in row[verb].items()
    ]
    parts += [f"changed the {country} list" for country in row["master_lists"]]
    parts += [f"changed the {country} CRL" for country in row["crls"]]
    say(f"{row['path']}: {', '.join(parts) or 'nothing new'}.")


@app.command("import")
@changes_the_unit
def import_files(
    files: Files,
    root: Annotated[
        Path | None,
        typer.Option(metavar="CERT", readable=False, help="The CA that must vouch for each file."),
    ] = None,
    purpose: Annotated[
        str | None,
        typer.Option("--as", parser=_purpose, metavar="PURPOSE", help=f"{', '.join(_PURPOSES)}."),
    ] = None,
    today: Today = None,
    as_json: Json = False,
) -> None:
    """Import master lists, certificates and CRLs, in DER or PEM."""
    from appliance.chip.trust.changes import RefusalError
    from appliance.chip.trust.keeping import import_source, read_root
    from appliance.chip.trust.sources import read_source
    from appliance.chip.trust.store import Purpose
    from appliance.unit.home import Home

    home, named = Home(), read_root(root) if root else None
    asked = Purpose(purpose) if purpose else None

    def take(path: Path) -> tuple[Row, bool]:
        try:
            change = import_source(home, read_source(path), today or date.today(), named, asked)
        except RefusalError as error:
            raise InputError(str(error), path) from error
        return asdict(change), True

    for_each(files, take, _show_change, as_json)


@app.command()
@changes_the_unit
def remove(
    what: Annotated[str, typer.Argument(metavar="SHA256|COUNTRY")], as_json: Json = False
) -> None:
    """Remove a certificate or a CRL by the start of its sha256, or a country's master list."""
    from appliance.chip.trust import keeping
    from appliance.unit.home import Home

    row = asdict(keeping.remove(Home(), what))
    emit(row) if as_json else _show_change(row | {"path": what})


def _coverage(country: str, held: list["Holding"]) -> list[Cell]:
    anchors = [each for each in held if each.anchors_chips]
    statuses = Counter(each.status for each in held)
    crls = sorted({each.crl for each in anchors or held})
    return [
        country,
        (str(len(anchors)), "" if anchors else "red"),
        str(max((each.not_after for each in anchors), default="")),
        (str(statuses["expiring"] or ""), "yellow"),
        str(statuses["expired"] or ""),
        str(sum("seal_signer" in each.purposes for each in held) or ""),
        (", ".join(crls), "yellow" * ("stale" in crls)),
    ]


def _show_sources(store: "TrustStore", country: str | None, today: date) -> None:
    from appliance.chip.trust.coverage import stale

    for name, each in sorted(store.contents.master_lists.items()):
        say(f"Master list {name}: signed on {each.signed_at:%Y-%m-%d}.")
    for crl in store.contents.crls.values():
        if crl.country == country:
            say(f"CRL {crl.sha256[:16]}: {len(crl.serials)} revoked, due {crl.due}; {crl.names[0]}")
    if overdue := stale(store, today):
        say(f"Stale: {', '.join(overdue)}. Import newer ones.", "yellow")


@app.command("list")
def list_certificates(
    country: Annotated[
        str | None, typer.Argument(metavar="[COUNTRY]", help="Its certificates, such as DE or DEU.")
    ] = None,
    today: Today = None,
    as_json: Json = False,
) -> None:
    """Show coverage by country, and what is expiring or stale."""
    from appliance.chip.countries import is_of_state
    from appliance.chip.trust.coverage import holdings
    from appliance.chip.trust.store import open_store
    from appliance.unit.home import Home

    (home := Home()).check_bundle()
    store, day = open_store(home.trust), today or date.today()
    held = holdings(store, day)
    if code := (country or "").upper():
        held = [each for each in held if each.country == code or is_of_state(each.country, code)]
    if not held:
        lack = f"has nothing for {code}" if code else "is empty"
        say(f"The trust store {lack}. See `bordergate trust import --help`.", stderr=True)
    elif as_json:
        for each in held:
            emit(asdict(each))
    elif code:
        headings = ["sha256", "Name", "Purposes", "Key", "Until", "Status", "CRL"]
        rows = (
            [
                e.sha256[:16],
                e.name,
                ", ".join(e.purposes),
                e.key or "",
                str(e.not_after),
                e.status,
                e.crl,
            ]
            for e in held
        )
        table(headings, rows)
        _show_sources(store, held[0].country, day)
    else:
        headings = [
            "Country",
            "Usable signers",
            "Until",
            "Expiring",
            "Expired",
            "Seal signers",
            "CRL",
        ]
        table(headings, (_coverage(c, list(its)) for c, its in groupby(held, lambda e: e.country)))
        covered = {each.country for each in held if each.anchors_chips}
        say(f"Certificates: {len(held)}. Countries whose chips can pass: {len(covered)}.", "bold")
        _show_sources(store, None, day)
