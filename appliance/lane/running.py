"""Runs one stage: times it, and turns a fault into checks that admit nobody."""

import logging
import math
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace

from appliance.chip.trust.store import TrustError
from appliance.errors import InputError
from appliance.lane.stages import CHECKS, Step
from appliance.rulebook.lists import ListError
from engines.errors import EngineError, MissingModelError
from rules.checks import Check, Result

_log = logging.getLogger(__name__)


def _setback(stage: str, error: Exception) -> tuple[Result, str, str]:
    if isinstance(error, MissingModelError):
        return Result.NOT_SUPPORTED, "no_model", str(error)
    # Another library's message could quote the document, so the log gets only its type and place.
    cause = (
        str(error)
        if isinstance(error, EngineError | TrustError | ListError)
        else type(error).__name__
    )
    _log.error("%s failed: %s\n%s", stage, cause, "".join(traceback.format_tb(error.__traceback__)))
    return Result.ABORTED, "error", f"The {stage} stage failed: {cause}"


def run_stage(stage: str, work: Callable[[], object], names: Sequence[str] = ()) -> Step:
    """A stage that only finds facts has no checks to fail: the stage that needs them fails."""
    started, names = time.perf_counter(), CHECKS.get(stage, names)
    try:
        outcome = work()
        checks: list[Check] = outcome if names and isinstance(outcome, list) else []
        if not all(math.isfinite(check.score or 0) for check in checks):
            raise EngineError("a score is not a number.")
    except InputError:
        raise
    except Exception as error:
        setback = _setback(stage, error)
        checks = [Check(name, *setback) for name in names]
    ms = (time.perf_counter() - started) * 1000
    return Step(stage, ms, tuple(replace(check, stage=stage, ms=ms) for check in checks))
