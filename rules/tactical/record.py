"""What a rule can ask about: a document's fields, by where each was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property

from rules.facts import Mrz
from rules.findings import Box

type Plain = str | Decimal | date
MRZ_FIELDS = (
    *("document_code", "issuing_state", "document_number", "surname", "given_names"),
    *("nationality", "birth_date", "sex", "expiry_date", "optional_data", "optional_data_2"),
    *("personal_number", "version"),
)
LISTS = ("lost", "watch")
# Where two have a field of one name, `doc` has the later one's.
_MERGED = ("barcode", "page", "chip", "mrz")
SOURCES = ("doc", *_MERGED, "lists")


@dataclass(frozen=True, repr=False)
class Value:
    value: Plain | None  # None unless the status is ok
    text: str = ""  # as it was read
    box: Box | None = None
    status: str = "ok"  # or empty, unreadable, ambiguous, not_supported
    note: str = ""

    @cached_property
    def for_rules(self) -> str | float:
        """Dates compare rightly as ISO text. Capitals make a rule blind to letter case."""
        return float(self.value) if isinstance(self.value, Decimal) else str(self.value).upper()

    def __str__(self) -> str:
        shown = f"{self.text} ({self.status})".strip() if self.value is None else str(self.value)
        return f"{shown}: {self.note}" if self.note else shown


type Fields = Mapping[str, Value]


@dataclass(frozen=True, repr=False)
class Record:
    today: date
    sources: Mapping[str, Fields]
    rows: Sequence[Fields] = ()  # of its table, from the top down
    is_newest_first: bool = False
    lines: Sequence[Value] = field(default=())

    @cached_property
    def doc(self) -> Fields:
        merged: dict[str, Value] = {}
        for source in (*_MERGED, "doc"):
            merged |= self.sources.get(source, {})
        return merged

    @cached_property
    def in_time(self) -> list[tuple[int, Fields]]:
        """The rows from the earliest on, each with its number on the page and its `position`."""
        rows = list(enumerate(self.rows, 1))[:: -1 if self.is_newest_first else 1]
        return [(n, {"position": Value(Decimal(at)), **row}) for at, (n, row) in enumerate(rows, 1)]


def fields_of(mrz: Mrz, boxes: Mapping[str, Box]) -> dict[str, Value]:
    """A date with unknown parts counts as unreadable, so that no rule judges by a guess."""
    values = {}
    for name, each in mrz.fields.items():
        text, box = each.value or "", boxes.get(name)
        if each.value is None or (name.endswith("_date") and len(text) < len("YYYY-MM-DD")):
            values[name] = Value(None, text, box, "unreadable")
        elif text or name.startswith("optional_data"):
            values[name] = Value(text, text, box)
    return values
