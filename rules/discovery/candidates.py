"""Records by column, and a rule that they suggest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

# Even genuine records have typing mistakes. A rule may have this share of exceptions.
TOLERANCE = 0.02
FEWEST_RECORDS = 50
# A value that is seen this often is no accident.
OFTEN = 5
_SAMPLE = 1000


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Sequence[str]  # in capitals, with dates in ISO form. Empty where there is none
    is_date: bool = False

    def __str__(self) -> str:
        return f"doc.{self.name}"


@dataclass(frozen=True)
class Candidate:
    id: str
    says: str
    check: str
    tested: int
    exceptions: list[int]  # the records' places

    @property
    def holds(self) -> bool:
        return self.tested >= FEWEST_RECORDS and len(self.exceptions) <= TOLERANCE * self.tested


def filled(*columns: Column) -> dict[int, tuple[str, ...]]:
    """The records that have all of these, by their places."""
    rows = zip(*(column.cells for column in columns), strict=True)
    return {at: cells for at, cells in enumerate(rows) if all(cells)}


def sample(*columns: Column) -> list[tuple[str, ...]]:
    """Spread evenly. A guess is made on these, and only then tried on every record."""
    step = len(columns[0].cells) // _SAMPLE + 1
    rows = [cells for cells in zip(*(c.cells[::step] for c in columns), strict=True) if all(cells)]
    return rows if len(rows) >= FEWEST_RECORDS else []


def nearly_all(truths: Sequence[Any]) -> bool:
    return len(truths) > 0 and sum(map(bool, truths)) >= (1 - 2 * TOLERANCE) * len(truths)


def tried(
    name: str, says: str, check: str, keeps: Callable[..., object], *columns: Column
) -> Candidate:
    """`keeps` is the check in Python, which is many times faster on a large file."""
    rows = filled(*columns)
    return Candidate(
        name[:60], says, check, len(rows), [at for at, c in rows.items() if not keeps(*c)]
    )


def literal(value: object) -> str:
    """In CEL."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    return repr(value)
