"""The key that signs a site's bundles, and the signers that a unit trusts. Ed25519."""

import hashlib
import re
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from filelock import FileLock

from appliance.errors import BordergateError
from engines.files import write_atomically

_DIGITS = 32


def _grouped(digits: str) -> str:
    return "-".join(re.findall("....", digits))


def fingerprint(public_key: bytes) -> str:
    return _grouped(hashlib.sha256(public_key).hexdigest()[:_DIGITS])


def parse_fingerprint(typed: str) -> str:
    digits = re.sub(r"[\W_]", "", typed).lower()
    if not re.fullmatch(f"[0-9a-f]{{{_DIGITS}}}", digits):
        raise BordergateError(
            f"{typed}: a fingerprint has {_DIGITS} digits, from 0 to 9 and a to f. "
            "`bordergate bundle create` printed it."
        )
    return _grouped(digits)


def read_signing_key(path: Path) -> Ed25519PrivateKey:
    try:
        key = serialization.load_pem_private_key(path.read_bytes(), None)
    except (FileNotFoundError, ValueError, TypeError):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise BordergateError(f"{path}: not an Ed25519 private key in PEM, without a passphrase.")
    return key


def make_signing_key(path: Path) -> Ed25519PrivateKey:
    """Or read the one that is there."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with FileLock(path.parent / ".lock"):
        if not path.exists():
            pem = Ed25519PrivateKey.generate().private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.PKCS8,
                serialization.NoEncryption(),
            )
            write_atomically(path, pem, mode=0o600)
    return read_signing_key(path)


class Keys:
    def __init__(self, folder: Path) -> None:
        self._folder, self.signers = folder, folder / "bundle-signers"
        self.signing_key = folder / "bundle-signing.pem"

    def own_key(self) -> Ed25519PrivateKey:
        """Made on first use."""
        return make_signing_key(self.signing_key)

    def trusted(self) -> set[str]:
        return {path.name for path in self.signers.glob("[!.]*")}

    def trust(self, signer: str) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        write_atomically(self.signers / signer, b"")
