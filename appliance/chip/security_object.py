"""EF.SOD: the issuer's signature over a hash of each data group."""

from dataclasses import dataclass
from typing import Any, ClassVar

from asn1crypto import algos, core

from appliance.chip import tlv
from appliance.chip.errors import parsing
from appliance.chip.pki.signed_data import SignedData, parse_signed_data

LARGEST_BYTES = 64_000
CONTENT_TYPE = "2.23.136.1.1.1"
# Issuers have also used ICAO's earlier identifier, a Dutch printer's, and that of plain data.
_CONTENT_TYPES = (CONTENT_TYPE, "1.3.27.1.1.1", "1.2.528.1.1006.1.20.1", "1.2.840.113549.1.7.1")


class _GroupHash(core.Sequence):
    _fields: ClassVar[Any] = [("number", core.Integer), ("hash", core.OctetString)]


class _GroupHashes(core.SequenceOf):
    _child_spec = _GroupHash


class LdsSecurityObject(core.Sequence):
    _fields: ClassVar[Any] = [
        ("version", core.Integer),
        ("algorithm", algos.DigestAlgorithm),
        ("hashes", _GroupHashes),
        ("lds_version", core.Any, {"optional": True}),
    ]


@dataclass(frozen=True, repr=False)
class SecurityObject:
    signed: SignedData
    hash: str
    hashes: dict[int, bytes]


def parse_sod(data: bytes) -> SecurityObject:
    """With the tag that it has on the chip, or without. Raises FaultError."""
    with parsing("EF.SOD"):
        if len(data.rstrip(b"\0\xff")) > LARGEST_BYTES:
            raise ValueError(f"it is past {LARGEST_BYTES // 1000} kB")
        if data[:1] not in (b"\x77", b"\x30"):
            raise ValueError("it does not start with the tag 77. Give its bytes, and not their hex")
        tag, start, _ = tlv.header_at(data, 0)
        signed = parse_signed_data(data[start if tag == 0x77 else 0 : LARGEST_BYTES])
        if signed.content_type not in _CONTENT_TYPES:
            raise ValueError("what is signed is not a security object")
        content = tlv.load(LdsSecurityObject, signed.content)
        hashes = {each["number"].native: each["hash"].native for each in content["hashes"]}
        if len(hashes) != len(content["hashes"]) or not all(1 <= each <= 16 for each in hashes):
            raise ValueError("a data group is listed twice, or does not exist")
        return SecurityObject(signed, content["algorithm"]["algorithm"].native, hashes)
