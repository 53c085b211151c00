"""Referrals that await an officer. By default, their pictures are in memory alone."""

import logging
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from threading import Lock
from uuid import uuid4

from appliance.answer import Answer
from appliance.audit.events import ruling_event
from appliance.audit.log import AuditError, AuditLog
from appliance.audit.pictures import KeptPictures
from appliance.errors import InputError
from appliance.lane.protocol import Picture
from appliance.session.lane import Lane, UnavailableError
from appliance.session.machine import Ruled
from appliance.session.traveller import Traveller
from rules.decision import Decision

_log = logging.getLogger(__name__)
MOST_CASES, _REMEMBERED = 50, 200
REASONS = {
    "admit": {
        "checked_in_person": "Face and document checked in person",
        "live_in_person": "A false liveness alarm: the traveller is present",
        "finding_cleared": "The finding was looked into, and cleared",
        "unit_fault": "A fault of the unit, and checked by hand",
    },
    "retry": {
        "poor_capture": "The pictures are too poor to judge",
        "wrong_document": "Another document is needed",
        "assisted": "The traveller has been shown how",
    },
    "refuse": {
        "not_the_holder": "Not the document's holder",
        "document_invalid": "The document is expired, forged or altered",
        "presentation_attack": "A photo, screen or mask was shown",
        "listed": "On a list, or a hit in the border system",
        "second_line": "Sent to a second-line check",
        "traveller_left": "The traveller has left",
    },
}
_DECISIONS = {"admit": Decision.ADMIT, "retry": Decision.RETRY, "refuse": Decision.REFER}


class NoCaseError(Exception):
    """It is closed, or never was."""


@dataclass(repr=False)
class Case:
    transaction: str
    answer: Answer
    holder: dict[str, str]
    pictures: list[Picture]
    case_id: str = field(default_factory=lambda: str(uuid4()))
    opened_s: float = field(default_factory=time.monotonic)
    viewers: set[str] = field(default_factory=set)


class Cases:
    def __init__(self, lane: Lane, log: AuditLog, kept: KeptPictures) -> None:
        self._lane, self._log, self._kept, self._lock = lane, log, kept, Lock()
        self._open: dict[str, Case] = {}
        self._fates: OrderedDict[str, str] = OrderedDict()

    def open(self, traveller: Traveller, pictures: list[Picture]) -> None:
        assert traveller.answer
        holder = next((step.holder for step in traveller.steps if step.holder), {})
        case = Case(traveller.session, traveller.answer, holder, pictures)
        with self._lock:
            self._open[case.case_id] = case
        try:
            if audit_id := case.answer.audit_id:
                self._kept.keep(audit_id, ((each.kind, each.jpeg) for each in pictures))
        except OSError as error:
            _log.error("the pictures of record %s were not kept: %s", audit_id, error)

    def queue(self) -> list[Case]:
        return list(self._open.values())

    def find(self, case_id: str) -> Case:
        if case := self._open.get(case_id):
            return case
        raise NoCaseError(self._fates.get(case_id, "This case is closed."))

    def view(self, case_id: str, officer: str) -> Case:
        """It is shown even if that cannot be recorded, which may be the very cause of the case."""
        case = self.find(case_id)
        if officer not in case.viewers:
            case.viewers |= {officer}
            self._note("case_viewed", {"transaction": case.transaction, "officer": officer})
        return case

    def _note(self, kind: str, event: dict[str, str]) -> None:
        try:
            self._log.append(kind, event)
        except AuditError as error:
            _log.error("%s", error)

    def _close(self, case: Case, fate: str) -> None:
        self._fates[case.case_id] = fate
        del self._open[case.case_id]
        if len(self._fates) > _REMEMBERED:
            self._fates.popitem(last=False)

    def rule(self, case_id: str, officer: str, decision: str, reason: str) -> tuple[int, bool]:
        """The first one wins. Gives its record's id, and whether the traveller was at the lane."""
        if reason not in REASONS.get(decision, ()):
            raise InputError("Choose admit, retry or refuse, and a reason from its list.")
        with self._lock:
            case = self.find(case_id)
            is_at_lane = self._lane.is_referred(case.transaction)
            if decision == "retry" and not is_at_lane:
                raise UnavailableError("The traveller has left the lane, and must start again.")
            ruling = case.transaction, case.answer, officer, decision, reason
            event = ruling_event(*ruling, is_at_lane=is_at_lane)
            audit_id = self._log.append("ruling", event)
            self._close(case, f"{officer} has decided this case: {decision}.")
        self._lane.tell(case.transaction, Ruled(_DECISIONS[decision], audit_id))
        return audit_id, is_at_lane

    def expire(self, *, is_stopping: bool = False) -> None:
        oldest_s = time.monotonic() - self._lane.rules.case_s
        with self._lock:
            for case in self.queue():
                if is_stopping or case.opened_s < oldest_s or len(self._open) > MOST_CASES:
                    self._close(case, "Nobody decided this case in time.")
                    self._note("case_expired", {"transaction": case.transaction})
