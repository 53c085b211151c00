"""Passive authentication (Doc 9303 part 11): the chip's files to facts."""

import hashlib
from datetime import date

from appliance.chip import chain, tlv
from appliance.chip.errors import FaultError, attempt, parsing
from appliance.chip.files import ChipFiles
from appliance.chip.groups import parse_com, parse_dg1
from appliance.chip.pki.certificates import Certificate
from appliance.chip.pki.signatures import known_hash
from appliance.chip.security_object import SecurityObject, parse_sod
from appliance.chip.trust.store import TrustStore
from appliance.document.mrz.compare import differences
from rules.checks import Check
from rules.chip_checks import (
    Chip,
    check_authentication,
    check_chip_vs_mrz,
    check_clone,
    group_names,
)
from rules.facts import Gap, Mrz
from rules.flaws import Fault, Flaw

_NEEDED = {1, 2}


def file_of(files: ChipFiles, name: str) -> bytes:
    if name not in files.contents:
        raise FaultError(Flaw.MISSING_FILE, f"The reader gave no {'EF.' * (name == 'SOD')}{name}.")
    return files.contents[name]


def _unpadded(data: bytes) -> bytes:
    """A reader that reads to the end of a file's space on the chip gets its blank bytes too."""
    with parsing("A data group"):
        _, _, end = tlv.header_at(data, 0)
    return data if data[end:].strip(b"\0\xff") else data[:end]


def _require_hashes(sod: SecurityObject, groups: dict[int, bytes]) -> None:
    if missing := _NEEDED - groups.keys():
        raise FaultError(Flaw.MISSING_FILE, f"The reader gave no {group_names(missing)}.")
    if unlisted := _NEEDED - sod.hashes.keys():
        raise FaultError(Flaw.UNLISTED_GROUP, f"EF.SOD does not list {group_names(unlisted)}.")

    def is_as_signed(number: int) -> bool:
        forms = (groups[number], attempt(lambda: _unpadded(groups[number])))
        digests = (hashlib.new(name, form).digest() for form in forms if isinstance(form, bytes))
        return sod.hashes[number] in digests

    name = known_hash(sod.hash)
    if changed := [n for n in groups.keys() & sod.hashes.keys() if not is_as_signed(n)]:
        raise FaultError(Flaw.HASH_MISMATCH, f"Not as it was signed: {group_names(changed)}.")


def _standing(
    store: TrustStore, signer: Certificate | None, mrz: Mrz | Fault, today: date
) -> tuple[Fault | None, Fault | None]:
    """The faults of the chain, and of what is known of revocation."""
    unexamined = Fault(Flaw.NOT_EXAMINED, "No trusted signer is known, so no CRL applies.")
    if signer is None:
        return Fault(Flaw.NO_SIGNER, "EF.SOD does not hold its signer's certificate."), unexamined
    if isinstance(anchors := attempt(lambda: chain.anchors_of(store, signer, today)), Fault):
        return anchors, unexamined
    revocation = attempt(lambda: chain.require_fresh_crl(store, signer, anchors[0].country, today))
    if isinstance(mrz, Fault):
        return Fault(Flaw.NOT_EXAMINED, f"The issuing state is unknown. {mrz.reason}"), revocation
    return attempt(lambda: chain.require_standing(store, signer, anchors, mrz, today)), revocation


def _declared(files: ChipFiles) -> frozenset[int] | None:
    if "COM" not in files.contents:
        return None
    directory = attempt(lambda: parse_com(files.contents["COM"]))
    return frozenset() if isinstance(directory, Fault) else directory.groups


def authenticate(files: ChipFiles, store: TrustStore, today: date) -> Chip:
    mrz, groups = attempt(lambda: parse_dg1(file_of(files, "DG1"), today)), files.groups
    if isinstance(sod := attempt(lambda: parse_sod(file_of(files, "SOD"))), Fault):
        unexamined = Fault(Flaw.NOT_EXAMINED, "There is no sound EF.SOD to go by.")
        return Chip(sod, unexamined, unexamined, unexamined, mrz, given=frozenset(groups))
    signature, signer = attempt(sod.signed.verified_signer), sod.signed.signer
    return Chip(
        signature if isinstance(signature, Fault) else None,
        attempt(lambda: _require_hashes(sod, groups)),
        *_standing(store, signer, mrz, today),
        mrz=mrz,
        signer=signer.label if signer else "",
        given=frozenset(groups),
        listed=frozenset(sod.hashes),
        declared=_declared(files),
    )


def chip_checks(files: ChipFiles, chip: Chip, printed: Mrz | Gap) -> list[Check]:
    if isinstance(chip.mrz, Fault):
        compared = check_chip_vs_mrz(chip.mrz)
    else:
        found = printed if isinstance(printed, Gap) else differences(printed, chip.mrz)
        compared = check_chip_vs_mrz(found)
    return [*check_authentication(chip), compared, check_clone(chip, files.clone_check)]
