"""What `examine` gives back, the same in process and through the client."""

from dataclasses import dataclass

from rules.checks import Check
from rules.findings import Box
from rules.tactical.record import Fields, Value


@dataclass(frozen=True)
class Detail:
    kind: str
    box: Box


@dataclass(frozen=True, repr=False)
class Report:
    is_sound: bool  # it was read, and no check that the profile heeds speaks against it
    checks: tuple[Check, ...]
    template: str | None
    fields: Fields
    rows: tuple[Fields, ...]
    lines: tuple[Value, ...]  # of print
    details: tuple[Detail, ...]
    ms: float
