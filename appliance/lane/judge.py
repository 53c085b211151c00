"""Holds the deadline, decides, and writes the record before the answer leaves."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

from appliance.answer import Answer, StageTime
from appliance.audit.events import verification_event
from appliance.devices.border_system import BorderSystem, LookUp
from appliance.lane.recorder import Recorder
from appliance.lane.stages import CHECKS, Equipment, Step
from appliance.unit.settings import Settings
from rules.checks import Check, Prompt, Result
from rules.decision import Decision, decide, mending
from rules.face_checks import as_trusted_by
from rules.facts import Gap
from rules.gaps import without
from rules.profile import CHIP_CHECKS, PRINTED, Profile

_LONGEST_ATTEMPT = timedelta(hours=1)
_OF_THE_FACE = ("match", "liveness")


class CutShort(NamedTuple):
    """Why some checks never ran."""

    code: str
    reason: str
    prompt: Prompt | None = None


PAST_THE_DEADLINE = CutShort("deadline", "Not finished by the deadline.")
WORKER_LOST = CutShort("worker_lost", "The inference worker stopped before it finished.")


class WorkerLostError(Exception):
    """The process that was making the steps has died."""


@dataclass(frozen=True)
class Attempt:
    """What a session knows that the steps do not."""

    transaction: str
    number: int
    is_last: bool
    looked_up: LookUp | None = None
    cut_short: CutShort | None = None


def _awaiting_the_chip(checks: tuple[Check, ...]) -> tuple[Check, ...]:
    """A reader opens a chip with the MRZ, so what mends the one may bring the other."""
    prompt = next(check.prompt for check in checks if check.name == "mrz")
    return tuple(
        replace(c, prompt=prompt) if c.name in CHIP_CHECKS and c.code == Gap.NOT_GIVEN else c
        for c in checks
    )


def _too_many(attempt: Attempt) -> Check:
    reason = f"The traveller has tried {attempt.number} times."
    return Check("attempts", Result.FAILED, "too_many_attempts", reason, level="required")


class Judge:
    def __init__(
        self, settings: Settings, profile: Profile, recorder: Recorder, *, offline: bool
    ) -> None:
        self._settings, self._profile, self._offline = settings, profile, offline
        self._recorder = recorder
        self._border_system = BorderSystem(settings.lookup) if settings.lookup.url else None

    def today(self) -> date:
        return self._recorder.log.time().today

    def look_up(self, steps: Iterable[Step]) -> LookUp | None:
        """Asks the border system, if there is one and these steps have read the MRZ."""
        holder = next((step.holder for step in steps if step.holder), None)
        return self._border_system.ask(holder) if self._border_system and holder else None

    def retry_prompt(self, steps: Iterable[Step]) -> Prompt | None:
        """If the document alone is in the way, and the traveller can mend that."""
        checks = _awaiting_the_chip(self._complete(steps, PAST_THE_DEADLINE))
        return mending([each for each in checks if each.stage not in _OF_THE_FACE], self._profile)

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
        attempt: Attempt | None = None,
        *,
        is_day_given: bool = False,
    ) -> Answer:
        started = time.monotonic()
        finished: list[Step] = []
        cut_short = (attempt and attempt.cut_short) or PAST_THE_DEADLINE
        looked_up = attempt.looked_up if attempt else None
        try:
            for step in steps:
                if time.monotonic() > deadline:
                    break
                finished.append(step)
                looked_up = looked_up or self.look_up([step])
        except WorkerLostError:
            cut_short = WORKER_LOST
        checks = self._complete(finished, cut_short)
        checks = _awaiting_the_chip(checks) if attempt else checks
        if self._border_system:
            checks = (*checks, self._border_system.check(looked_up, checks, deadline))
        checks += () if is_day_given else self._check_clock(today)
        if attempt and attempt.is_last and decide(checks, self._profile)[0] is Decision.RETRY:
            checks = (*checks, _too_many(attempt))
        answer = Answer(
            *decide(checks, self._profile),
            checks=checks,
            stages=tuple(self._timed(step.stage, step.ms) for step in finished),
            ms=(time.monotonic() - started) * 1000,
            backend=equipment.backend,
            profile=self._profile.name,
            audit_id=None,
        )
        event = verification_event(answer, today, offline=self._offline)
        if attempt:
            event |= {"transaction": attempt.transaction, "attempt": attempt.number}
        started = time.monotonic()
        answer = self._recorder.recorded(answer, event, finished, equipment, latest)
        audit = self._timed("audit", (time.monotonic() - started) * 1000)
        return replace(answer, stages=(*answer.stages, audit), ms=answer.ms + audit.ms)

    def _check_clock(self, today: date) -> tuple[Check, ...]:
        """`today` may also have been taken just before a wrong clock was set."""
        reading = self._recorder.log.time()
        if not reading.is_trusted:
            reason = reading.complaint
        elif today < (reading.now - _LONGEST_ATTEMPT).astimezone().date():
            reason = "The clock was set forward during the checks."
        else:
            return ()
        return (Check("clock", Result.FAILED, "clock_behind", reason, level="required"),)

    def _timed(self, stage: str, ms: float) -> StageTime:
        return StageTime(stage, ms, self._settings.budget_ms(stage))

    def _complete(self, steps: Iterable[Step], cut_short: CutShort) -> tuple[Check, ...]:
        """Account for every check that should have run, or that the profile names."""
        made, (code, reason, prompt) = (c for step in steps for c in step.checks), cut_short
        checks = {check.name: as_trusted_by(self._profile, check) for check in made}
        for stage, names in (CHECKS | {"print": (PRINTED,) * self._profile.reads_print}).items():
            for name in names:
                aborted = Check(name, Result.ABORTED, code, reason, prompt=prompt, stage=stage)
                checks.setdefault(name, aborted)
        for name in self._profile.named:
            checks.setdefault(name, without(name, Gap.NOT_GIVEN))
        return tuple(replace(c, level=self._profile.level(c)) for c in checks.values())
