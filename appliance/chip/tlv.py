"""Tags, lengths and values. asn1crypto refuses a chip's tags, such as 5F01, and sets no limits."""

from collections.abc import Iterator
from typing import Any

DEEPEST = 24
MOST_ELEMENTS = 500_000
_LONGEST_TAG, _LONGEST_OID = 4, 64
_CONSTRUCTED, _OID = 0x20, 0x06


def length_at(data: bytes, at: int) -> tuple[int, int | None]:
    """Where the value starts, and where it ends; None if its length is indefinite."""
    if at >= len(data):
        raise ValueError("it ends early")
    if data[at] == 0x80:
        return at + 1, None
    start = at + 1 + max(data[at] - 0x80, 0)
    end = start + (int.from_bytes(data[at + 1 : start]) if data[at] > 0x80 else data[at])
    if end > len(data):
        raise ValueError("it ends early")
    return start, end


def header_at(data: bytes, at: int) -> tuple[int, int, int | None]:
    """The tag, and where its value starts and ends."""
    if at >= len(data):
        raise ValueError("it ends early")
    after = at + 1
    if data[at] & 0x1F == 0x1F:
        while after < len(data) and data[after] & 0x80:
            after += 1
            if after - at >= _LONGEST_TAG:
                raise ValueError("a tag is too long")
        after += 1
    return int.from_bytes(data[at:after]), *length_at(data, after)


def elements(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        tag, start, end = header_at(data, at)
        if end is None:
            raise ValueError("a length is indefinite")
        yield tag, data[start:end]
        at = end


def first(data: bytes, *tags: int) -> tuple[int, bytes]:
    """The first element that has one of these tags. Those that follow it are not read."""
    for count, (tag, value) in enumerate(elements(data)):
        if tag in tags:
            return tag, value
        if count > 100:
            break
    raise ValueError(f"it has no tag {' or '.join(f'{tag:X}' for tag in tags)}")


def descend(data: bytes, *path: int) -> bytes:
    for tag in path:
        _, data = first(data, tag)
    return data


def extent(data: bytes) -> int:
    """The length of the first element, all of which is held to the limits."""
    at, ends = 0, list[int | None]()
    for _ in range(MOST_ELEMENTS):
        tag, start, end = header_at(data, at)
        if data[at] & _CONSTRUCTED:
            ends.append(end)
            at = start
        elif end is None or (tag == _OID and end - start > _LONGEST_OID):
            raise ValueError("a value is too long")
        else:
            at = end
            if tag == 0 and ends and ends[-1] is None:
                ends.pop()
        if len(ends) > DEEPEST:
            raise ValueError(f"it is nested more than {DEEPEST} deep")
        while ends and (innermost := ends[-1]) is not None and at >= innermost:
            if at > innermost:
                raise ValueError("an element overruns the one that holds it")
            ends.pop()
        if not ends:
            return at
    raise ValueError(f"it has more than {MOST_ELEMENTS:,} elements")


def load(spec: Any, data: bytes) -> Any:
    """The first element, as this asn1crypto type."""
    return spec.load(data[: extent(data)])
