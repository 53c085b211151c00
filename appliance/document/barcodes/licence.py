"""The PDF417 on North American driving licences and identity cards (AAMVA). Nothing signs it."""

import re
from datetime import date

from appliance.chip.errors import parsing

# Scanners drop or change the control characters after the @.
START = re.compile(r"@?[\s\x00-\x1f]{0,8}(?:ANSI ?|AAMVA)(\d{6})(\d\d)", re.A)
# Issuers often get the subfiles' offsets wrong, so the table of them is only skipped.
_FIRST_ELEMENT = re.compile(r"\d{2,4}(?:[A-Z]{2}\d{8})+[\s\x1e]*(DL|ID|EN)?(?=D[A-Z]{2})", re.A)
_ELEMENTS = {
    "document_number": ("DAQ",),
    "surname": ("DCS", "DAB"),
    "first_name": ("DAC", "DCT"),
    "middle_names": ("DAD",),
    "suffix": ("DCU", "DAE"),
    "birth_date": ("DBB",),
    "issue_date": ("DBD",),
    "expiry_date": ("DBA",),
    "sex": ("DBC",),
    "street": ("DAG",),
    "city": ("DAI",),
    "jurisdiction": ("DAJ",),
    "postal_code": ("DAK",),
    "country": ("DCG",),
    "vehicle_class": ("DCA", "DAR"),
}
_SEXES = {"1": "M", "2": "F", "9": "X"}
_UNKNOWN = ("", "NONE", "unavl", "UNAVL")


def _date(text: str) -> str | None:
    """The United States put the year last and Canada first. No month is 19 or 20."""
    digits = re.sub("[-/]", "", text)
    try:
        return str(date.fromisoformat(digits if digits[:2] > "12" else digits[4:] + digits[:4]))
    except ValueError:
        return None


def parse_licence(text: str) -> dict[str, object]:
    with parsing("The driving licence"):
        if not (header := START.match(text)) or not (
            first := _FIRST_ELEMENT.match(text, header.end())
        ):
            raise ValueError("its header is cut short")
        elements: dict[str, str] = {}
        for line in re.split(r"[\r\n\x1e]+", text[first.end() :]):
            if re.match("D[A-Z]{2}", line := line.strip()):
                elements.setdefault(line[:3], line[3:].strip())
        # The first versions have the whole name in one element.
        parts = re.split("[,$@]", elements.get("DAA", ""), maxsplit=2)
        known = dict(zip(("DAB", "DAC", "DAD"), map(str.strip, parts), strict=False)) | elements
        fields = {
            name: next((known[code] for code in codes if known.get(code, "") not in _UNKNOWN), None)
            for name, codes in _ELEMENTS.items()
        }
        if not (fields["document_number"] and fields["surname"]):
            raise ValueError("it lacks the number or the name. Keep its line breaks")
    given = " ".join(filter(None, (fields.pop("first_name"), fields.pop("middle_names"))))
    return {
        "issuer_id": header[1],
        "version": int(header[2]),
        "document_code": first[1],
        **fields,
        **{name: _date(value) for name, value in fields.items() if value and "_date" in name},
        "given_names": " ".join(given.replace(",", " ").split()),
        "sex": _SEXES.get(fields["sex"] or "", fields["sex"]),
        "elements": elements,
    }
