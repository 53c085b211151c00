"""Imports and removals, as pure changes to a store's contents. Each is all or nothing."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time

from appliance.chip import chain
from appliance.chip.errors import FaultError
from appliance.chip.pki.certificates import (
    LIST_SIGNING,
    SEAL_SIGNING,
    Certificate,
    parse_certificate,
    require_valid,
)
from appliance.chip.pki.crls import Crl
from appliance.chip.pki.signatures import Signature
from appliance.chip.pki.signed_data import SignedData
from appliance.chip.trust.sources import Item, listed_certificates
from appliance.chip.trust.store import (
    Contents,
    Entry,
    MasterList,
    Purpose,
    Revocations,
    TrustStore,
)
from appliance.errors import BordergateError

SHORTEST_FINGERPRINT = 8


class RefusalError(BordergateError):
    """The change would weaken the store, or cannot be trusted."""


def _with(held: Contents, entries: Iterable[Entry], **more: object) -> Contents:
    return held.model_copy(update={"entries": tuple(dict.fromkeys(entries)), **more})


def _signer_among(signature: Signature, issuers: Iterable[Certificate]) -> Certificate | None:
    return next((each for each in issuers if signature.is_by(each.key)), None)


def _list_root(store: TrustStore, signer: Certificate, root: Certificate | None) -> Certificate:
    known = store.issuers(signer.issuer_key_id, signer.issuer, Purpose.LIST_ROOT)
    if found := _signer_among(signer.signature, [root] if root else known):
        return found
    if root is None:
        raise RefusalError(f"no list root vouches for {signer.label}. Name its root with --root.")
    cause = f"its signer, {signer.label}, is not certified by {root.label}."
    if root.subject == signer.issuer:
        cause += f" The name is right, but it needs the key with the id {signer.issuer_key_id}."
    raise RefusalError(cause)


def _with_list(
    store: TrustStore, signed: SignedData, root: Certificate | None, day: date
) -> Contents:
    signer, held = signed.verified_signer(), store.contents
    signed_at = signed.signed_at or datetime.combine(signer.not_before, time(), UTC)
    digest = hashlib.sha256(signed.content).hexdigest()
    new = MasterList(signed_at=signed_at, sha256=digest, signer=signer.der)
    name = signer.country
    if (old := held.master_lists.get(name)) and old != new and old.signed_at >= new.signed_at:
        raise RefusalError(
            f"it was signed on {signed_at:%Y-%m-%d}, and the store has the {name} list of "
            f"{old.signed_at:%Y-%m-%d}. An older list never replaces a newer one."
        )
    root = _list_root(store, signer, root)
    if LIST_SIGNING not in (signer.extended_usages or ()):
        raise RefusalError(f"{signer.label} is not certified to sign master lists.")
    if not name or name != root.country:
        raise RefusalError(f"{signer.label} is not of the country of {root.label}.")
    chain.require_fit(signer, LIST_SIGNING)
    chain.require_unrevoked(store, name, signer, root)
    for each in (signer, root):
        require_valid(each, day)
    entries = [
        *_without_list(held, name).entries,
        *(Entry.of(each, Purpose.COUNTRY_SIGNER, name) for each in listed_certificates(signed)),
        Entry.of(root, Purpose.LIST_ROOT),
    ]
    return _with(held, entries, master_lists=held.master_lists | {name: new})


def _purpose_of(certificate: Certificate, asked: Purpose | None) -> Purpose:
    purpose = asked or (Purpose.COUNTRY_SIGNER if certificate.is_ca else Purpose.SEAL_SIGNER)
    if purpose is Purpose.SEAL_SIGNER:
        if len(certificate.country) != 2 or len(certificate.common_name) != 2:
            raise RefusalError(
                f"{certificate.label} is {'' if asked else 'not a CA certificate, and is '}no seal "
                "signer, whose country and common name have two characters each."
            )
        chain.require_fit(certificate, SEAL_SIGNING)
    elif not (certificate.can_anchor and certificate.country):
        raise RefusalError(f"{certificate.label} is not a country's CA certificate.")
    return purpose


def _entry(certificate: Certificate, asked: Purpose | None, root: Certificate | None) -> Entry:
    if root and not _signer_among(certificate.signature, [root]):
        raise RefusalError(f"{certificate.label} is not certified by {root.label}.")
    if root and not certificate.is_ca and certificate.country != root.country:
        raise RefusalError(f"{certificate.label} is not of the country of {root.label}.")
    _ = certificate.key
    return Entry.of(certificate, _purpose_of(certificate, asked))


def _without_list(held: Contents, name: str) -> Contents:
    lists = {each: kept for each, kept in held.master_lists.items() if each != name}
    return _with(held, (e for e in held.entries if e.master_list != name), master_lists=lists)


def _follows(new: Crl, old: Revocations, today: date) -> bool:
    """A CRL that was dated in the future by mistake does not hold up the next."""
    is_excused = new.number > old.number and old.is_premature(today)
    return new.number >= old.number and (new.this_update >= old.this_update or is_excused)


def _with_crl(store: TrustStore, crl: Crl, root: Certificate | None, today: date) -> Contents:
    known = store.issuers(crl.issuer_key_id, crl.issuer, Purpose.COUNTRY_SIGNER, Purpose.LIST_ROOT)
    signer = _signer_among(crl.signature, [root] if root else known)
    if signer is None or not signer.may("crl_sign"):
        if root or known:
            raise RefusalError(f"the CRL is not signed by {(root or known[0]).label}.")
        raise RefusalError("the CRL's issuer is not in the store. Import its country signer first.")
    held, slot = store.contents, hashlib.sha256(signer.key_info).hexdigest()
    if (old := held.crls.get(slot)) and not _follows(crl, old, today):
        raise RefusalError(
            f"the CRL is number {crl.number}, of {crl.this_update:%Y-%m-%d}, and the store has "
            f"number {old.number}, of {old.this_update:%Y-%m-%d}. "
            "An older CRL never replaces a newer one."
        )
    new = Revocations(
        country=signer.country,
        names=(signer.subject, crl.issuer, *crl.former_names),
        key_id=signer.key_id,
        this_update=crl.this_update,
        next_update=crl.next_update,
        number=crl.number,
        # Doc 9303 has no suspension, so what was once revoked stays so.
        serials=crl.serials.union(old.serials if old else ()),
        sha256=crl.sha256,
    )
    held = _with(held, held.entries, crls=held.crls | {slot: new})
    listed = held.master_lists.get(new.country)
    if listed and TrustStore(held).is_revoked(new.country, parse_certificate(listed.signer)):
        return _without_list(held, new.country)
    return held


def imported(
    held: Contents,
    items: Sequence[Item],
    today: date,
    root: Certificate | None = None,
    purpose: Purpose | None = None,
) -> Contents:
    """CRLs come last, so that one file can hold a CRL and its issuer."""
    certificates = [each for each in items if isinstance(each, Certificate)]
    if purpose and len(certificates) < len(items):
        raise RefusalError("--as is for certificates alone. Leave it out.")
    try:
        held = _with(held, [*held.entries, *(_entry(c, purpose, root) for c in certificates)])
        for each in items:
            if isinstance(each, SignedData):
                held = _with_list(TrustStore(held), each, root, today)
        for each in items:
            if isinstance(each, Crl):
                held = _with_crl(TrustStore(held), each, root, today)
    except FaultError as error:
        raise RefusalError(str(error)) from error
    return held


def without(held: Contents, named: str) -> Contents:
    """A master list by its country, or a certificate or CRL by the start of its SHA-256."""
    if (name := named.strip().upper()) in held.master_lists:
        return _without_list(held, name)
    start = "".join(named.lower().replace(":", "").split())
    found = [e for e in held.entries if hashlib.sha256(e.der).hexdigest().startswith(start)]
    crls = {slot: crl for slot, crl in held.crls.items() if not crl.sha256.startswith(start)}
    count = len({each.der for each in found}) + len(held.crls) - len(crls)
    if len(start) < SHORTEST_FINGERPRINT or count != 1:
        raise RefusalError(
            f"{named}: this names no one thing in the store. Give a master list's country, or at "
            f"least {SHORTEST_FINGERPRINT} digits of a `sha256` from `bordergate trust list`."
        )
    if found and all(each.master_list for each in found):
        raise RefusalError(
            f"{named}: it comes with the {found[0].master_list} list. Import a newer list or a CRL "
            "that revokes it, or remove the list."
        )
    return _with(held, (e for e in held.entries if e.master_list or e not in found), crls=crls)
