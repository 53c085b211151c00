"""What a file for the trust store holds: master lists, certificates and CRLs, in DER or PEM."""

import base64
import hashlib
from dataclasses import dataclass
from pathlib import Path

from appliance.chip import tlv
from appliance.chip.errors import FaultError, parsing
from appliance.chip.pki.certificates import Certificate, parse_certificate
from appliance.chip.pki.crls import Crl, parse_crl
from appliance.chip.pki.signed_data import SignedData, parse_signed_data
from appliance.errors import InputError
from appliance.text import decoded
from rules.flaws import Flaw

LARGEST_BYTES = 16_000_000
MOST_ITEMS = 5000
MASTER_LIST = "2.23.136.1.1.2"
_SEQUENCE, _SET, _OID, _TIMES = 0x30, 0x31, 0x06, (0x17, 0x18)
type Item = Certificate | Crl | SignedData


@dataclass(frozen=True)
class Source:
    sha256: str
    items: list[Item]


def _item(der: bytes) -> Item:
    """A list starts with an identifier, and a CRL has a time where a certificate has none."""
    with parsing("It"):
        _, start, _ = tlv.header_at(der, 0)
        tag, _, _ = tlv.header_at(der, start)
        if tag == _OID:
            if (signed := parse_signed_data(der)).content_type != MASTER_LIST:
                raise ValueError("what is signed is not a master list")
            return signed
        body = tlv.descend(der, _SEQUENCE, _SEQUENCE)
        tags = [tag for _, (tag, _) in zip(range(4), tlv.elements(body), strict=False)]
    return parse_crl(der) if set(tags) & set(_TIMES) else parse_certificate(der)


def _blocks(data: bytes) -> list[bytes]:
    """DER starts with a sequence whose length takes more than one byte, and no text does."""
    if data[:1] == b"0" and data[1:2] >= b"\x80":
        with parsing("It"):
            if data[(end := tlv.extent(data)) :].strip(b"\0\r\n "):
                raise ValueError("more follows its end. Import DER files one at a time")
        return [data[:end]]
    text = decoded(data)
    if "-----BEGIN " not in text:
        reason = "It is no master list, certificate or CRL in DER or PEM. LDIF is not read."
        raise FaultError(Flaw.MALFORMED, reason)
    if "PRIVATE KEY-----" in text:
        raise FaultError(Flaw.MALFORMED, "It holds a private key. Give the certificate alone.")
    with parsing("Its PEM"):
        if len(blocks := text.split("-----BEGIN ")[1:]) > MOST_ITEMS:
            raise ValueError(f"it has more than {MOST_ITEMS:,} blocks")
        # asn1crypto's own reader takes quadratic time.
        parts = [block.split("-----", 2) for block in blocks]
        if not all(len(each) == 3 and each[2].startswith("END ") for each in parts):
            raise ValueError("a block is cut short")
        return [base64.b64decode(each[1]) for each in parts]


def source_of(data: bytes) -> Source:
    """Raises FaultError."""
    return Source(hashlib.sha256(data).hexdigest(), [_item(der) for der in _blocks(data)])


def listed_certificates(master_list: SignedData) -> list[Certificate]:
    with parsing("The master list"):
        held = tlv.descend(master_list.content, _SEQUENCE, _SET)
        found, at = list[Certificate](), 0
        while at < len(held):
            if len(found) == MOST_ITEMS or (end := tlv.header_at(held, at)[2]) is None:
                raise ValueError(f"it is not DER, or has more than {MOST_ITEMS:,} certificates")
            found.append(parse_certificate(held[at:end]))
            at = end
        return found


def read_source(path: Path) -> Source:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_BYTES + 1)
        if len(data) > LARGEST_BYTES:
            raise InputError(f"larger than {LARGEST_BYTES // 10**6} MB.", path)
        return source_of(data)
    except OSError as error:
        raise InputError(f"{error.strerror}. Give the path of a file.", path) from error
    except FaultError as error:
        raise InputError(str(error), path) from error
