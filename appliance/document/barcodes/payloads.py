"""A barcode's content, from a picture or as a scanner typed it, and the kind of content it is."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from functools import partial

from appliance.chip.errors import attempt
from appliance.document.barcodes import boarding_pass, licence, seal
from appliance.errors import InputError
from appliance.text import decoded
from rules.pass_checks import BoardingPass

# The largest symbol holds 7,089 characters.
LONGEST_TEXT_BYTES = 64_000
# A scanner may frame its text, and name the symbology first, as in ]L2.
_PREFIX = re.compile(r"[\s\ufeff\x02\"']*(\][A-Za-z]\w)?")
_SEAL_IN_HEX = re.compile(r"dc ?0[23](?: ?[0-9a-f]{2})+", re.I)


class Kind(StrEnum):
    BOARDING_PASS = "BCBP"
    LICENCE = "AAMVA"
    SEAL = "VDS"
    OTHER = "other"


@dataclass(frozen=True)
class Code:
    symbology: str | None  # None for a scanner's text
    payload: bytes = field(repr=False)
    corners: tuple[tuple[float, float], ...] = field(default=(), compare=False)  # in its picture

    @property
    def text(self) -> str:
        """Latin-1 is every symbology's default, and keeps each field in its place."""
        return self.payload.decode("latin-1")

    @property
    def kind(self) -> Kind:
        if seal.START.match(self.payload):
            return Kind.SEAL
        if licence.START.match(self.text):
            return Kind.LICENCE
        is_a_pass = boarding_pass.START.match(self.text) and len(self.payload) > 30
        return Kind.BOARDING_PASS if is_a_pass else Kind.OTHER


def _code(text: str) -> Code:
    text = _PREFIX.sub("", text, count=1).rstrip("\r\n\x03")
    if _SEAL_IN_HEX.fullmatch(text.strip()):
        return Code(None, bytes.fromhex(text.strip()))
    return Code(None, text.encode("latin-1", "replace"))


def scanned(data: bytes) -> list[Code]:
    """A seal, a licence, or a pass or a seal in hex on each line. Other lines are passed over."""
    if len(data) > LONGEST_TEXT_BYTES:
        raise InputError(f"the text is past {LONGEST_TEXT_BYTES // 1000} kB. Give one barcode's.")
    if seal.START.match(raw := re.sub(rb"\A\]d\w", b"", data)):
        return [Code(None, raw)]
    text = decoded(data)
    if start := licence.START.search(text):
        return [_code(text[start.start() :])]
    codes = map(_code, re.split(r"[\r\n]+", text))
    return [code for code in codes if code.kind is not Kind.OTHER]


def passes_among(codes: Iterable[Code], today: date) -> list[BoardingPass]:
    texts = (code.text for code in codes if code.kind is Kind.BOARDING_PASS)
    read = (attempt(partial(boarding_pass.parse_boarding_pass, text, today)) for text in texts)
    return [each for each in read if isinstance(each, BoardingPass)]
