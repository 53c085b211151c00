"""Holds the deadline, decides, and writes the record before the answer leaves."""

import logging
import math
import time
from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from appliance.answer import Answer, StageTime
from appliance.audit.events import verification_event
from appliance.audit.log import LONGEST_WAIT_S, AuditError, AuditLog
from appliance.lane.stages import CHECKS, Equipment, Step
from appliance.unit.settings import Settings
from rules.checks import Check, Result
from rules.decision import Decision, decide
from rules.face_checks import as_trusted_by
from rules.facts import Gap
from rules.gaps import without
from rules.profile import PRINTED, Profile

_log = logging.getLogger(__name__)
# For the audit log, even when the caller has no time left: enough for one other writer to commit.
_SHORTEST_WAIT_S = 0.015


class WorkerLostError(Exception):
    """The process that was making the steps has died."""


class Judge:
    def __init__(
        self, settings: Settings, profile: Profile, log: AuditLog, *, offline: bool
    ) -> None:
        self._settings, self._profile, self._log, self._offline = settings, profile, log, offline

    def deadline(self, latest: float = math.inf) -> float:
        """For work that starts now and a caller who waits until `latest`, by `time.monotonic`."""
        return min(time.monotonic() + self._settings.deadline_ms / 1000, latest)

    def judge(
        self,
        steps: Iterable[Step],
        equipment: Equipment,
        today: date,
        deadline: float,
        latest: float = math.inf,
    ) -> Answer:
        started = time.monotonic()
        finished: list[Step] = []
        cut_short = ("deadline", "Not finished by the deadline.")
        try:
            for step in steps:
                if time.monotonic() > deadline:
                    break
                finished.append(step)
        except WorkerLostError:
            cut_short = ("worker_lost", "The inference worker stopped before it finished.")
        checks = self._complete([check for step in finished for check in step.checks], *cut_short)
        answer = Answer(
            *decide(checks, self._profile),
            checks=checks,
            stages=tuple(self._timed(step.stage, step.ms) for step in finished),
            ms=(time.monotonic() - started) * 1000,
            backend=equipment.backend,
            profile=self._profile.name,
            audit_id=None,
        )
        trust = next((step.trust for step in finished if step.trust), None)
        packs = next((step.rule_packs for step in finished if step.rule_packs), None)
        return self._recorded(
            answer, replace(equipment, trust=trust, rule_packs=packs), today, latest
        )

    def _timed(self, stage: str, ms: float) -> StageTime:
        return StageTime(stage, ms, self._settings.budget_ms(stage))

    def _complete(self, made: list[Check], code: str, reason: str) -> tuple[Check, ...]:
        """Account for every check that should have run, or that the profile names."""
        checks = {check.name: as_trusted_by(self._profile, check) for check in made}
        for stage, names in (CHECKS | {"print": (PRINTED,) * self._profile.reads_print}).items():
            for name in names:
                checks.setdefault(name, Check(name, Result.ABORTED, code, reason, stage=stage))
        for name in self._profile.named:
            checks.setdefault(name, without(name, Gap.NOT_GIVEN))
        return tuple(replace(c, level=self._profile.level(c)) for c in checks.values())

    def _recorded(self, answer: Answer, equipment: Equipment, today: date, latest: float) -> Answer:
        started = time.monotonic()
        event = verification_event(answer, self._profile, equipment, today, offline=self._offline)
        wait_s = min(max(latest - started, _SHORTEST_WAIT_S), LONGEST_WAIT_S)
        try:
            answer = replace(answer, audit_id=self._log.append("verification", event, wait_s))
        except AuditError as error:
            _log.error("%s", error)
            failure = Check(
                "audit", Result.ABORTED, "not_recorded", str(error), stage="audit", level="required"
            )
            checks = (*answer.checks, failure)
            answer = replace(answer, decision=Decision.REFER, prompt=None, checks=checks)
        audit = self._timed("audit", (time.monotonic() - started) * 1000)
        return replace(answer, stages=(*answer.stages, audit), ms=answer.ms + audit.ms)
