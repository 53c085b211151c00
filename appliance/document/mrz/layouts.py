"""Where each field lies (Doc 9303, and three national ones). Offsets run across lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ<"
FILLER = "<"
SEXES = "MFX<"
UNREAD = "?"  # in text: a character that its sender could not read
SHAPES = (
    "An MRZ has 3 lines of 30, or 2 of 36 or 44; a French driving licence has 30 that begin D1FRA, "
    "and a Swiss one 9, 30 that begin FACHE, and 30."
)

_LETTER_FIELDS = (
    "document_code",
    "issuing_state",
    "name",
    "surname",
    "given_names",
    "nationality",
    "sex",
)
_DIGIT_FIELDS = ("birth_date", "expiry_date", "personal_number", "version")


@dataclass(frozen=True)
class Layout:
    format: str
    lengths: tuple[int, ...]  # of its lines
    first_letters: str
    spans: Mapping[str, range]
    # Each of these is followed by its check digit.
    checked: Sequence[str] = ("document_number", "birth_date", "expiry_date")
    # What the composite digit covers. The digit follows the last span.
    composite: Sequence[range] = ()
    has_long_numbers: bool = False
    # A national format is known by its document code and state.
    marker: str = ""
    # Where a field's check digit also covers everything before the field.
    digits_cover_prefix: bool = False

    @cached_property
    def starts(self) -> tuple[int, ...]:
        return (0, *accumulate(self.lengths))

    def covered(self, name: str) -> slice:
        """What this field's check digit is computed over."""
        span = self.spans[name]
        return slice(0 if self.digits_cover_prefix else span.start, span.stop)

    def wrap(self, text: str) -> list[str]:
        return [text[start:stop] for start, stop in pairwise(self.starts)]

    def place(self, at: int) -> str:
        row = sum(at >= start for start in self.starts)
        return f"line {row}, character {at - self.starts[row - 1] + 1}"

    @cached_property
    def digit_positions(self) -> frozenset[int]:
        digits = {at for name in _DIGIT_FIELDS for at in self.spans.get(name, ())}
        digits |= {self.spans[name].stop for name in self.checked}
        return frozenset(digits | {span.stop for span in self.composite[-1:]})

    @cached_property
    def letter_positions(self) -> frozenset[int]:
        # Except on a passport, the second character is the issuer's to choose: C1 is a green card.
        letters = {at for name in _LETTER_FIELDS for at in self.spans.get(name, ())}
        chosen = set() if self.first_letters == "P" else {self.spans["document_code"][1]}
        return frozenset(letters - chosen)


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

_ICAO = (
    Layout(
        "TD1",
        (30, 30, 30),
        "ACI",
        _TD1_SPANS,
        composite=(range(5, 37), range(38, 45), range(48, 59)),
        has_long_numbers=True,
    ),
    Layout(
        "TD2",
        (36, 36),
        "ACI",
        _two_lines(36, 7),
        composite=(range(36, 46), range(49, 56), range(57, 71)),
        has_long_numbers=True,
    ),
    Layout(
        "TD3",
        (44, 44),
        "P",
        _two_lines(44, 14),
        checked=("document_number", "birth_date", "expiry_date", "optional_data"),
        composite=(range(44, 54), range(57, 64), range(65, 87)),
    ),
    Layout("MRV-A", (44, 44), "V", _two_lines(44, 16)),
    Layout("MRV-B", (36, 36), "V", _two_lines(36, 8)),
)
# By the length of the whole text, which a chip or a seal holds with no line breaks.
LINE_LENGTHS = {sum(each.lengths): each.lengths[0] for each in _ICAO}
# France's card from before 2021 has TD2's shape and fields of its own, with no date of expiry.
_FRENCH_ID = Layout(
    "FRA-ID",
    (36, 36),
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
    marker="IDFRA",
)
_FRENCH_LICENCE = Layout(
    "FRA-DL",
    (30,),
    "D",
    {
        "document_code": range(2),
        "issuing_state": range(2, 5),
        "document_number": range(5, 14),
        "expiry_date": range(15, 21),
        "surname": range(21, 29),
    },
    checked=("document_number",),
    composite=(range(29),),
    marker="D1FRA",
    digits_cover_prefix=True,
)
# It has no check digit. Its number ends in the letter of its language.
SWISS_LICENCE = Layout(
    "CHE-DL",
    (9, 30, 30),
    "F",
    {
        "document_number": range(9),
        "document_code": range(9, 11),
        "issuing_state": range(11, 14),
        "personal_number": range(14, 23),
        "version": range(23, 26),
        "birth_date": range(28, 34),
        "name": range(39, 69),
    },
    checked=(),
    marker="FACHE",
)
LAYOUTS = {each.format: each for each in (*_ICAO, _FRENCH_ID, _FRENCH_LICENCE, SWISS_LICENCE)}


def layout_of(lines: Sequence[str]) -> Layout | None:
    """By shape, then by marker. A first letter V tells a visa from others of its shape."""
    lengths, text = tuple(map(len, lines)), "".join(lines)
    fitting = [
        each
        for each in LAYOUTS.values()
        if each.lengths == lengths and text.startswith(each.marker, each.spans["document_code"][0])
    ]
    return max(
        fitting,
        key=lambda each: (each.marker, (each.first_letters == "V") == (text[0] == "V")),
        default=None,
    )
