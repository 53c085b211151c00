"""The unit's `config.toml`."""

from typing import Annotated

from pydantic import BaseModel, Field, PositiveFloat, field_validator

from appliance.lane.stages import BUDGETS_MS


class _Table(BaseModel, frozen=True, extra="forbid", strict=True, allow_inf_nan=False):
    pass


class AcceptanceLimits(_Table, frozen=True):
    longest_cold_start_s: PositiveFloat = 60
    fewest_a_minute: PositiveFloat = 120
    largest_slowdown_percent: PositiveFloat = 20
    largest_memory_growth_mb: PositiveFloat = 100
    hottest_c: PositiveFloat = 85


class Settings(_Table, frozen=True):
    profile: str = "gate"
    backend: str | None = None
    deadline_ms: Annotated[float, Field(gt=0, le=600_000)] = 5000
    examine_deadline_ms: Annotated[float, Field(gt=0, le=600_000)] = 60_000
    queue_length: Annotated[int, Field(ge=0, le=64)] = 8
    budgets_ms: dict[str, PositiveFloat] = {}
    acceptance: AcceptanceLimits = AcceptanceLimits()

    @field_validator("budgets_ms")
    @classmethod
    def _names_stages(cls, budgets: dict[str, float]) -> dict[str, float]:
        if unknown := budgets.keys() - BUDGETS_MS.keys():
            raise ValueError(f"{min(unknown)} is not one of {', '.join(BUDGETS_MS)}")
        return budgets

    def budget_ms(self, stage: str) -> float:
        return self.budgets_ms.get(stage, BUDGETS_MS[stage])
