"""Writes a decision down, with all that was in force. One that is not written is a referral."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace

from appliance.answer import Answer
from appliance.audit.chain import sha256
from appliance.audit.database import LONGEST_WAIT_S
from appliance.audit.events import document_key, versions_of
from appliance.audit.inventory import Inventory
from appliance.audit.log import AuditError, AuditLog
from appliance.lane.stages import Equipment, Step
from appliance.unit.home import Home
from rules.checks import Check, Result
from rules.decision import Decision
from rules.profile import Profile

_log = logging.getLogger(__name__)
# Even when the caller has no time left: enough for one other writer to commit.
_SHORTEST_WAIT_S = 0.015


def _wait_s(latest: float) -> float:
    return min(max(latest - time.monotonic(), _SHORTEST_WAIT_S), LONGEST_WAIT_S)


class Recorder:
    def __init__(self, home: Home, profile: Profile, log: AuditLog, inventory: Inventory) -> None:
        self.log, self._inventory = log, inventory
        self._profile, self._bundle = profile, home.bundle_id

    def started(self, equipment: Equipment) -> None:
        """A worker has loaded these. Raises AuditError."""
        versions = versions_of(self._profile, equipment, self._bundle)
        versions["files"] = self._inventory.note()
        self.log.append("start", {"versions": versions}, exhibits=[self._profile.text])

    def recorded(
        self,
        answer: Answer,
        event: dict[str, object],
        steps: Sequence[Step],
        equipment: Equipment,
        latest: float,
    ) -> Answer:
        packs = next((step.rule_packs for step in steps if step.rule_packs), None)
        trust = next((step.trust for step in steps if step.trust), None)
        consulted = {"trust": trust, "rule_packs": packs and sha256(packs)}
        versions = versions_of(self._profile, equipment, self._bundle)
        versions |= {name: digest for name, digest in consulted.items() if digest}
        try:
            versions["files"] = self._inventory.note(wait_s=_wait_s(latest))
            body = event | document_key(self.log.key, steps) | {"versions": versions}
            exhibits = filter(None, [self._profile.text, packs])
            audit_id = self.log.append("verification", body, _wait_s(latest), exhibits)
        except AuditError as error:
            _log.error("%s", error)
            failure = Check(
                "audit", Result.ABORTED, "not_recorded", str(error), stage="audit", level="required"
            )
            checks = (*answer.checks, failure)
            return replace(answer, decision=Decision.REFER, prompt=None, checks=checks)
        return replace(answer, audit_id=audit_id)
