"""Percentiles of many verifications, stage by stage, with the total last."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from appliance.answer import Answer, StageTime
from rules.checks import Check, Result


@dataclass(frozen=True)
class StageSummary:
    stage: str
    p50_ms: float
    p95_ms: float
    p99_ms: float
    budget_ms: float
    within_budget: bool  # at p95


def idle_checks(answer: Answer) -> list[Check]:
    """Those that came to no verdict, and so may have done less work than a traveller's would."""
    judged = (Result.PASSED, Result.FAILED)
    return [
        c for c in answer.checks if c.stage and c.level != "log_only" and c.result not in judged
    ]


def summarise(answers: Sequence[Answer]) -> list[StageSummary]:
    times: dict[str, list[StageTime]] = defaultdict(list)
    for answer in answers:
        whole = StageTime("total", answer.ms, sum(stage.budget_ms for stage in answer.stages))
        for stage in (*answer.stages, whole):
            times[stage.name].append(stage)
    summaries = []
    for name, runs in times.items():
        p50, p95, p99 = np.percentile([run.ms for run in runs], [50, 95, 99]).round(2).tolist()
        budget_ms = max(run.budget_ms for run in runs)
        summaries.append(StageSummary(name, p50, p95, p99, budget_ms, p95 <= budget_ms))
    return sorted(summaries, key=lambda summary: summary.stage == "total")
