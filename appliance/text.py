"""Bytes to text, in whatever encoding an editor saved them."""

from charset_normalizer import from_bytes


def decoded(data: bytes) -> str:
    """Valid UTF-8 is never anything else, though the library takes some of it for Cyrillic."""
    as_utf_8 = (
        from_bytes(data, cp_isolation=["utf_8"], threshold=100) if b"\0" not in data else None
    )
    return str((as_utf_8 or from_bytes(data)).best() or "")
