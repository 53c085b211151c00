"""Verifies a visible digital seal, and holds it against the printed MRZ."""

from dataclasses import dataclass
from datetime import date

from appliance.chip import chain
from appliance.chip.errors import FaultError, attempt
from appliance.chip.pki.certificates import Certificate, require_valid
from appliance.chip.pki.signatures import Signature
from appliance.chip.trust.store import Purpose, TrustStore
from appliance.document.barcodes.seal import Seal, parse_seal
from appliance.document.mrz.compare import differences, holder_differences
from rules.checks import Check, Result
from rules.facts import Mrz
from rules.flaws import Fault, Flaw, judged

# The hash is the one that fits the curve, and so the signature's length.
_HASHES = {56: "sha224", 64: "sha256", 80: "sha384", 96: "sha384", 128: "sha512", 132: "sha512"}
_NUMBERS = ("passport_number", "document_number")


@dataclass(frozen=True)
class SealVerdict:
    signer: Certificate | Fault  # whose signature it bears
    check: Check


def _signer(seal: Seal, store: TrustStore) -> Certificate:
    held = (each.certificate for each in store.of_country(seal.signer[:2], Purpose.SEAL_SIGNER))
    named = [c for c in held if (c.common_name, c.serial) == (seal.signer[2:], seal.certificate)]
    if not named:
        reason = f"The seal signer {seal.signer} {seal.certificate:X} is not in the trust store."
        raise FaultError(Flaw.UNKNOWN_SIGNER, reason)
    hash_name = _HASHES.get(len(seal.signature), "sha256")
    for each in named:
        if Signature(seal.message, seal.signature, "plain", hash_name).is_by(each.key):
            return each
    raise FaultError(Flaw.BAD_SIGNATURE, "The seal's signature is not its signer's.")


def _require_standing(
    seal: Seal, signer: Certificate, store: TrustStore, printed: Mrz | None, today: date
) -> None:
    issuers = store.issuers(signer.issuer_key_id, signer.issuer, Purpose.COUNTRY_SIGNER)
    chain.require_unrevoked(store, signer.country, signer, *issuers)
    require_valid(signer, today)
    chain.require_state(signer, seal.issuing_state)
    if seal.mrz:
        chain.require_document_type(signer, seal.mrz)
    # A state may seal a visa for another's passport, but may not vouch for another's document.
    if printed and "passport_number" not in _links(seal, printed):
        chain.require_state(signer, printed.fields["issuing_state"].value)


def _links(seal: Seal, printed: Mrz) -> list[str]:
    """The features by which a sticker names this document as the one that it is stuck in."""
    number = printed.fields["document_number"].value
    is_its_own = seal.mrz and seal.mrz.lines[0][0] == printed.lines[0][0]
    return [name for name in _NUMBERS if not is_its_own and seal.features.get(name) == number]


def _differences(seal: Seal, printed: Mrz) -> list[str]:
    if not seal.mrz:
        return [] if _links(seal, printed) else ["document_number"]
    if _links(seal, printed):
        return holder_differences(printed, seal.mrz)
    unsealed = "optional_data" if seal.mrz.format.startswith("MRV") else None
    return [name for name in differences(printed, seal.mrz) if name != unsealed]


def _require_agreement(seal: Seal, printed: Mrz | None, today: date) -> None:
    if seal.mrz and not seal.mrz.is_valid:
        raise FaultError(Flaw.MALFORMED, "The check digits of the seal's MRZ disagree.")
    if printed is None:
        return
    if not (seal.mrz or seal.features.keys() & _NUMBERS):
        raise FaultError(Flaw.NOTHING_TO_COMPARE, "The seal holds no MRZ or document number.")
    if found := _differences(seal, printed):
        reason = f"The seal and the printed MRZ differ in: {', '.join(found).replace('_', ' ')}."
        raise FaultError(Flaw.DIFFERS_FROM_MRZ, reason)
    # The check `expiry` sees only the page's own date.
    if seal.mrz and _links(seal, printed) and (expiry := seal.mrz.expiry) and expiry < today:
        raise FaultError(Flaw.STICKER_EXPIRED, f"The sealed visa or permit expired on {expiry}.")


def _gravity(check: Check) -> int:
    return (Result.PASSED, Result.UNDETERMINED, Result.FAILED).index(check.result)


def verify_seal(seal: Seal, store: TrustStore, printed: Mrz | None, today: date) -> SealVerdict:
    """A seal that differs from the page fails, even where its signer is unknown."""
    signer = attempt(lambda: _signer(seal, store))
    agreement = attempt(lambda: _require_agreement(seal, printed, today))
    if isinstance(signer, Fault):
        faults: list[Fault | None] = [signer, agreement]
    else:
        faults = [
            agreement,
            attempt(lambda: _require_standing(seal, signer, store, printed, today)),
        ]
    compared = "for the printed MRZ's document" if printed else "with no MRZ to compare"
    checks = (judged("seal", fault, f"Signed by {seal.signer}, {compared}.") for fault in faults)
    return SealVerdict(signer, max(checks, key=_gravity))


def check_seals(payloads: list[bytes], store: TrustStore, printed: Mrz, today: date) -> list[Check]:
    """One check, that of the worst seal; or none, for a page with no seal."""

    def check(payload: bytes) -> Check:
        if isinstance(seal := attempt(lambda: parse_seal(payload, today)), Fault):
            return seal.as_check("seal")
        return verify_seal(seal, store, printed, today).check

    return [max(map(check, payloads), key=_gravity)] if payloads else []
