"""A signature is verified by the algorithm that it declares, and by no other."""

from dataclasses import dataclass
from typing import Any

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

from appliance.chip.pki.keys import PublicKey, unsupported

_HASHES: dict[str, hashes.HashAlgorithm] = {
    each.name: each
    for each in (hashes.SHA1(), hashes.SHA224(), hashes.SHA256(), hashes.SHA384(), hashes.SHA512())
}
# Now, since the first of these loads more of OpenSSL, and a traveller should not wait for that.
_ECDSA = {name: ec.ECDSA(each) for name, each in _HASHES.items()}
# The scheme and the hash, by asn1crypto's name. With no hash, the SignerInfo's digest is meant.
_ALGORITHMS: dict[str, tuple[str, str | None]] = {
    **{f"{name}_{scheme}": (scheme, name) for name in _HASHES for scheme in ("rsa", "ecdsa")},
    **{f"0.4.0.127.0.7.1.1.4.1.{n}": ("plain", name) for n, name in enumerate(_HASHES, 1)},
    "rsassa_pkcs1v15": ("rsa", None),
    "ecdsa": ("ecdsa", None),
    "1.2.840.10045.2.1": ("ecdsa", None),  # the key's identifier, in the signature's place
}


def known_hash(name: str) -> str:
    if name not in _HASHES:
        raise unsupported(f"The hash {name}")
    return name


@dataclass(frozen=True)
class Signature:
    """Reading one never fails for its algorithm: a root's own signature is never verified."""

    message: bytes
    value: bytes
    scheme: str  # rsa, pss, ecdsa, or plain for ECDSA as r and s side by side
    hash: str
    mask_hash: str = ""
    salt_bytes: int = 0

    @classmethod
    def declared(cls, message: bytes, value: bytes, by: Any, digest: str = "none") -> "Signature":
        """`by` is an AlgorithmIdentifier."""
        name = by["algorithm"].native
        if name != "rsassa_pss":
            scheme, hash_name = _ALGORITHMS.get(name, (name, None))
            return cls(message, value, scheme, hash_name or digest)
        given = by["parameters"]
        hash_name = given["hash_algorithm"]["algorithm"].native
        mask_hash = given["mask_gen_algorithm"]["parameters"]["algorithm"].native
        return cls(message, value, "pss", hash_name, mask_hash, given["salt_length"].native)

    def is_by(self, key: PublicKey) -> bool:
        """Raises FaultError for an algorithm that is not supported."""
        if self.scheme not in ("rsa", "pss", "ecdsa", "plain"):
            raise unsupported(f"The signature algorithm {self.scheme}")
        try:
            self._verify(key, _HASHES[known_hash(self.hash)])
        except (InvalidSignature, UnsupportedAlgorithm, ValueError, OverflowError):
            return False
        return True

    def _verify(self, key: PublicKey, algorithm: hashes.HashAlgorithm) -> None:
        if isinstance(key, rsa.RSAPublicKey) != (self.scheme in ("rsa", "pss")):
            raise InvalidSignature
        if isinstance(key, rsa.RSAPublicKey):
            key.verify(self.value, self.message, self._padding(), algorithm)
            return
        value, size = self.value, (key.curve.key_size + 7) // 8
        if self.scheme == "plain":
            if len(value) != 2 * size:
                raise InvalidSignature
            value = encode_dss_signature(int.from_bytes(value[:size]), int.from_bytes(value[size:]))
        key.verify(value, self.message, _ECDSA[algorithm.name])

    def _padding(self) -> padding.AsymmetricPadding:
        if self.scheme == "rsa":
            return padding.PKCS1v15()
        if not 0 <= self.salt_bytes <= len(self.value):
            raise InvalidSignature
        return padding.PSS(padding.MGF1(_HASHES[known_hash(self.mask_hash)]), self.salt_bytes)
