"""What a store covers, and what in it wants renewing."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from appliance.chip import chain
from appliance.chip.errors import attempt
from appliance.chip.pki.certificates import Certificate
from appliance.chip.pki.keys import key_name
from appliance.chip.trust.store import Entry, Purpose, TrustStore
from rules.flaws import Fault, Flaw

EXPIRING_WITHIN, LIST_LIFE = timedelta(90), timedelta(180)
Status = Literal["valid", "expiring", "expired", "not_yet_valid", "revoked", "unusable"]


@dataclass(frozen=True)
class Holding:
    country: str
    name: str
    subject: str
    serial: str
    sha256: str
    key_id: str | None
    key: str | None
    purposes: list[Purpose]
    master_lists: list[str]
    not_before: date
    not_after: date
    status: Status
    crl: Literal["fresh", "stale", "none"]

    @property
    def anchors_chips(self) -> bool:
        return Purpose.COUNTRY_SIGNER in self.purposes and self.status in ("valid", "expiring")


def _status(store: TrustStore, each: Certificate, is_usable: bool, today: date) -> Status:
    if store.is_revoked(each.country, each):
        return "revoked"
    if today > each.not_after:
        return "expired"
    if not is_usable:
        return "unusable"
    if today < each.not_before:
        return "not_yet_valid"
    return "expiring" if each.not_after - today <= EXPIRING_WITHIN else "valid"


def _holding(store: TrustStore, entries: list[Entry], today: date) -> Holding:
    each, purposes = entries[0].certificate, sorted({entry.purpose for entry in entries})
    key = attempt(lambda: key_name(each.key))
    is_usable = not isinstance(key, Fault) and (each.can_anchor or Purpose.SEAL_SIGNER in purposes)
    lack = attempt(lambda: chain.require_fresh_crl(store, each, each.country, today))
    flaw = lack.flaw if lack else None
    return Holding(
        country=each.country,
        name=each.common_name,
        subject=each.subject,
        serial=f"{each.serial:x}",
        sha256=each.sha256,
        key_id=each.key_id,
        key=None if isinstance(key, Fault) else key,
        purposes=purposes,
        master_lists=sorted({entry.master_list for entry in entries if entry.master_list}),
        not_before=each.not_before,
        not_after=each.not_after,
        status=_status(store, each, is_usable, today),
        crl="none" if flaw is Flaw.NO_CRL else "stale" if flaw is Flaw.STALE_CRL else "fresh",
    )


def holdings(store: TrustStore, today: date) -> list[Holding]:
    """One for each certificate, however many lists and purposes it has."""
    entries = defaultdict(list)
    for entry in store.contents.entries:
        entries[entry.der].append(entry)
    found = (_holding(store, same, today) for same in entries.values())
    return sorted(found, key=lambda each: (each.country, each.not_before, each.sha256))


def stale(store: TrustStore, today: date) -> list[str]:
    """The master lists, and the countries' newest CRLs, that are past their time."""
    lists, crls = store.contents.master_lists, store.contents.crls.values()
    old_lists = [name for name, each in lists.items() if today - each.signed_at.date() > LIST_LIFE]
    fresh = {crl.names[0] for crl in crls if crl.is_in_date(today)}
    old_crls = {crl.country for crl in crls if crl.names[0] not in fresh}
    return [
        *(f"the {n} list" for n in sorted(old_lists)),
        *(f"the {n} CRL" for n in sorted(old_crls)),
    ]
