"""The places that a maker's file can come from. Each gives only bytes with the pinned hash."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import urlopen

from appliance.errors import BordergateError
from export.fetch.catalogue import Origin

type Source = Callable[[Origin], bytes]
type Progress = Callable[[str, int, int | None], None]

_CHUNK_BYTES = 1 << 16
_LARGEST_BYTES = 64 << 20


class UnavailableError(BordergateError):
    """This file cannot be had from this source. Other packs may still install."""


def _is_pinned(data: bytes, origin: Origin) -> bool:
    return hashlib.sha256(data).hexdigest() == origin.sha256


def from_package(origin: Origin) -> bytes:
    """The package is not imported."""
    name = origin.package.partition("/")[0]
    with suppress(PackageNotFoundError, OSError):
        path = Path(str(distribution(name).locate_file(origin.address)))
        if _is_pinned(data := path.read_bytes(), origin):
            return data
    raise UnavailableError(f"{name} lacks the pinned {origin.file}. Reinstall bordergate")


def folder_source(folder: Path) -> Source:
    if not folder.is_dir():
        raise BordergateError(f"{folder}: no such folder. Give --from the folder of model files.")

    def read(origin: Origin) -> bytes:
        path = folder / origin.file
        if not path.is_file():
            raise UnavailableError(f"{origin.file} is not in {folder}")
        if not _is_pinned(data := path.read_bytes(), origin):
            raise BordergateError(
                f"{path}: wrong sha256, so this is not the makers' file. Nothing was installed. "
                f"Get it again from {origin.address}"
            )
        return data

    return read


class Makers:
    """Downloads from the first address that answers. A silent host is not asked twice."""

    def __init__(self, progress: Progress, patience_s: float = 4) -> None:
        self._progress, self._patience_s = progress, patience_s
        self._silent: dict[str, object] = {}

    def __call__(self, origin: Origin) -> bytes:
        causes = []
        for url in (f"{folder}/{origin.file}" for folder in origin.folders):
            host = urlsplit(url).netloc
            try:
                if host not in self._silent:
                    if _is_pinned(data := self._download(url, origin.file), origin):
                        return data
                    causes.append(f"{host} sent a file with the wrong sha256")
            except HTTPError as error:
                causes.append(f"{host} answered {error.code}")
            except (URLError, TimeoutError) as error:
                self._silent[host] = getattr(error, "reason", error)
            except (OSError, HTTPException):
                causes.append(f"{host} broke off")
            if host in self._silent:
                causes.append(f"{host} did not answer ({self._silent[host]})")
        raise UnavailableError(f"{origin.file}: {', '.join(causes)}")

    def _download(self, url: str, name: str) -> bytes:
        data = bytearray()
        with urlopen(url, timeout=self._patience_s) as response:
            total = response.length
            while len(data) <= _LARGEST_BYTES and (chunk := response.read(_CHUNK_BYTES)):
                data += chunk
                self._progress(name, len(data), total)
        if total and len(data) < total:
            raise ConnectionError
        return bytes(data)
