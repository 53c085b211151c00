"""A list's entries, from the CSV that a site has."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from iso3166 import countries

from appliance.document.mrz.parse import STATES
from appliance.errors import InputError
from appliance.table import Table, read_table
from appliance.values.spelling import Convention, plain
from rules.names import name_key, number_key

_OTHER_NAMES = {
    "document_number": (
        *("number", "no", "document", "document_no", "doc_no", "doc_number", "documentnumber"),
        *("passport", "passport_no", "passport_number"),
    ),
    "issuing_state": ("state", "country", "issuing_country", "issuer", "country_code"),
    "surname": ("last_name", "lastname", "family_name"),
    "given_names": (
        "given_name",
        "first_name",
        "first_names",
        "firstname",
        "forename",
        "forenames",
    ),
    "birth_date": ("date_of_birth", "dob", "d_o_b", "born", "birthdate"),
    "reason": ("note", "notes", "remark", "remarks", "comment"),
}
_NAMES = {other: name for name, others in _OTHER_NAMES.items() for other in others}
_PERSON = ("surname", "given_names", "birth_date")
_LONGEST_CELL = 200


class Entry(NamedTuple):
    number: str
    state: str
    surname_key: str
    surname: str
    given_names: str
    birth: str  # a year, or an ISO date
    source: str


def list_number(number: str) -> str:
    """Spreadsheets drop leading zeros."""
    return number_key(plain(number)).lstrip("0") or "0" * bool(number_key(number))


def list_state(code: str) -> str:
    """Germany is D in an MRZ, and the British codes all share one issuer."""
    return "DEU" if code == "D" else "GBR" if code.startswith("GB") else code


def _number(cell: str) -> str:
    if re.fullmatch(r"\d[.,]\d+E\+?\d+|\dE\+\d+", cell, re.I):
        raise ValueError(cell)
    return list_number(re.sub(r"(?<=\d)\.0$", "", cell))


def _state(cell: str) -> str:
    code = {"UK": "GBR"}.get(cell.upper(), cell.upper().strip("<"))
    if code and code not in STATES:
        code = {c.apolitical_name.upper(): c.alpha3 for c in countries}.get(code, code)
    return list_state(code if not code or code in STATES else countries.get(code).alpha3)


def _births(table: Table, local: Convention, today: date) -> Iterator[str]:
    [days] = table.dates(["birth_date"], local, today)
    for line, cell, day in zip(table.lines, table.columns["birth_date"], days, strict=True):
        if not (day or re.fullmatch(r"((19|20)\d\d)?", cell)):
            cause = f"line {line}: `birth_date` is {cell[:40]!r}. Write YYYY-MM-DD, or a year."
            raise InputError(cause, table.path)
        yield str(day or cell)


def read_entries(path: Path, kind: str, local: Convention, today: date) -> Iterator[Entry]:
    """A lost document's holder may have a new one, so that list has no use for names."""
    layouts = [["document_number"], *[["surname"]] * (kind == "watch")]
    given = read_table(path, *layouts, names=_NAMES)
    if (
        kind == "watch"
        and "surname" not in given.columns
        and {"name", "full_name"} & {*given.columns}
    ):
        raise InputError("split its names into the columns surname and given_names.", path)
    kept = {k: v for k, v in given.columns.items() if kind == "watch" or k not in _PERSON}
    empty = dict.fromkeys(_OTHER_NAMES, [""] * len(given.lines))
    table = Table(path, given.lines, empty | kept)
    mangled = "A spreadsheet has rounded it. Format the column as text, and type it again"
    unknown = "Write the state's code, such as NLD, or leave it empty"
    for line, number, state, surname, names, birth, reason in zip(
        table.lines,
        table.parsed("document_number", _number, mangled),
        table.parsed("issuing_state", cache(_state), unknown),
        table.columns["surname"],
        table.columns["given_names"],
        _births(table, local, today),
        table.columns["reason"],
        strict=True,
    ):
        if not (number or name_key(surname[:_LONGEST_CELL])):
            lacking = " or ".join(f"`{layout[0]}`" for layout in layouts)
            raise InputError(f"line {line} has no {lacking}. Fill it in, or delete the row.", path)
        source = f"{path.name}, line {line}{f' ({reason[:_LONGEST_CELL]})' * bool(reason)}"
        surname, names = surname[:_LONGEST_CELL], names[:_LONGEST_CELL]
        yield Entry(number, state, name_key(surname), surname, names, birth, source)
