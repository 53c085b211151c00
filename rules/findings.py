"""What a rule found, and where on the page."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rules.results import Result


class Box(NamedTuple):
    """In the input's pixels."""

    x0: int
    y0: int
    x1: int
    y1: int
    page: int = 0  # from 0, over all the document's files


@dataclass(frozen=True)
class Evidence:
    name: str
    value: str = field(repr=False)
    box: Box | None = None


@dataclass(frozen=True)
class Finding:
    """Its message and evidence can hold personal data, so a log takes neither."""

    rule: str
    result: Result
    message: str = field(repr=False)
    evidence: tuple[Evidence, ...] = ()
    is_log_only: bool = False
    row: int | None = None  # of the table, from 1
