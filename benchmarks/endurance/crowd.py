"""Travellers who can be told apart by their answers, and by their records."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from appliance.answer import Answer
from appliance.audit.log import AuditLog, select
from appliance.audit.verification import verify
from appliance.images.encode import jpeg
from appliance.unit.home import Home
from export.synth import travellers
from export.synth.specimen import Holder, passport_page


@dataclass(frozen=True)
class Person:
    holder: Holder
    page: bytes
    frames: list[bytes]

    @property
    def due(self) -> str:
        return "admit" if self.holder.expiry > date.today() else "refer"

    def is_answered_by(self, answer: Answer) -> bool:
        [expiry] = (check for check in answer.checks if check.name == "expiry")
        return answer.decision == self.due and str(self.holder.expiry) in expiry.reason


def crowd(count: int) -> list[Person]:
    """Each has a number and an expiry of their own, and every third has expired."""
    frames = [*map(jpeg, travellers.camera_frames(travellers.holder_photograph()))]
    days = ((100 + n) * (-1 if n % 3 == 2 else 1) for n in range(count))
    holders = (Holder(date.today() + timedelta(d), number=f"X{abs(d)}55123") for d in days)
    portrait = travellers.holder_portrait()
    return [Person(each, jpeg(passport_page(each, portrait)), frames) for each in holders]


def faults_in_the_log(home: Home, answered: Iterable[tuple[int, str, Person]]) -> Iterator[str]:
    """`answered` has the id and the decision that each was given."""
    with AuditLog(home.audit_db) as log, log.database.reading() as db:
        if not (verdict := verify(log)).valid:
            yield str(verdict.error)
        seen = set()
        for audit_id, decision, person in answered:
            record = next(select(db, "WHERE audit_id = ?", audit_id), None)
            row = record.as_row() if record and audit_id not in seen else {}
            theirs = decision, log.key.document_hash(person.holder.number)
            if (row.get("decision"), row.get("document")) != theirs:
                yield f"record {audit_id} is not the one that was answered"
            seen.add(audit_id)
