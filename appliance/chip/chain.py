"""Whether a signer may sign this document today."""

from datetime import date

from appliance.chip.countries import is_of_state
from appliance.chip.errors import FaultError
from appliance.chip.pki.certificates import Certificate, require_valid
from appliance.chip.security_object import CONTENT_TYPE
from appliance.chip.trust.store import Purpose, TrustStore
from rules.facts import Mrz
from rules.flaws import Flaw

# Doc 9303 gives a document signer no extended usage. These two take nothing away from that.
_DOCUMENT_USAGES = frozenset({"any_extended_key_usage", CONTENT_TYPE})


def _unanchored(store: TrustStore, signer: Certificate, today: date) -> FaultError:
    if signer.issuer == signer.subject:
        return FaultError(Flaw.SELF_SIGNED, f"{signer.label} vouches for itself.")
    held = store.count(signer.country, Purpose.COUNTRY_SIGNER)
    reason = f"The country signer of {signer.label} is not in the trust store, which has {held} "
    reason += "for that country."
    if today > signer.not_after:
        reason += f" The signer expired on {signer.not_after}."
    return FaultError(Flaw.UNKNOWN_COUNTRY_SIGNER, reason)


def anchors_of(store: TrustStore, signer: Certificate, today: date) -> list[Certificate]:
    """The certificates of the trusted key that signed this one. They come from the store alone."""
    named = store.issuers(signer.issuer_key_id, signer.issuer, Purpose.COUNTRY_SIGNER)
    if not named:
        raise _unanchored(store, signer, today)
    # A key has a root certificate and often a link too, and is tried only once.
    keys = {each.key_info: each for each in named}
    verdicts = {info: signer.signature.is_by(each.key) for info, each in keys.items()}
    if anchors := [each for each in named if verdicts[each.key_info]]:
        return anchors
    # Found by name alone, these may be other keys of a country whose right one we lack.
    if not signer.issuer_key_id:
        raise _unanchored(store, signer, today)
    reason = f"The certificate of {signer.label} is not signed by the country signer that it names."
    raise FaultError(Flaw.FORGED_CERTIFICATE, reason)


def require_fit(signer: Certificate, usage: str | None = None) -> None:
    """To sign documents; or, given an extended key usage, for that."""
    wanted = {usage} if usage else _DOCUMENT_USAGES
    is_limited = signer.extended_usages is not None and not signer.extended_usages & wanted
    if signer.is_ca or not signer.may("digital_signature") or is_limited:
        raise FaultError(Flaw.WRONG_PURPOSE, f"{signer.label} is certified for another purpose.")
    if signer.unknown_critical:
        reason = f"{signer.label} has the unknown critical extension {signer.unknown_critical[0]}."
        raise FaultError(Flaw.WRONG_PURPOSE, reason)


def require_unrevoked(store: TrustStore, country: str, *certificates: Certificate) -> None:
    for each in certificates:
        if store.is_revoked(country, each):
            raise FaultError(Flaw.REVOKED, f"{each.label} has been revoked.")


def require_state(signer: Certificate, state: str | None) -> None:
    if not is_of_state(signer.country, state):
        raise FaultError(Flaw.WRONG_COUNTRY, f"{signer.label} may not sign for the state {state}.")


def require_document_type(signer: Certificate, mrz: Mrz) -> None:
    """One letter stands for every code that begins with it."""
    code, allowed = mrz.fields["document_code"].value or "", signer.document_types
    if allowed is not None and not (code and {code, code[0]} & set(allowed)):
        reason = f"{signer.label} may sign the types {', '.join(allowed)}, and not {code}."
        raise FaultError(Flaw.WRONG_DOCUMENT_TYPE, reason)


def require_standing(
    store: TrustStore, signer: Certificate, anchors: list[Certificate], mrz: Mrz, today: date
) -> None:
    """All but the signature on the signer's certificate, which `anchors_of` has verified."""
    require_fit(signer)
    if store.is_seal_signer(signer):
        raise FaultError(Flaw.WRONG_PURPOSE, f"{signer.label} was imported to sign seals.")
    anchor = max(anchors, key=lambda each: each.not_before <= today <= each.not_after)
    require_unrevoked(store, anchor.country, signer, *anchors)
    for each in (signer, anchor):
        require_valid(each, today)
    # The signer's own claim to a country counts for nothing without its anchor's.
    for each in (anchor, signer) if signer.country else (anchor,):
        require_state(each, mrz.fields["issuing_state"].value)
    require_document_type(signer, mrz)


def require_fresh_crl(store: TrustStore, signer: Certificate, country: str, today: date) -> None:
    require_unrevoked(store, country, signer)
    if not (crls := store.crls_for(country, signer)):
        raise FaultError(Flaw.NO_CRL, "The trust store has no CRL from this country signer.")
    if not any(crl.is_in_date(today) for crl in crls):
        newest = max(crls, key=lambda crl: crl.this_update)
        reason = f"Its country's CRL runs from {newest.this_update.date()} to {newest.due}."
        raise FaultError(Flaw.STALE_CRL, reason)
