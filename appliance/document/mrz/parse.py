"""MRZ text to fields. One bad field gets its own status, and never hides the others."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from itertools import cycle
from pathlib import Path

from appliance.document.mrz.issuers import excused
from appliance.document.mrz.layouts import (
    ALPHABET,
    FILLER,
    SEXES,
    SHAPES,
    UNREAD,
    Layout,
    layout_of,
)
from appliance.errors import InputError
from rules.facts import Field, Mrz, Status

STATES = frozenset(
    re.sub("#.*", "", (Path(__file__).parent / "states.txt").read_text("utf-8")).split()
)
# BSI TR-03135: a two-digit year of expiry is in the future if it is within this many years.
_LONGEST_VALIDITY_YEARS = 15
_VALUES = {character: value % 36 for value, character in enumerate(ALPHABET)}


def check_digit(text: str) -> str:
    return str(sum(_VALUES[c] * weight for c, weight in zip(text, cycle((7, 3, 1)))) % 10)


def _field(value: str | None, is_sound: object, fault: Status = Status.MALFORMED) -> Field:
    return Field(value, Status.OK if is_sound else fault)


def _words(text: str) -> str:
    return " ".join(text.replace(FILLER, " ").split())


def _name(text: str) -> Field:
    return _field(_words(text), not re.search(r"\d", text))


def _state(text: str) -> Field:
    code = text.rstrip(FILLER)
    return _field(code, code in STATES, Status.UNKNOWN_CODE)


def _date(text: str, latest: tuple[int, int, int]) -> Field:
    """The last date so written that is not after `latest`."""
    try:
        year, month, day = latest[0] // 100 * 100 + int(text[:2]), int(text[2:4]), int(text[4:])
        year -= 100 * ((year, month, day) > latest)
        return Field(date(year, month, day).isoformat())
    except ValueError:
        return Field(None, Status.IMPOSSIBLE_DATE)


def _birth_date(text: str, today: date) -> Field:
    """Unknown parts are fillers. The value is as much of an ISO date as is known."""
    parts = [text[at : at + 2] for at in (0, 2, 4)]
    known = [*parts, "<<"].index("<<")
    stand_ins = ("00", "01", "01")
    filled = "".join(s if part == "<<" else part for part, s in zip(parts, stand_ins, strict=True))
    field = _date(filled, (today.year, today.month, today.day))
    if field.value is None:
        return field
    return Field("-".join(field.value.split("-")[:known]) or None)


def _check_digits(text: str, raw: dict[str, str], layout: Layout) -> list[str]:
    """The names of the digits that disagree. Moves a long number's overflow to where it belongs."""
    digits = {name: text[layout.spans[name].stop] for name in layout.checked}
    readings = {name: [text[layout.covered(name)]] for name in layout.checked}
    overflow, _, rest = raw.get("optional_data", "").partition(FILLER)
    if layout.has_long_numbers and digits["document_number"] == FILLER and len(overflow) > 1:
        head, tail = raw["document_number"], overflow[:-1]
        # Issuers differ on whether the filler between the two parts is weighted.
        readings["document_number"] = [head + tail, head + FILLER + tail]
        digits["document_number"] = overflow[-1]
        raw["document_number"], raw["optional_data"] = head + tail, rest
    if digits.get("optional_data") == FILLER and not raw["optional_data"].strip(FILLER):
        digits["optional_data"] = "0"
    if layout.composite:
        readings["composite"] = ["".join(text[span.start : span.stop] for span in layout.composite)]
        digits["composite"] = text[layout.composite[-1].stop]
    return [
        name
        for name, digit in digits.items()
        if UNREAD not in digit + readings[name][0] and digit not in map(check_digit, readings[name])
    ]


def _is_well_formed(text: str, layout: Layout, fields: dict[str, Field]) -> bool:
    between = set(range(len(text))).difference(*layout.spans.values())
    is_sound = all(field.status.is_sound for field in fields.values())
    return is_sound and all(text[at] == FILLER for at in between)


def parse(lines: Sequence[str], today: date) -> Mrz:
    """`today` settles the centuries."""
    layout, text = layout_of(lines), "".join(lines)
    if layout is None:
        raise InputError(SHAPES)
    if stray := re.search(f"[^{ALPHABET}{UNREAD}]", text):
        raise InputError(
            f"{layout.place(stray.start()).capitalize()} is {stray[0]!r}. "
            "An MRZ has only A-Z, 0-9 and <."
        )
    raw = {name: text[span.start : span.stop] for name, span in layout.spans.items()}
    wrong = _check_digits(text, raw, layout)
    if "name" in raw:
        raw["surname"], _, raw["given_names"] = raw.pop("name").partition(FILLER * 2)
    is_named = _words(raw["surname"] + raw.get("given_names", ""))
    latest_expiry = (today.year + _LONGEST_VALIDITY_YEARS, today.month, today.day)
    readers: dict[str, Callable[[str], Field]] = {
        "document_code": lambda code: _field(
            _words(code), code[0] in layout.first_letters, Status.UNKNOWN_CODE
        ),
        "issuing_state": _state,
        "document_number": lambda number: _field(_words(number), _words(number)),
        "surname": lambda name: _name(name) if is_named else Field("", Status.MALFORMED),
        "given_names": _name,
        "nationality": _state,
        "birth_date": lambda birth: _birth_date(birth, today),
        "sex": lambda sex: _field(sex.replace(FILLER, "X"), sex in SEXES),
        "expiry_date": lambda expiry: _date(expiry, latest_expiry),
        "optional_data": lambda data: Field(_words(data)),
        "optional_data_2": lambda data: Field(_words(data)),
        "personal_number": lambda number: _field(number, number.isdigit()),
        "version": lambda number: _field(number, number.isdigit()),
    }
    fields = {name: read(raw[name]) for name, read in readers.items() if name in raw}
    fields |= excused(layout.format, fields)
    for name in fields.keys() & wrong:
        fields[name] = Field(fields[name].value, Status.WRONG_CHECK_DIGIT)
    fields |= {name: Field(None, Status.UNREAD) for name in fields if UNREAD in raw[name]}
    # With no check digit at all, the shape of each field is all that can vouch for the text.
    is_vouched = bool(layout.checked) or _is_well_formed(text, layout, fields)
    is_valid = is_vouched and not wrong and UNREAD not in text
    return Mrz(layout.format, tuple(lines), fields, tuple(wrong), is_valid)
