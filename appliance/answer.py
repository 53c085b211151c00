"""What a verification gives back, the same in process and through the client."""

from dataclasses import dataclass

from rules.checks import Check, Prompt
from rules.decision import Decision


@dataclass(frozen=True)
class StageTime:
    name: str
    ms: float
    budget_ms: float


@dataclass(frozen=True)
class Answer:
    decision: Decision
    prompt: Prompt | None
    checks: tuple[Check, ...]
    stages: tuple[StageTime, ...]
    ms: float
    backend: str
    profile: str
    audit_id: int | None  # None if the record could not be written; then nobody is admitted
