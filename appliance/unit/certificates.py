"""A site's own certificate authority, for mutual TLS between its console and its lanes."""

import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from appliance.errors import BordergateError

# Apple's browsers take no server certificate that lasts longer.
_AUTHORITY_DAYS, DAYS = 3650, 825
_HOST = re.compile(r"(?=.{1,253}$)[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_USES = ("digital_signature", "content_commitment", "key_encipherment", "data_encipherment")
_USES_OF_A_KEY = (*_USES, "key_agreement", "key_cert_sign", "crl_sign")


def _address(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        if not _HOST.fullmatch(host.lower()):
            raise BordergateError(f"{host}: give a host name or an IP address alone.") from None
        return x509.DNSName(host.lower())


def _draft(
    name: x509.Name, key: ec.EllipticCurvePrivateKey, *, is_authority: bool
) -> x509.CertificateBuilder:
    now, use = datetime.now(UTC), "key_cert_sign" if is_authority else "digital_signature"
    uses = {each: each == use for each in (*_USES_OF_A_KEY, "encipher_only", "decipher_only")}
    return (
        x509.CertificateBuilder()
        .subject_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        # A unit's clock may be a little behind.
        .not_valid_before(now - timedelta(1))
        .not_valid_after(now + timedelta((_AUTHORITY_DAYS if is_authority else DAYS) - 2))
        .add_extension(x509.BasicConstraints(is_authority, 0 if is_authority else None), True)
        .add_extension(x509.KeyUsage(**uses), True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
    )


def _named(name: str, generation: int = 0) -> x509.Name:
    qualifier = x509.NameAttribute(NameOID.GENERATION_QUALIFIER, str(generation))
    return x509.Name(
        [x509.NameAttribute(NameOID.COMMON_NAME, name), *[qualifier] * bool(generation)]
    )


def pem_of(certificate: x509.Certificate) -> bytes:
    return certificate.public_bytes(serialization.Encoding.PEM)


@dataclass(frozen=True)
class Identity:
    key: ec.EllipticCurvePrivateKey
    certificate: x509.Certificate

    @classmethod
    def new_authority(cls) -> Self:
        key, name = ec.generate_private_key(ec.SECP256R1()), _named("bordergate site")
        draft = _draft(name, key, is_authority=True).issuer_name(name)
        return cls(key, draft.sign(key, hashes.SHA256()))

    @classmethod
    def read(cls, pem: bytes) -> Self:
        """Raises ValueError."""
        key, certificate = (
            serialization.load_pem_private_key(pem, None),
            x509.load_pem_x509_certificates(pem)[0],
        )
        if not isinstance(key, ec.EllipticCurvePrivateKey):
            raise ValueError("not one of a site's keys")
        if key.public_key() != certificate.public_key():
            raise ValueError("the key is not the certificate's")
        return cls(key, certificate)

    @property
    def pem(self) -> bytes:
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        key = self.key.private_bytes(*form, serialization.NoEncryption())
        return key + pem_of(self.certificate)

    def issue(self, name: str, hosts: Sequence[str] = (), generation: int = 0) -> "Identity":
        """With `hosts`, for a server alone, and otherwise for a client alone.

        `generation` is the console's, whoever this is for.
        """
        key = ec.generate_private_key(ec.SECP256R1())
        purpose = ExtendedKeyUsageOID.SERVER_AUTH if hosts else ExtendedKeyUsageOID.CLIENT_AUTH
        signer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key())
        draft = (
            _draft(_named(name, generation), key, is_authority=False)
            .issuer_name(self.certificate.subject)
            .add_extension(x509.ExtendedKeyUsage([purpose]), False)
            .add_extension(signer, False)
        )
        if hosts:
            draft = draft.add_extension(x509.SubjectAlternativeName(map(_address, hosts)), False)
        return Identity(key, draft.sign(self.key, hashes.SHA256()))


def unpacked(pem: bytes) -> tuple[Identity, x509.Certificate]:
    """A lane's identity and its site's authority, from the one file that is carried to it."""
    try:
        identity, (_, authority) = Identity.read(pem), x509.load_pem_x509_certificates(pem)
        identity.certificate.verify_directly_issued_by(authority)
    except (ValueError, TypeError, InvalidSignature):
        raise BordergateError("not a whole file from `bordergate certs lane`") from None
    return identity, authority
