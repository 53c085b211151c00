"""Where each field lies in each format (Doc 9303, parts 4 to 7). Offsets run on across lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ<"
FILLER = "<"
SEXES = "MFX<"

_LETTER_FIELDS = (
    "document_code",
    "issuing_state",
    "name",
    "surname",
    "given_names",
    "nationality",
    "sex",
)
_DIGIT_FIELDS = ("birth_date", "expiry_date")


@dataclass(frozen=True)
class Layout:
    format: str
    rows: int
    length: int
    first_letters: str
    spans: Mapping[str, range]
    # Each of these is followed by its check digit.
    checked: Sequence[str] = ("document_number", "birth_date", "expiry_date")
    # What the composite digit covers. The digit follows the last span.
    composite: Sequence[range] = ()
    has_long_numbers: bool = False

    @cached_property
    def digit_positions(self) -> frozenset[int]:
        digits = {at for name in _DIGIT_FIELDS for at in self.spans.get(name, ())}
        digits |= {self.spans[name].stop for name in self.checked}
        return frozenset(digits | {span.stop for span in self.composite[-1:]})

    @cached_property
    def letter_positions(self) -> frozenset[int]:
        # Except on a passport, the second character is the issuer's to choose: C1 is a green card.
        letters = {at for name in _LETTER_FIELDS for at in self.spans.get(name, ())}
        return frozenset(letters if self.first_letters == "P" else letters - {1})


def _two_lines(length: int, optional: int) -> dict[str, range]:
    return {
        "document_code": range(2),
        "issuing_state": range(2, 5),
        "name": range(5, length),
        "document_number": range(length, length + 9),
        "nationality": range(length + 10, length + 13),
        "birth_date": range(length + 13, length + 19),
        "sex": range(length + 20, length + 21),
        "expiry_date": range(length + 21, length + 27),
        "optional_data": range(length + 28, length + 28 + optional),
    }


_TD1_SPANS = {
    "document_code": range(2),
    "issuing_state": range(2, 5),
    "document_number": range(5, 14),
    "optional_data": range(15, 30),
    "birth_date": range(30, 36),
    "sex": range(37, 38),
    "expiry_date": range(38, 44),
    "nationality": range(45, 48),
    "optional_data_2": range(48, 59),
    "name": range(60, 90),
}

LAYOUTS = (
    Layout(
        "TD1",
        3,
        30,
        "ACI",
        _TD1_SPANS,
        composite=(range(5, 37), range(38, 45), range(48, 59)),
        has_long_numbers=True,
    ),
    Layout(
        "TD2",
        2,
        36,
        "ACI",
        _two_lines(36, 7),
        composite=(range(36, 46), range(49, 56), range(57, 71)),
        has_long_numbers=True,
    ),
    Layout(
        "TD3",
        2,
        44,
        "P",
        _two_lines(44, 14),
        checked=("document_number", "birth_date", "expiry_date", "optional_data"),
        composite=(range(44, 54), range(57, 64), range(65, 87)),
    ),
    Layout("MRV-A", 2, 44, "V", _two_lines(44, 16)),
    Layout("MRV-B", 2, 36, "V", _two_lines(36, 8)),
)
# France's card from before 2021 has TD2's shape and fields of its own, with no date of expiry.
FRENCH_ID = Layout(
    "FRA-ID",
    2,
    36,
    "I",
    {
        "document_code": range(2),
        "issuing_state": range(2, 5),
        "surname": range(5, 30),
        "optional_data": range(30, 36),
        "document_number": range(36, 48),
        "given_names": range(49, 63),
        "birth_date": range(63, 69),
        "sex": range(70, 71),
    },
    checked=("document_number", "birth_date"),
    composite=(range(71),),
)


def layout_of(lines: Sequence[str]) -> Layout | None:
    """By shape; a first letter V tells a visa from the other format of that shape."""
    fitting = [
        each for each in LAYOUTS if [len(line) for line in lines] == [each.length] * each.rows
    ]
    if fitting and fitting[0].length == FRENCH_ID.length and lines[0].startswith("IDFRA"):
        return FRENCH_ID
    return fitting[-1 if lines[0][0] == "V" else 0] if fitting else None
