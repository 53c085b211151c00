"""Names for cached files, and writes that survive a power cut whole or not at all."""

import hashlib
import os
from pathlib import Path
from uuid import uuid4


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def sync(path: Path) -> None:
    """A file's content, or a folder's names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def put_in_place(staged: Path, path: Path) -> None:
    sync(staged)
    staged.replace(path)
    sync(path.parent)


def staging_name(path: Path) -> Path:
    return path.with_name(f".{uuid4().hex}.part")


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = staging_name(path)
    try:
        staged.touch(mode)
        staged.write_bytes(data)
        put_in_place(staged, path)
    finally:
        staged.unlink(missing_ok=True)
