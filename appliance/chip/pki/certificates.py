"""Certificates (Doc 9303 part 12), read whole into plain values."""

import hashlib
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any

from asn1crypto import core, parser, x509

from appliance.chip import tlv
from appliance.chip.errors import FaultError, parsing
from appliance.chip.pki.keys import PublicKey, public_key
from appliance.chip.pki.signatures import Signature
from rules.flaws import Flaw

LARGEST_BYTES = 16_000
LIST_SIGNING, SEAL_SIGNING = "2.23.136.1.1.3", "2.23.136.1.1.11.1"
DOCUMENT_TYPES = "2.23.136.1.1.6.2"
# Those that may be critical. Doc 9303 asks nothing of a unit for the last four.
_UNDERSTOOD = {
    *("basic_constraints", "key_usage", "extended_key_usage", DOCUMENT_TYPES),
    *("key_identifier", "authority_key_identifier"),
    *("certificate_policies", "subject_alt_name", "issuer_alt_name", "private_key_usage_period"),
}


@dataclass(frozen=True)
class Certificate:
    der: bytes = field(repr=False)
    serial: int
    subject: str  # as `name_key` gives it
    issuer: str
    country: str
    common_name: str
    not_before: date
    not_after: date
    key_info: bytes = field(repr=False)
    key_id: str | None
    issuer_key_id: str | None
    is_ca: bool
    usages: frozenset[str] | None
    extended_usages: frozenset[str] | None
    document_types: tuple[str, ...] | None
    unknown_critical: tuple[str, ...]
    signature: Signature = field(repr=False)

    @cached_property
    def key(self) -> PublicKey:
        """Raises FaultError."""
        return public_key(self.key_info)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.der).hexdigest()

    @property
    def label(self) -> str:
        return f"{self.common_name or self.subject} ({self.country or 'no country'})"

    def may(self, usage: str) -> bool:
        return self.usages is None or usage in self.usages

    @property
    def can_anchor(self) -> bool:
        return self.is_ca and self.may("key_cert_sign")


def _attributes(name: x509.Name) -> list[tuple[str, str]]:
    pairs = [(each["type"].native, each["value"].native) for part in name.chosen for each in part]
    return [(kind, " ".join(str(value).split())) for kind, value in pairs]


def name_key(name: x509.Name) -> str:
    """The same whatever the order, case, spacing or string type, all of which issuers vary."""
    return ", ".join(sorted(f"{kind}={value}".casefold() for kind, value in _attributes(name)))


def moment(time: Any) -> datetime:
    if not isinstance(time.native, datetime) or time.native.tzinfo is None:
        raise ValueError("a time is out of range, or has no zone")
    return time.native


def signature_over(body: core.Sequence, value: core.BitString) -> Signature:
    """Of a certificate or CRL. `dump` can encode afresh, so the bytes are taken as they came."""
    message = parser.emit(0, 1, 16, body.contents)
    if value.contents[:1] != b"\0":
        raise ValueError("its signature is not whole bytes")
    return Signature.declared(message, value.contents[1:], body["signature"])


def extensions_of(listed: Any) -> dict[str, Any]:
    found = {each["extn_id"].native: each for each in listed}
    if len(found) != len(listed):
        raise ValueError("an extension is repeated")
    return found


def extension_value(extension: Any) -> Any:
    """It lies in a string of bytes, which `tlv.load` does not look into."""
    tlv.extent(tlv.descend(extension.contents, 0x04))
    return extension["extn_value"]


def issuer_key_id(extensions: dict[str, Any]) -> str | None:
    found = extensions.get("authority_key_identifier")
    key_id: bytes | None = extension_value(found).parsed["key_identifier"].native if found else None
    return key_id.hex() if key_id else None


def _document_types(encoded: bytes) -> tuple[str, ...]:
    codes = tlv.elements(tlv.descend(encoded, 0x30, 0x31))
    return tuple(code.decode("ascii").rstrip("< ") for _, code in codes)


def parse_certificate(der: bytes) -> Certificate:
    with parsing("A certificate"):
        if len(der) > LARGEST_BYTES:
            raise ValueError(f"it is past {LARGEST_BYTES // 1000} kB")
        whole = tlv.load(x509.Certificate, der)
        body = whole["tbs_certificate"]
        signature = signature_over(body, whole["signature_value"])
        extensions, subject = extensions_of(body["extensions"]), dict(_attributes(body["subject"]))

        def value(name: str) -> Any:
            return extension_value(extensions[name]).native if name in extensions else None

        usages, extended = value("key_usage"), value("extended_key_usage")
        is_ca = bool((value("basic_constraints") or {}).get("ca"))
        # Only a signer's document types count, and one country signer's are malformed.
        types = None if is_ca else value(DOCUMENT_TYPES)
        unknown = extensions.keys() - _UNDERSTOOD
        return Certificate(
            der=der,
            serial=body["serial_number"].native,
            subject=name_key(body["subject"]),
            issuer=name_key(body["issuer"]),
            country=subject.get("country_name", "").upper(),
            common_name=subject.get("common_name", ""),
            not_before=moment(body["validity"]["not_before"]).date(),
            not_after=moment(body["validity"]["not_after"]).date(),
            key_info=parser.emit(0, 1, 16, body["subject_public_key_info"].contents),
            key_id=(value("key_identifier") or b"").hex() or None,
            issuer_key_id=issuer_key_id(extensions),
            is_ca=is_ca,
            usages=None if usages is None else frozenset(usages),
            extended_usages=None if extended is None else frozenset(extended),
            document_types=None if types is None else _document_types(types),
            unknown_critical=tuple(sorted(n for n in unknown if extensions[n]["critical"].native)),
            signature=signature,
        )


def require_valid(certificate: Certificate, today: date) -> None:
    """It is good through its first and last days."""
    if today > certificate.not_after:
        reason = f"{certificate.label} expired on {certificate.not_after}."
        raise FaultError(Flaw.SIGNER_EXPIRED, reason)
    if today < certificate.not_before:
        reason = f"{certificate.label} is not valid until {certificate.not_before}."
        raise FaultError(Flaw.SIGNER_NOT_YET_VALID, reason)
