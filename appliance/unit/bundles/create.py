"""Makes a bundle of what is in force in a state folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import tomli_w
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_der_private_key

from appliance.errors import BordergateError
from appliance.unit.bundles import archive
from appliance.unit.bundles.install import check_usable
from appliance.unit.home import CONFIG, SITE_FOLDERS, Home
from appliance.unit.settings import OF_ONE_UNIT

_LARGEST_KEY_BYTES = 1 << 20
_KEY_STORES = (".jks", ".key", ".p12", ".pfx")


def _files(folder: Path) -> Iterator[Path]:
    """Through links, and without hidden files, which are locks and work in progress."""

    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if len(Path(parent).relative_to(folder.parent).parts) >= archive.DEEPEST:
            raise BordergateError(f"{parent}: nested too deeply for a bundle, or a loop of links.")
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _is_a_private_key(path: Path) -> bool:
    data = path.read_bytes() if path.stat().st_size <= _LARGEST_KEY_BYTES else b""
    if path.suffix.lower() in _KEY_STORES or b"PRIVATE KEY-----" in data:
        return True
    # It raises TypeError for a key that wants a passphrase.
    with suppress(TypeError, UnsupportedAlgorithm):
        try:
            load_der_private_key(data, None, unsafe_skip_rsa_key_validation=True)
        except ValueError:
            return False
    return True


def _check_public(path: Path) -> None:
    if not path.is_file():
        raise BordergateError(f"{path}: not a plain file. Remove it.")
    if _is_a_private_key(path):
        raise BordergateError(f"{path}: it can hold a private key, and a bundle is not secret.")


def create(
    home: Home, path: Path, name: str, profile: str | None, key: Ed25519PrivateKey
) -> archive.Signed:
    home.check_bundle()
    settings = home.settings(profile=profile)
    check_usable(home, settings)
    folders = [home.site / each for each in SITE_FOLDERS]
    if any(path.resolve().is_relative_to(folder.resolve()) for folder in folders):
        raise BordergateError(f"{path}: a bundle cannot hold itself. Write it somewhere else.")
    files = {
        str(file.relative_to(home.site)): file
        for folder in folders
        if folder.exists()
        for file in _files(folder)
    }
    for file in files.values():
        _check_public(file)
    # The back end belongs to a machine, and this may be a laptop.
    table = settings.model_dump(exclude_unset=True, exclude={"backend", *OF_ONE_UNIT})
    with TemporaryDirectory() as folder:
        config = Path(folder, CONFIG)
        config.write_text(tomli_w.dumps(table | {"profile": settings.profile}), "utf-8")
        return archive.write(path, name, files | {CONFIG: config}, key)
