"""What goes into a record. Every key is named here, so personal data has no way in."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import date
from uuid import uuid4

import rules
from appliance import VERSION
from appliance.answer import Answer
from appliance.audit.key import UnitKey
from appliance.audit.search import Query
from appliance.lane.stages import Equipment, Step
from rules.checks import Check
from rules.profile import Profile


def _findings(check: Check) -> list[dict[str, object]]:
    return [
        {"rule": each.rule, "result": each.result, "log_only": each.is_log_only}
        for each in check.findings
    ]


def _check(check: Check) -> dict[str, object]:
    return {
        "name": check.name,
        "level": check.level,
        "result": check.result,
        "code": check.code,
        "score": check.score,
        "threshold": check.threshold,
        **({"signals": check.signals} if check.signals else {}),
        **({"findings": _findings(check)} if check.findings else {}),
        "ms": round(check.ms, 2),
    }


def abandoned_event(transaction: str, reason: str, checks: Iterable[Check]) -> dict[str, object]:
    """With the checks so far, so that leaving hides no finding."""
    return {"transaction": transaction, "reason": reason, "checks": [*map(_check, checks)]}


def door_event(
    transaction: str, admit_id: int, release_id: str, door: str, fault: str | None
) -> dict[str, object]:
    return {
        "transaction": transaction,
        "admit_id": admit_id,
        "release_id": release_id,
        "door": door,
        "result": "failed" if fault else "released",
        **({"reason": fault} if fault else {}),
    }


def ruling_event(
    transaction: str, answer: Answer, officer: str, decision: str, reason: str, *, is_at_lane: bool
) -> dict[str, object]:
    return {
        "transaction": transaction,
        "referral_id": answer.audit_id,
        "officer": officer,
        "decision": decision,
        "reason": reason,
        "at_lane": is_at_lane,
    }


def reading_event(officer: str, what: str, query: Query) -> dict[str, object]:
    """Words that were typed are only marked as given: a name in the wrong box must not stay."""
    asked = {
        key: value if key in ("document", "first_day", "last_day") else True
        for key, value in asdict(query).items()
        if value
    }
    return {"officer": officer, "what": what, "query": asked}


def versions_of(profile: Profile, equipment: Equipment, bundle: str) -> dict[str, object]:
    return {
        "bordergate": VERSION,
        "rules": rules.VERSION,
        "profile": {"name": profile.name, "sha256": profile.sha256},
        "models": equipment.models,
        "calibrations": equipment.calibrations,
        "bundle": bundle,
    }


def document_key(key: UnitKey, steps: Iterable[Step]) -> dict[str, object]:
    number = next((step.holder.get("document_number") for step in steps if step.holder), None)
    return {"document": key.document_hash(number)} if number else {}


def verification_event(answer: Answer, today: date, *, offline: bool) -> dict[str, object]:
    return {
        "transaction": str(uuid4()),
        "offline": offline,
        "today": today.isoformat(),
        "decision": answer.decision,
        "prompt": answer.prompt,
        "ms": round(answer.ms, 2),
        "checks": [_check(check) for check in answer.checks],
        "stages": [
            {"name": stage.name, "ms": round(stage.ms, 2), "budget_ms": stage.budget_ms}
            for stage in answer.stages
        ],
    }
