"""CMS signed data (RFC 5652), which wraps both EF.SOD and a master list."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from asn1crypto import cms, core, parser

from appliance.chip import tlv
from appliance.chip.errors import FaultError
from appliance.chip.pki.certificates import Certificate, moment, name_key, parse_certificate
from appliance.chip.pki.signatures import Signature, known_hash
from rules.flaws import Flaw

_MOST_CERTIFICATES = 16


@dataclass(frozen=True, repr=False)
class SignedData:
    content_type: str
    content: bytes
    signer: Certificate | None  # as it claims: nothing here makes it trusted
    signed_at: datetime | None
    hash: str
    digest: bytes
    signature: Signature

    def verified_signer(self) -> Certificate:
        """Raises FaultError unless the content is as its signer signed it."""
        if self.signer is None:
            raise FaultError(Flaw.NO_SIGNER, "It does not hold its signer's certificate.")
        if hashlib.new(known_hash(self.hash), self.content).digest() != self.digest:
            raise FaultError(Flaw.BAD_SIGNATURE, "Its content was changed after it was signed.")
        if not self.signature.is_by(self.signer.key):
            raise FaultError(Flaw.BAD_SIGNATURE, "Its signature is not its signer's.")
        return self.signer


def _is_named(certificate: Certificate, identifier: cms.SignerIdentifier) -> bool:
    named = identifier.chosen
    if identifier.name == "subject_key_identifier":
        return bool(certificate.key_id == named.native.hex())
    is_its_number = certificate.serial == named["serial_number"].native
    return is_its_number and certificate.issuer == name_key(named["issuer"])


def _signer(identifier: cms.SignerIdentifier, held: Any) -> Certificate | None:
    """Some issuers misspell the identifier. It is not signed, so the only candidate will do."""
    if len(held) > _MOST_CERTIFICATES:
        raise ValueError(f"it holds more than {_MOST_CERTIFICATES} certificates")
    candidates = []
    for choice in held:
        if choice.name == "certificate":
            each = parse_certificate(parser.emit(0, 1, 16, choice.chosen.contents))
            if _is_named(each, identifier):
                return each
            candidates += [] if each.is_ca else [each]
    return candidates[0] if len(candidates) == 1 else None


def _content(held: Any) -> bytes:
    """Version 1 leaves its type open."""
    octets = held.parsed if isinstance(held, core.Any) else held
    if not isinstance(octets, core.OctetString | core.ParsableOctetString):
        raise ValueError("it has no content")
    return bytes(octets)


def parse_signed_data(der: bytes) -> SignedData:
    """For use within `parsing`. Of several signers, only the first counts."""
    outer = tlv.load(cms.ContentInfo, der)
    if outer["content_type"].native != "signed_data" or not outer["content"]["signer_infos"]:
        raise ValueError("it is not signed. From a .p7b, give the certificates as PEM")
    signed = outer["content"]
    info, inner = signed["signer_infos"][0], signed["encap_content_info"]
    # They are signed under the tag of a set, and in the order in which they came.
    message = parser.emit(0, 1, 17, info["signed_attrs"].contents)
    attributes = {each["type"].native: each["values"] for each in info["signed_attrs"]}
    if len(attributes) != len(info["signed_attrs"]):
        raise ValueError("a signed attribute is repeated")
    if not attributes.keys() >= {"content_type", "message_digest"}:
        raise ValueError("its signed attributes lack the content's type or digest")
    [content_type], [digest] = attributes["content_type"], attributes["message_digest"]
    if content_type.dotted != inner["content_type"].dotted:
        raise ValueError("its content is not of the type that was signed")
    # asn1crypto would parse some other types' content, and with no limits.
    if inner["content_type"].native not in ("data", content_type.dotted):
        raise ValueError("its content is of another type")
    hash_name = info["digest_algorithm"]["algorithm"].native
    value, algorithm = info["signature"].native, info["signature_algorithm"]
    return SignedData(
        content_type=content_type.dotted,
        content=_content(inner["content"]),
        signer=_signer(info["sid"], signed["certificates"]),
        signed_at=moment(attributes["signing_time"][0]) if "signing_time" in attributes else None,
        hash=hash_name,
        digest=digest.native,
        signature=Signature.declared(message, value, algorithm, hash_name),
    )
