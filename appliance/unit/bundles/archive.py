"""The bundle's file: a ZIP whose signed manifest gives each other member's size and digest."""

import hashlib
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import AfterValidator, AwareDatetime, BaseModel, NonNegativeInt

from appliance import VERSION
from appliance.errors import BordergateError, InputError
from appliance.unit.bundles.keys import fingerprint
from appliance.unit.home import CONFIG, SITE_FOLDERS
from engines.files import put_in_place, staging_name, sync
from engines.pack import sha256

MANIFEST, SIGNATURE = "bundle.json", "bundle.sig"
MOST_FILES, MOST_BYTES, DEEPEST = 50_000, 8 << 30, 8
_LARGEST_MANIFEST_BYTES = 32 << 20
_KEY_BYTES, _SIGNATURE_BYTES = 32, 64
# Keeps a signature for any other purpose from passing for a bundle's.
_PURPOSE = b"bordergate bundle\0"
_DAMAGED = "Copy it again from where it was made."


def _inside_the_site(name: str) -> str:
    parts = name.split("/")
    is_plain = name.isprintable() and all(part and not part.startswith(".") for part in parts)
    if name != CONFIG and not (is_plain and parts[0] in SITE_FOLDERS and 1 < len(parts) <= DEEPEST):
        raise ValueError(f"a bundle cannot hold {name!r}")
    return name


class Member(BaseModel, frozen=True, extra="forbid"):
    size: NonNegativeInt
    sha256: str


class Manifest(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1]
    name: str
    created: AwareDatetime
    bordergate: str
    files: dict[Annotated[str, AfterValidator(_inside_the_site)], Member]

    @property
    def size(self) -> int:
        return sum(member.size for member in self.files.values())


class Signed:
    """A manifest whose signature holds. Whether its signer is trusted is the caller's question."""

    def __init__(self, text: bytes, seal: bytes, path: Path) -> None:
        """`seal` is the signer's public key, then the signature."""
        key, signature = seal[:_KEY_BYTES], seal[_KEY_BYTES:]
        try:
            Ed25519PublicKey.from_public_bytes(key).verify(signature, _PURPOSE + text)
        except (InvalidSignature, ValueError) as error:
            raise InputError(f"it was changed after it was signed. {_DAMAGED}", path) from error
        try:
            self.manifest = Manifest.model_validate_json(text)
        except ValueError as error:
            cause = "this version cannot read its manifest. Upgrade bordergate on this unit."
            raise InputError(cause, path) from error
        self.text, self.seal, self.signer = text, seal, fingerprint(key)
        self.id = hashlib.sha256(key + text).hexdigest()[:16]

    @classmethod
    def unpacked_in(cls, folder: Path) -> "Signed":
        try:
            return cls((folder / MANIFEST).read_bytes(), (folder / SIGNATURE).read_bytes(), folder)
        except FileNotFoundError as error:
            raise InputError("the bundle's files are missing. Install it again.", folder) from error


def _check_limits(files: Collection[object], size: int, path: Path) -> None:
    if len(files) > MOST_FILES or size > MOST_BYTES:
        raise InputError(f"a bundle holds at most {MOST_FILES:,} files and 8 GiB.", path)


def write(path: Path, name: str, files: Mapping[str, Path], key: Ed25519PrivateKey) -> Signed:
    sizes = {member: source.stat().st_size for member, source in files.items()}
    _check_limits(files, sum(sizes.values()), path)
    try:
        members = {
            _inside_the_site(member): Member(size=sizes[member], sha256=sha256(source))
            for member, source in files.items()
        }
    except ValueError as error:
        raise BordergateError(f"{error}. Rename it, at most {DEEPEST} folders deep.") from error
    now = datetime.now(UTC)
    manifest = Manifest(format=1, name=name, created=now, bordergate=VERSION, files=members)
    text = manifest.model_dump_json(indent=1).encode()
    seal = key.public_key().public_bytes_raw() + key.sign(_PURPOSE + text)
    staged = staging_name(path)
    try:
        with ZipFile(staged, "w", strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, text)
            archive.writestr(SIGNATURE, seal)
            for member, source in files.items():
                archive.write(source, member)
        put_in_place(staged, path)
    finally:
        staged.unlink(missing_ok=True)
    return Signed(text, seal, path)


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Signed]]:
    if not path.is_file():
        raise InputError("no such file. Give the one that `bordergate bundle create` wrote.", path)
    try:
        with ZipFile(path) as archive:
            for entry in archive.infolist():
                # The other methods unpack without a bound on memory.
                if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or entry.header_offset < 0:
                    raise BadZipFile
            with archive.open(MANIFEST) as text, archive.open(SIGNATURE) as seal:
                parts = text.read(_LARGEST_MANIFEST_BYTES), seal.read(_KEY_BYTES + _SIGNATURE_BYTES)
            signed = Signed(*parts, path)
            _check_limits(signed.manifest.files, signed.manifest.size, path)
            yield archive, signed
    except (BadZipFile, KeyError, EOFError, RuntimeError, UnicodeError, zlib.error) as error:
        raise InputError(f"not a bundle, or a damaged one. {_DAMAGED}", path) from error


def unpack(archive: ZipFile, signed: Signed, folder: Path) -> None:
    """Only what the manifest names, and no more of it than the manifest says."""
    folder.mkdir()
    for name, member in signed.manifest.files.items():
        path = folder / PurePosixPath(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(name) as source, path.open("xb") as target:
            while chunk := source.read(min(member.size - target.tell(), 1 << 20)):
                target.write(chunk)
    (folder / MANIFEST).write_bytes(signed.text)
    (folder / SIGNATURE).write_bytes(signed.seal)
    for path in (*folder.rglob("*"), folder):
        sync(path)
    if changed := first_difference(signed.manifest, folder):
        cause = f"{changed} was changed after the bundle was signed. {_DAMAGED}"
        raise InputError(cause, archive.filename)


def first_difference(manifest: Manifest, folder: Path) -> str | None:
    """A file that is missing, changed or added."""
    found = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    for name in sorted((found | manifest.files.keys()) - {MANIFEST, SIGNATURE}):
        member = manifest.files.get(name)
        if name not in found or member is None or sha256(folder / name) != member.sha256:
            return name
    return None
