"""The unit's `config.toml`."""

from typing import Annotated

from pydantic import BaseModel, Field, PositiveFloat, field_validator

from appliance.lane.stages import BUDGETS_MS


class Settings(BaseModel, frozen=True, extra="forbid", strict=True, allow_inf_nan=False):
    profile: str = "gate"
    backend: str | None = None
    deadline_ms: Annotated[float, Field(gt=0, le=600_000)] = 5000
    queue_length: Annotated[int, Field(ge=0, le=64)] = 8
    budgets_ms: dict[str, PositiveFloat] = {}

    @field_validator("budgets_ms")
    @classmethod
    def _names_stages(cls, budgets: dict[str, float]) -> dict[str, float]:
        if unknown := budgets.keys() - BUDGETS_MS.keys():
            raise ValueError(f"{min(unknown)} is not one of {', '.join(BUDGETS_MS)}")
        return budgets

    def budget_ms(self, stage: str) -> float:
        return self.budgets_ms.get(stage, BUDGETS_MS[stage])
