"""The format of a visible digital seal (Doc 9303 part 13). `appliance.chip.seals` verifies one."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from appliance.chip import tlv
from appliance.chip.errors import parsing
from appliance.document.mrz.layouts import FILLER, LINE_LENGTHS
from appliance.document.mrz.parse import parse
from appliance.errors import InputError
from rules.facts import Mrz

# Then the version, less one: 3 or 4.
START = re.compile(rb"\xdc[\x02\x03]")
# The three shifts come first. A seal uses only the first, to fill out its last pair of bytes.
C40 = "\0\1\2 0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
SINGLE_CHARACTER, SIGNATURE_TAG = 0xFE, 0xFF
# These German signers give version 3's reference under version 4's number.
_OLD_REFERENCES = ("DEME", "DES1")
_PROFILES = tomllib.loads(Path(__file__).with_name("seal_profiles.toml").read_text("utf-8"))
# A line's length by the text's. A visa's seal stops before the optional data.
_VISA_LINES = {64: 36, 72: 44}


@dataclass(frozen=True, repr=False)
class Seal:
    version: int
    issuing_state: str
    signer: str  # a country, and a name within it
    certificate: int  # its serial number
    issue_date: date
    signature_date: date
    profile: str
    type: str | None
    features: dict[str, str | int]
    mrz: Mrz | None
    message: bytes
    signature: bytes


def _c40(data: bytes) -> str:
    if len(data) % 2:
        raise ValueError("text has an odd number of bytes")
    text = ""
    for high, low in zip(data[::2], data[1::2], strict=True):
        if high == SINGLE_CHARACTER:
            text += chr(low - 1)
        else:
            value = high * 256 + low - 1
            text += C40[value // 1600] + C40[value // 40 % 40] + C40[value % 40]
    if not re.fullmatch("[ 0-9A-Z<]*", text := text.removesuffix("\0")):
        raise ValueError("text is not in C40")
    return text


_CODINGS: dict[str, Callable[[bytes], str | int]] = {
    "c40": lambda data: _c40(data).strip(),
    "utf8": lambda data: data.decode(),
    "number": lambda data: int.from_bytes(data[:4]),
    "hex": bytes.hex,
}


def _date(data: bytes) -> date:
    month_and_day, year = divmod(int.from_bytes(data), 10_000)
    return date(year, *divmod(month_and_day, 100))


def _as_mrz(value: bytes, today: date) -> Mrz | None:
    try:
        text = _c40(value).replace(" ", FILLER)
        length = (LINE_LENGTHS | _VISA_LINES if text[0] == "V" else LINE_LENGTHS)[len(text)]
        lines = [text[at : at + length].ljust(length, FILLER) for at in range(0, len(text), length)]
        return parse(lines, today)
    except (ValueError, LookupError, InputError):
        return None


def _signer(data: bytes) -> tuple[str, str, int]:
    """Its identifier, its certificate's reference, and where the two end."""
    start = _c40(data[4:8])
    if data[1] == 2 or start[:4] in _OLD_REFERENCES:
        return start[:4], _c40(data[4:10])[4:], 10
    length = int(start[4:], 16)
    end = 8 + (length + 2) // 3 * 2
    return start[:4], _c40(data[8:end])[:length], end


def _features(data: bytes, at: int) -> tuple[dict[int, bytes], int]:
    """By tag; and where the signature starts.

    Version 3 gives every length in one byte, and some seals of version 4 give 128 so too.
    """
    found: dict[int, bytes] = {}
    while data[at] != SIGNATURE_TAG:
        is_short = data[1] == 2 or data[at + 1] == 128
        start, end = (at + 2, at + 2 + data[at + 1]) if is_short else tlv.length_at(data, at + 1)
        if end is None or data[at] in found:
            raise ValueError("a feature is repeated")
        found[data[at]], at = data[start:end], end
    return found, at


def parse_seal(data: bytes, today: date) -> Seal:
    with parsing("The seal"):
        if not START.match(data):
            raise ValueError("it is not of version 3 or 4")
        try:
            signer, reference, at = _signer(data)
            values, signed_length = _features(data, at + 8)
        except IndexError as error:
            raise ValueError("it ends early, or its header is not in C40") from error
        start, end = tlv.length_at(data, signed_length + 1)
        if end is None or data[end:].strip():
            raise ValueError("more follows its signature")
        profile = data[at + 6 : at + 8].hex()
        known, features, mrz = _PROFILES.get(profile, {}), {}, None
        for tag, value in values.items():
            name, coding = known.get("features", {}).get(str(tag), (f"feature_{tag}", "hex"))
            if coding == "hex" and not mrz and (mrz := _as_mrz(value, today)):
                continue
            features[name] = _CODINGS[coding](value)
        return Seal(
            version=data[1] + 1,
            issuing_state=_c40(data[2:4]).rstrip("< "),
            signer=signer,
            certificate=int(reference, 16),
            issue_date=_date(data[at : at + 3]),
            signature_date=_date(data[at + 3 : at + 6]),
            profile=profile,
            type=known.get("type"),
            features=features,
            mrz=mrz,
            message=data[:signed_length],
            signature=data[start:end],
        )
