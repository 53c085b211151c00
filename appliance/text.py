"""Bytes to text, in whatever encoding an editor saved them."""

from pathlib import Path

from charset_normalizer import from_bytes

from appliance.errors import InputError

_SMALL_BYTES = 100_000


def decoded(data: bytes) -> str:
    """Valid UTF-8 is never anything else, though the library takes some of it for Cyrillic."""
    as_utf_8 = (
        from_bytes(data, cp_isolation=["utf_8"], threshold=100) if b"\0" not in data else None
    )
    return str((as_utf_8 or from_bytes(data)).best() or "")


def small_text(path: Path) -> str:
    """Of a file such as a key, which is never large."""
    with path.open("rb") as file:
        if len(data := file.read(_SMALL_BYTES + 1)) > _SMALL_BYTES:
            raise InputError(f"past {_SMALL_BYTES // 1000} kB, so it is the wrong file.", path)
    return decoded(data)
