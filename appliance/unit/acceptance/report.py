"""What an acceptance run found, as it is stored, and the criteria that it is held to."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, model_validator

from appliance.errors import InputError
from appliance.unit.acceptance.soak import Soak
from appliance.unit.acceptance.stages import StageSummary
from appliance.unit.finding import Finding
from appliance.unit.settings import AcceptanceLimits

_LARGEST_BYTES = 4 << 20
# Less than this warms no heat sink.
_TELLING_SOAK_S = 300
_LARGEST_OVERRUN = 2


class Figures(BaseModel, frozen=True, allow_inf_nan=False):
    cold_start_s: float
    p50_ms: float
    p95_ms: float
    a_minute: float
    slowdown_percent: float | None
    memory_mb: float | None
    memory_growth_mb: float | None
    cpu_percent: float | None
    hottest_c: float | None
    power_w: float | None


class Report(BaseModel, frozen=True, allow_inf_nan=False):
    format: Literal[1]
    unit: str
    at: AwareDatetime
    passed: bool
    setup: dict[str, str]
    backend: str
    figures: Figures
    criteria: list[Finding]
    doctor: list[Finding]
    stages: list[StageSummary]
    soak: Soak

    def having(self, result: str) -> list[Finding]:
        return [each for each in (*self.criteria, *self.doctor) if each.result == result]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.passed == bool(self.having("failed")):
            raise ValueError("its result does not follow from its findings")
        return self

    @classmethod
    def read(cls, path: Path) -> "Report":
        if not path.is_file():
            raise InputError("no such file.", path)
        try:
            with path.open("rb") as file:
                return cls.model_validate(json.loads(file.read(_LARGEST_BYTES)))
        except (ValueError, RecursionError) as error:
            cause = "not a report, or an edited one. Give the .json that `bench --out` wrote."
            raise InputError(cause, path) from error


def _known(values: Sequence[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def _ends(values: Sequence[float | None]) -> tuple[float, float] | None:
    """The medians of the first and the last fifth."""
    known = _known(values)
    fifth = max(len(known) // 5, 1)
    return (median(known[:fifth]), median(known[-fifth:])) if len(known) > 1 else None


def figures(cold_start_s: float, stages: Sequence[StageSummary], soak: Soak) -> Figures:
    total, readings = stages[-1], [sample.reading for sample in soak.samples]
    times, memory = (
        _ends([s.median_ms for s in soak.samples]),
        _ends([r.memory_mb for r in readings]),
    )
    loads, powers = _known([r.cpu_percent for r in readings]), _known([r.power_w for r in readings])
    measured = {
        "cold_start_s": cold_start_s,
        "p50_ms": total.p50_ms,
        "p95_ms": total.p95_ms,
        "a_minute": soak.a_minute,
        "slowdown_percent": 100 * (times[1] / times[0] - 1) if times else None,
        "memory_mb": max((r.memory_mb for r in readings), default=None),
        "memory_growth_mb": memory[1] - memory[0] if memory else None,
        "cpu_percent": median(loads) if loads else None,
        "hottest_c": max(_known([r.temperature_c for r in readings]), default=None),
        "power_w": median(powers) if powers else None,
    }
    return Figures.model_validate({k: v and round(v, 2) for k, v in measured.items()})


def _held(check: str, is_met: bool, detail: str, mend: str) -> Finding:
    return Finding.ok(check, detail) if is_met else Finding.failed(check, detail, mend)


def _at_most(check: str, value: float | None, limit: float, unit: str, mend: str) -> Finding:
    if value is None:
        return Finding.warning(check, "Not measured.", "This unit gave too few readings of it.")
    return _held(check, value <= limit, f"{value:.1f} {unit}; at most {limit:g}.", mend)


def _budgets(stages: Sequence[StageSummary], mend: str) -> Finding:
    """A stage may borrow from the others, up to a point. The total comes last."""
    over = [stage for stage in stages if not stage.within_budget]
    if not over:
        return Finding.ok("budgets", "Every stage is within, at p95.")
    times = ", ".join(f"{s.stage} {s.p95_ms:.1f} ms of {s.budget_ms:g}" for s in over)
    is_grave = stages[-1] in over or any(s.p95_ms > _LARGEST_OVERRUN * s.budget_ms for s in over)
    return Finding("budgets", "failed" if is_grave else "warning", f"Over at p95: {times}.", mend)


def criteria(
    found: Figures,
    stages: Sequence[StageSummary],
    soak: Soak,
    idle: Sequence[str],
    limits: AcceptanceLimits,
) -> Iterator[Finding]:
    """`idle` names the checks that did no work, and so make the times too low."""
    slow = "Check the power mode and what else is running, and run `bordergate engines build`."
    cool = "Check the fan, the heat sink and the enclosure's vents."
    detail = f"No verdict from {', '.join(idle)}." if idle else "Every stage did its work."
    yield _held("workload", not idle, detail, "Mend what the code names: see docs/checks.md.")
    yield _at_most("cold start", found.cold_start_s, limits.longest_cold_start_s, "s", slow)
    yield _budgets(stages, f"{slow} Or set budgets_ms for this hardware.")
    detail = f"{found.a_minute:.0f} a minute; at least {limits.fewest_a_minute:g}."
    yield _held("throughput", found.a_minute >= limits.fewest_a_minute, detail, slow)
    detail = f"{soak.answered} answers in {soak.seconds:.0f} s; {soak.wrong} lost or changed."
    if soak.wrong or soak.seconds >= _TELLING_SOAK_S:
        yield _held(
            "soak", not soak.wrong, detail, f"Check the power supply and the memory. {cool}"
        )
    else:
        yield Finding.warning("soak", detail, "Soak for five minutes or more to show heat.")
    yield _at_most("slowdown", found.slowdown_percent, limits.largest_slowdown_percent, "%", cool)
    yield _at_most("temperature", found.hottest_c, limits.hottest_c, "°C", cool)
    growth = found.memory_growth_mb, limits.largest_memory_growth_mb
    yield _at_most("memory growth", *growth, "MB", "Report it as a fault, with this file.")
