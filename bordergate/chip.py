"""`bordergate chip`."""

from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bordergate.mrz import typed_mrz
from bordergate.options import CloneCheck, Json, MrzText, Today
from bordergate.output import Row, for_each, say

if TYPE_CHECKING:
    from appliance.chip.files import ChipFiles
    from rules.chip_checks import Chip


def _contents(files: "ChipFiles", found: "Chip") -> Row:
    """What the files say, whether or not they are authentic."""
    from appliance.chip.authentication import file_of
    from appliance.chip.errors import attempt
    from appliance.chip.groups import parse_com, parse_dg2
    from rules.facts import Mrz
    from rules.flaws import Fault

    com = attempt(lambda: parse_com(file_of(files, "COM")))
    image = attempt(lambda: parse_dg2(file_of(files, "DG2")))
    mrz = found.mrz if isinstance(found.mrz, Mrz) else None
    return {
        "authentic": found.is_authentic,
        "signer": found.signer or None,
        "lds_version": None if isinstance(com, Fault) else com.lds_version,
        "groups": {
            "given": sorted(found.given),
            "in_sod": sorted(found.listed),
            "in_com": None if isinstance(com, Fault) else sorted(com.groups),
        },
        "lines": list(mrz.lines) if mrz else [],
        "fields": {name: field.value for name, field in mrz.fields.items()} if mrz else {},
        "portrait": None
        if isinstance(image, Fault)
        else {name: value for name, value in asdict(image).items() if name != "data"},
        "portrait_error": image.reason if isinstance(image, Fault) else None,
    }


def _show(row: Row) -> None:
    from bordergate.answers import show_checks

    verdict, style = ("valid", "bold green") if row["valid"] else ("not valid", "bold red")
    say(f"{row['path']}: {verdict} ({row['ms']:.1f} ms)", style)
    show_checks(row["checks"])
    for line in row["lines"]:
        say(line)
    shown = "Portrait: {format}, {width}×{height}, by {standard}."
    say(row["portrait_error"] or shown.format(**row["portrait"]))


def chip(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", readable=False)],
    mrz: MrzText = None,
    clone_check: CloneCheck = None,
    today: Today = None,
    as_json: Json = False,
) -> None:
    """Authenticate each folder of chip files against the trust store."""
    from appliance.chip.authentication import authenticate, chip_checks
    from appliance.chip.files import ChipFiles
    from appliance.chip.trust.store import open_store
    from appliance.unit.home import Home
    from bordergate.answers import check_row
    from rules.facts import Gap

    home, day = Home(), today or date.today()
    home.check_bundle()
    store, gate = open_store(home.trust), home.profile("gate")
    printed = Gap.NOT_GIVEN if mrz is None else typed_mrz(mrz, day)

    def examine(folder: Path) -> tuple[Row, bool]:
        files = ChipFiles.read(folder, clone_check)
        found = authenticate(files, store, day)
        checks, row = chip_checks(files, found, printed), _contents(files, found)
        made = (check for check in checks if check.code != Gap.NOT_GIVEN)
        is_valid = bool(row["portrait"]) and not any(map(gate.is_stopped_by, made))
        return {"valid": is_valid, "checks": [*map(check_row, checks)], **row}, is_valid

    for_each(folders, examine, _show, as_json)
