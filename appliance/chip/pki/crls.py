"""Certificate revocation lists."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from asn1crypto import crl

from appliance.chip import tlv
from appliance.chip.errors import parsing
from appliance.chip.pki import certificates
from appliance.chip.pki.certificates import extension_value, extensions_of, moment, name_key
from appliance.chip.pki.signatures import Signature

_SCOPE = "issuing_distribution_point"
_UNDERSTOOD = {"authority_key_identifier", "crl_number", "issuer_alt_name", _SCOPE}
_LONGEST_NUMBER_BITS = 512


@dataclass(frozen=True, repr=False)
class Crl:
    issuer: str
    former_names: tuple[str, ...]
    issuer_key_id: str | None
    this_update: datetime
    next_update: datetime | None
    number: int
    serials: frozenset[int]
    signature: Signature
    sha256: str


def parse_crl(der: bytes) -> Crl:
    with parsing("The CRL"):
        whole = tlv.load(crl.CertificateList, der)
        body = whole["tbs_cert_list"]
        signature = certificates.signature_over(body, whole["signature"])
        if len(body["crl_extensions"].contents) > certificates.LARGEST_BYTES:
            raise ValueError("its extensions are too long")
        extensions = extensions_of(body["crl_extensions"])
        for name in extensions.keys() - _UNDERSTOOD:
            # A delta, or one part of a CRL, would pass for the whole.
            if extensions[name]["critical"].native or name == "delta_crl_indicator":
                raise ValueError(f"it has the extension {name}, and only a complete CRL will do")
        values = {n: extension_value(extensions[n]).parsed for n in extensions.keys() & _UNDERSTOOD}
        scope = values[_SCOPE].native if _SCOPE in values else {}
        if any(value for name, value in scope.items() if name != "distribution_point"):
            raise ValueError("it covers only some certificates, and only a complete CRL will do")
        names = (e.chosen for e in values.get("issuer_alt_name", ()) if e.name == "directory_name")
        number = values["crl_number"].native if "crl_number" in values else 0
        serials = frozenset(e["user_certificate"].native for e in body["revoked_certificates"])
        if any(each.bit_length() > _LONGEST_NUMBER_BITS for each in (number, *serials)):
            raise ValueError("a number is too long")
        return Crl(
            issuer=name_key(body["issuer"]),
            former_names=tuple(map(name_key, names)),
            issuer_key_id=certificates.issuer_key_id(extensions),
            this_update=moment(body["this_update"]),
            next_update=moment(body["next_update"]) if body["next_update"].native else None,
            number=number,
            serials=serials,
            signature=signature,
            sha256=hashlib.sha256(der).hexdigest(),
        )
