"""Bytes to text, in whatever encoding an editor saved them."""

from charset_normalizer import from_bytes


def decoded(data: bytes) -> str:
    return str(from_bytes(data).best() or "")
