"""The unit's own key. It signs checkpoints, and the log's other secrets are derived from it."""

import base64
import hmac
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from appliance.audit.chain import Record
from appliance.errors import InputError
from appliance.text import small_text
from appliance.unit.bundles.keys import fingerprint
from rules.names import number_key

HASH_DIGITS = 32


def _message(purpose: str, claims: Mapping[str, object]) -> bytes:
    text = json.dumps(claims, separators=(",", ":"), sort_keys=True)
    return f"bordergate {purpose}\n{text}".encode()


class PublicKey:
    def __init__(self, key: Ed25519PublicKey) -> None:
        self._key, self.fingerprint = key, fingerprint(key.public_bytes_raw())

    @classmethod
    def read(cls, path: Path) -> "PublicKey":
        try:
            key = serialization.load_pem_public_key(small_text(path).encode())
        except (ValueError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PublicKey):
            raise InputError("not a public key from `bordergate audit key`.", path)
        return cls(key)

    @property
    def pem(self) -> str:
        form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        return self._key.public_bytes(*form).decode()

    def claims(self, purpose: str, signed: object) -> dict[str, Any]:
        """Raises ValueError, with the cause."""
        if not (isinstance(signed, dict) and isinstance(signed.get("signature"), str)):
            raise ValueError("it has no signature")
        claims = {key: value for key, value in signed.items() if key != "signature"}
        if claims.get("unit") != self.fingerprint:
            raise ValueError("another unit's key signed it")
        try:
            self._key.verify(base64.b64decode(signed["signature"]), _message(purpose, claims))
        except (InvalidSignature, ValueError):
            raise ValueError("its signature is wrong") from None
        if claims.get("format") != 1:
            raise ValueError("a later version wrote it")
        return claims


class UnitKey:
    def __init__(self, key: Ed25519PrivateKey) -> None:
        self._key, self.public = key, PublicKey(key.public_key())
        self._for_seals, self._for_documents = self.secret("seals"), self.secret("documents")

    def secret(self, use: str) -> bytes:
        derivation = HKDF(hashes.SHA256(), 32, None, f"bordergate {use}".encode())
        return derivation.derive(self._key.private_bytes_raw())

    def signed(self, purpose: str, claims: Mapping[str, object]) -> dict[str, object]:
        claims = {"format": 1, "unit": self.public.fingerprint, **claims}
        signature = self._key.sign(_message(purpose, claims))
        return claims | {"signature": base64.b64encode(signature).decode()}

    def seal(self, digest: object) -> str:
        return hmac.digest(self._for_seals, str(digest).encode(), "sha256").hex()[:HASH_DIGITS]

    def has_sealed(self, record: Record) -> bool:
        return hmac.compare_digest(str(record.seal).encode(), self.seal(record.digest).encode())

    def vouches_for(self, record: Record) -> bool:
        return record.digest == record.true_digest() and self.has_sealed(record)

    def document_hash(self, number: str) -> str:
        """The same however the number is spaced, and in either letter case."""
        plain = number_key(number).encode()
        return hmac.digest(self._for_documents, plain, "sha256").hex()[:HASH_DIGITS]
