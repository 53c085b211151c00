"""A list's entries, from the CSV that a site has."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from iso3166 import countries

from appliance.document.mrz.parse import STATES
from appliance.errors import InputError
from appliance.table import Table, read_table
from appliance.text import decoded
from appliance.values.spelling import Convention, plain
from rules.names import name_key, number_key

_HEADINGS = {
    "document_number": r"number|passport|document|\w*(passport|doc|document)_?(no|nr|num|number)",
    "issuing_state": r"(issuing_)?(state|country)(_code)?|issuer",
    "surname": r"surnames?|(last|family)_?names?",
    "given_names": r"(given|first|fore)_?names?",
    "birth_date": r"birth_?date|date_of_birth|d_?o_?b|born",
    "reason": "reason",
}
# One of these in a heading that is not understood, and entries could be missed unseen.
_HINTS = {"document_number": "passport|doc|number", "surname": "name"}
_SAME_ISSUER = {"D": "DEU", "XKX": "RKS", "UNK": "RKS", "HKG": "CHN", "MAC": "CHN", "XXX": ""}
_REASONS = ("reason", "note", "notes", "remark", "remarks", "comment")
_UNKNOWN = {"UNKNOWN", "FNU", "LNU", "N/A", "-", "?"}
_PERSON = ("surname", "given_names", "birth_date")
_LONGEST_CELL = 200


class Entry(NamedTuple):
    number: str
    state: str
    surname: str
    given_names: str
    birth: str  # a year, or an ISO date
    source: str


def list_number(number: str) -> str:
    """Spreadsheets drop leading zeros."""
    return number_key(plain(number)).lstrip("0") or "0" * bool(number_key(number))


def list_state(code: str) -> str:
    """Some issuers have several codes, and the British ones all start alike."""
    return "GBR" if code.startswith("GB") else _SAME_ISSUER.get(code, code)


def _column(heading: str) -> str:
    return next((name for name, form in _HEADINGS.items() if re.fullmatch(form, heading)), heading)


def _number(cell: str) -> str:
    text = plain(cell)
    is_rounded = re.fullmatch(r"\d[.,]\d+E\+?\d+|\dE\+\d+", text, re.I)
    are_two = len(re.findall(r"(?=\w*\d)\w{7,}", text)) > 1
    if is_rounded or are_two or not re.fullmatch(r"[\w ./<'-]*", text, re.A):
        raise ValueError(cell)
    return list_number(re.sub(r"(?<=\d)\.0$", "", text))


def _latin(cell: str) -> str:
    """Issuers transliterate other scripts in too many ways for a guess to be safe."""
    if any(c.isalpha() and "LATIN" not in unicodedata.name(c, "") for c in cell if c > "\u036f"):
        raise ValueError(cell)
    return "" if cell.upper() in _UNKNOWN else cell[:_LONGEST_CELL]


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


def _check_encoding(path: Path) -> None:
    """A guess between old code pages can change a name's letters, and so hide its bearer."""
    text = decoded(data := path.read_bytes())
    if not any(text == data.decode(each, "replace") for each in ("utf-8-sig", "utf-16", "cp1252")):
        raise InputError("its encoding is in doubt. Save it as CSV UTF-8.", path)


def read_entries(path: Path, kind: str, local: Convention, today: date) -> Iterator[Entry]:
    """A lost document's holder may have a new one, so that list has no use for names."""
    layouts = [["document_number"], *[["surname"]] * (kind == "watch")]
    given = read_table(path, *layouts, name_of=_column)
    if kind == "watch":
        _check_encoding(path)
    for [name] in (layout for layout in layouts if layout[0] not in given.columns):
        if strange := [
            h for h in given.columns if h not in _HEADINGS and re.search(_HINTS[name], h)
        ]:
            cause = f"the column `{strange[0]}` is not understood. Give {', '.join(_HEADINGS)}."
            raise InputError(cause, path)
    kept = {k: v for k, v in given.columns.items() if kind == "watch" or k not in _PERSON}
    empty = dict.fromkeys(_HEADINGS, [""] * len(given.lines))
    table = Table(path, given.lines, empty | kept)
    mangled = "Give one number, in Latin letters and digits, that no spreadsheet has rounded"
    foreign = "Write it in Latin letters, as the passport does"
    unknown = "Write the state's code, such as NLD, or leave it empty"
    for line, number, state, surname, names, birth, reason in zip(
        table.lines,
        table.parsed("document_number", _number, mangled),
        table.parsed("issuing_state", cache(_state), unknown),
        table.parsed("surname", _latin, foreign),
        table.parsed("given_names", _latin, foreign),
        _births(table, local, today),
        next((table.columns[h] for h in _REASONS if h in given.columns), table.columns["reason"]),
        strict=True,
    ):
        if not (number or name_key(surname)):
            lacking = " or ".join(f"`{layout[0]}`" for layout in layouts)
            raise InputError(f"line {line} has no {lacking}. Fill it in, or delete the row.", path)
        source = f"{path.name}, line {line}{f' ({reason[:_LONGEST_CELL]})' * bool(reason)}"
        yield Entry(number, state, surname, names, birth, source)
