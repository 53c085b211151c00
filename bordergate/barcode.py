"""`bordergate barcode`."""

import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.errors import InputError
from bordergate.mrz import typed_mrz
from bordergate.options import Json, MrzText, Today
from bordergate.output import Row, for_each, say, table

if TYPE_CHECKING:
    from appliance.chip.trust.store import TrustStore
    from appliance.document.barcodes.payloads import Code
    from engines.frame import Frame
    from engines.store import EngineStore
    from rules.checks import Check
    from rules.facts import Mrz


def _seal(code: "Code", store: "TrustStore", mrz: "Mrz | None", day: date) -> tuple[Row, "Check"]:
    from appliance.chip.seals import verify_seal
    from appliance.document.barcodes.seal import parse_seal
    from rules.flaws import Fault

    seal = parse_seal(code.payload, day)
    verdict, sealed = verify_seal(seal, store, mrz, day), seal.mrz.fields if seal.mrz else {}
    return {
        **{name: getattr(seal, name) for name in ("type", "profile", "version", "signer")},
        "certificate": f"{seal.certificate:X}",
        "signature": verdict.signer.flaw if isinstance(verdict.signer, Fault) else "valid",
        "sealing_state": seal.issuing_state,
        "issue_date": seal.issue_date,
        "signature_date": seal.signature_date,
        "lines": list(seal.mrz.lines) if seal.mrz else [],
        **{name: field.value for name, field in sealed.items()},
        **seal.features,
    }, verdict.check


def _described(code: "Code", store: "TrustStore", mrz: "Mrz | None", day: date) -> Row:
    from appliance.chip.errors import FaultError
    from appliance.document.barcodes.boarding_pass import parse_boarding_pass
    from appliance.document.barcodes.licence import parse_licence
    from appliance.document.barcodes.payloads import Kind
    from bordergate.answers import check_row
    from rules.pass_checks import check_boarding_pass

    fields: Row = {}
    check = None
    try:
        if code.kind is Kind.SEAL:
            fields, check = _seal(code, store, mrz, day)
        elif code.kind is Kind.BOARDING_PASS:
            found = parse_boarding_pass(code.text, day)
            surname, _, given = (part.strip() for part in found.name.partition("/"))
            fields = {"surname": surname, "given_names": given, **asdict(found)}
            check = check_boarding_pass([found], mrz, day) if mrz else None
        else:
            fields = parse_licence(code.text) if code.kind is Kind.LICENCE else {"text": code.text}
    except FaultError as error:
        check = error.fault.as_check("seal" if code.kind is Kind.SEAL else "format")
    return {
        "symbology": code.symbology,
        "kind": code.kind,
        "fields": fields,
        "checks": [check_row(check)] if check else [],
        "payload_hex": code.payload.hex(),
    }


@cache
def _engines() -> "EngineStore":
    from appliance.unit.home import Home

    return Home().engines()


def _printed_mrz(frames: list["Frame"], day: date) -> "Mrz | None":
    from appliance.document.mrz.reader import read_mrz
    from appliance.document.page import Page

    reading, _ = read_mrz(_engines(), [Page(_engines(), frame) for frame in frames], day)
    return None if reading.gap else reading.mrz


def _cells(fields: Row) -> Iterator[list[str]]:
    for name, value in fields.items():
        if name == "legs":
            for number, leg in enumerate(value, 1):
                yield [f"leg {number}", ", ".join(f"{k} {v}" for k, v in leg.items() if v)]
        elif name != "elements" and value not in (None, "", []):
            yield [name, "\n".join(value) if isinstance(value, list) else str(value)]


def _show(row: Row) -> None:
    from bordergate.answers import show_checks

    count = len(row["codes"])
    found = f"{count or 'no'} barcode{'s' * (count > 1)}"
    say(f"{row['path'] or 'text'}: {found} ({row['ms']:.1f} ms)", "bold" if count else "bold red")
    for code in row["codes"]:
        table([code["kind"], code["symbology"] or ""], _cells(code["fields"]))
        if code["checks"]:
            show_checks(code["checks"])


def barcode(
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", readable=False)] = None,
    text: Annotated[
        str | None, typer.Option(help="A scanner's text, or standard input if it is -.")
    ] = None,
    mrz: MrzText = None,
    today: Today = None,
    as_json: Json = False,
) -> None:
    """Read boarding passes, driving licences and digital seals, and verify the seals."""
    if bool(files) == (text is not None):
        raise typer.BadParameter("give either files or --text")
    from appliance.chip.trust.store import open_store
    from appliance.document.barcodes.find import EVERY_FORMAT, codes_in
    from appliance.document.barcodes.payloads import LONGEST_TEXT_BYTES, Kind, scanned
    from appliance.images.file import ImageFile
    from appliance.unit.home import Home

    home, day = Home(), today or date.today()
    home.check_bundle()
    store, typed = open_store(home.trust), None if mrz is None else typed_mrz(mrz, day)

    def read(path: Path | None) -> tuple[Row, bool]:
        printed = typed
        if path:
            codes, pages = codes_in(ImageFile.read(path), EVERY_FORMAT)
            if pages and not typed and any(code.kind is Kind.SEAL for code in codes):
                printed = _printed_mrz(pages, day)
        else:
            is_piped = text == "-"
            data = (
                sys.stdin.buffer.read(LONGEST_TEXT_BYTES + 1)
                if is_piped
                else os.fsencode(text or "")
            )
            if not (codes := scanned(data)):
                raise InputError("The text is no boarding pass, driving licence or seal.")
        rows = [_described(code, store, printed, day) for code in codes]
        is_valid = all(check["result"] == "passed" for row in rows for check in row["checks"])
        return {"codes": rows}, bool(rows) and is_valid

    for_each(files or [None], read, _show, as_json)
