"""How a parser or a verifier gives up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rules.flaws import Fault, Flaw


class FaultError(Exception):
    def __init__(self, flaw: Flaw, reason: str) -> None:
        super().__init__(reason)
        self.fault = Fault(flaw, reason)


def attempt[T](work: Callable[[], T]) -> T | Fault:
    try:
        return work()
    except FaultError as error:
        return error.fault


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """asn1crypto parses a field when it is first read, and has no exception of its own."""
    try:
        yield
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        cause = str(error).partition("\n")[0][:100].rstrip(".")
        raise FaultError(Flaw.MALFORMED, f"{what} is malformed: {cause}.") from error
