"""A test PKI for Utopia. Its keys are new each time and never saved, so no root can be reused."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from asn1crypto import cms, core, parser, pem
from asn1crypto import x509 as asn1_x509
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import NameOID

from appliance.chip.pki.certificates import DOCUMENT_TYPES, LIST_SIGNING, SEAL_SIGNING
from appliance.chip.trust.sources import MASTER_LIST

type Key = rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey
_HASH = hashes.SHA256()
_PSS = padding.PSS(padding.MGF1(_HASH), _HASH.digest_size)
_PSS_PARAMETERS = {
    "hash_algorithm": {"algorithm": "sha256"},
    "mask_gen_algorithm": {"algorithm": "mgf1", "parameters": {"algorithm": "sha256"}},
    "salt_length": _HASH.digest_size,
}
_USAGES = (
    *("digital_signature", "content_commitment", "key_encipherment", "data_encipherment"),
    *("key_agreement", "key_cert_sign", "crl_sign", "encipher_only", "decipher_only"),
)


def new_key(kind: str = "BrainpoolP256R1") -> Key:
    """`RSA3072`, say, or the name of one of cryptography's curves."""
    if kind.startswith("RSA"):
        return rsa.generate_private_key(65537, int(kind[3:]))
    return ec.generate_private_key(getattr(ec, kind)())


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


@dataclass(frozen=True)
class Terms:
    """What a certificate says of its holder."""

    name: str
    valid_from: date
    valid_until: date
    country: str = "UT"
    is_ca: bool = False
    usage: str | None = None  # an extended key usage
    document_types: Sequence[str] | None = None
    serial: int | None = None

    @property
    def subject(self) -> x509.Name:
        parts = {NameOID.COUNTRY_NAME: self.country, NameOID.COMMON_NAME: self.name}
        return x509.Name([x509.NameAttribute(*part) for part in parts.items()])

    def extensions(self) -> Iterable[tuple[x509.ExtensionType, bool]]:
        allowed = ("key_cert_sign", "crl_sign") if self.is_ca else ("digital_signature",)
        yield x509.KeyUsage(*(usage in allowed for usage in _USAGES)), True
        if self.is_ca:
            yield x509.BasicConstraints(ca=True, path_length=0), True
        if self.usage:
            yield x509.ExtendedKeyUsage([x509.ObjectIdentifier(self.usage)]), True
        if self.document_types is not None:
            codes = b"".join(core.PrintableString(code).dump() for code in self.document_types)
            value = parser.emit(0, 1, 16, core.Integer(0).dump() + parser.emit(0, 1, 17, codes))
            yield x509.UnrecognizedExtension(x509.ObjectIdentifier(DOCUMENT_TYPES), value), False


def _certify(terms: Terms, key: Key, issuer: x509.Name, issuer_key: Key) -> "Signer":
    serial = terms.serial or x509.random_serial_number()
    dates = _midnight(terms.valid_from), _midnight(terms.valid_until)
    builder = x509.CertificateBuilder(issuer, terms.subject, key.public_key(), serial, *dates)
    identifiers = (
        (x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False),
        (x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()), False),
    )
    for extension, is_critical in (*identifiers, *terms.extensions()):
        builder = builder.add_extension(extension, is_critical)
    return Signer(key, builder.sign(issuer_key, _HASH))


@dataclass(frozen=True)
class Signer:
    key: Key
    certificate: x509.Certificate

    @classmethod
    def self_signed(cls, terms: Terms, key: Key | None = None) -> "Signer":
        key = key or new_key()
        return _certify(terms, key, terms.subject, key)

    @property
    def der(self) -> bytes:
        return self.certificate.public_bytes(Encoding.DER)

    def certify(self, terms: Terms, key: Key | None = None) -> "Signer":
        return _certify(terms, key or new_key(), self.certificate.subject, self.key)

    def sign(self, message: bytes) -> bytes:
        if isinstance(self.key, rsa.RSAPrivateKey):
            return self.key.sign(message, _PSS, _HASH)
        return self.key.sign(message, ec.ECDSA(_HASH))

    def crl(self, day: date, revoked: Sequence["Signer"] = (), number: int = 1) -> bytes:
        key_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key())
        dates = _midnight(day), _midnight(day + timedelta(90))
        builder = x509.CertificateRevocationListBuilder(self.certificate.subject, *dates)
        for each in revoked:
            entry = x509.RevokedCertificateBuilder(each.certificate.serial_number, dates[0])
            builder = builder.add_revoked_certificate(entry.build())
        builder = builder.add_extension(key_id, False).add_extension(x509.CRLNumber(number), False)
        return builder.sign(self.key, _HASH).public_bytes(Encoding.DER)

    def signed_data(
        self, content_type: str, content: bytes, day: date, others: Sequence["Signer"] = ()
    ) -> bytes:
        certificates = [asn1_x509.Certificate.load(each.der) for each in (self, *others)]
        attributes = cms.CMSAttributes(
            [
                {"type": "content_type", "values": [content_type]},
                {"type": "signing_time", "values": [cms.Time("utc_time", _midnight(day))]},
                {"type": "message_digest", "values": [hashlib.sha256(content).digest()]},
            ]
        )
        algorithm: dict[str, Any] = {"algorithm": "sha256_ecdsa"}
        if isinstance(self.key, rsa.RSAPrivateKey):
            algorithm = {"algorithm": "rsassa_pss", "parameters": _PSS_PARAMETERS}
        own = {"issuer": certificates[0].issuer, "serial_number": self.certificate.serial_number}
        info = {
            "version": "v1",
            "sid": {"issuer_and_serial_number": own},
            "digest_algorithm": {"algorithm": "sha256"},
            "signed_attrs": attributes,
            "signature_algorithm": algorithm,
            "signature": self.sign(attributes.dump()),
        }
        body = {
            "version": "v3",
            "digest_algorithms": [{"algorithm": "sha256"}],
            "encap_content_info": {"content_type": content_type, "content": content},
            "certificates": certificates,
            "signer_infos": [info],
        }
        return bytes(cms.ContentInfo({"content_type": "signed_data", "content": body}).dump())

    def master_list(self, listed: Sequence["Signer"], day: date) -> bytes:
        held = parser.emit(0, 1, 17, b"".join(each.der for each in listed))
        return self.signed_data(MASTER_LIST, parser.emit(0, 1, 16, b"\2\1\0" + held), day)


class Utopia:
    """A country signer and those that it certifies, valid from a year ago for ten years."""

    def __init__(self, today: date, root_key: Key | None = None, country: str = "UT") -> None:
        self._today, self._country = today, country
        self.root = Signer.self_signed(self.terms("SPECIMEN CSCA", is_ca=True), root_key)
        self.document_signer = self.root.certify(self.terms("SPECIMEN DS", document_types=["P"]))
        self.list_signer = self.root.certify(self.terms("SPECIMEN MLS", usage=LIST_SIGNING))
        self.seal_signer = self.root.certify(self.terms("SP", usage=SEAL_SIGNING, serial=0x5B))

    def terms(self, name: str, **more: Any) -> Terms:
        first, last = self._today - timedelta(365), self._today + timedelta(3650)
        return replace(Terms(name, first, last, self._country), **more)

    def trusted(self) -> bytes:
        """What a unit imports to admit Utopia's documents, as one PEM file."""
        blocks = [pem.armor("CERTIFICATE", each.der) for each in (self.root, self.seal_signer)]
        return b"".join([*blocks, pem.armor("X509 CRL", self.root.crl(self._today))])
