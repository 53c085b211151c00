"""Checks on the chip's files."""

from collections.abc import Collection
from dataclasses import dataclass

from rules.checks import Check, Result
from rules.facts import Gap, Mrz
from rules.flaws import Fault, Flaw, judged
from rules.gaps import without

# DG14 and DG15 hold the keys with which a reader tells a chip from a copy.
_KEY_GROUPS = frozenset({14, 15})
_CLONE_VERDICTS = {
    Result.PASSED: ("ok", "The reader found the chip to be the original."),
    Result.FAILED: ("cloned", "The reader found the chip to be a copy."),
    Result.UNDETERMINED: ("reader_unsure", "The reader could not tell the chip from a copy."),
    Result.NOT_SUPPORTED: ("not_given", "The reader gave no verdict, so a copy would not show."),
    Result.ABORTED: ("reader_aborted", "The reader's test for a copy was cut short."),
}


@dataclass(frozen=True, repr=False)
class Chip:
    """What passive authentication found. Each fault is None only where its test was passed."""

    signature: Fault | None
    hashes: Fault | None
    chain: Fault | None
    revocation: Fault | None
    mrz: Mrz | Fault  # from DG1
    signer: str = ""
    given: frozenset[int] = frozenset()  # data groups, by number
    listed: frozenset[int] = frozenset()  # in EF.SOD
    declared: frozenset[int] | None = None  # in EF.COM, which is not signed

    @property
    def is_authentic(self) -> bool:
        return not (self.signature or self.hashes or self.chain)


def group_names(numbers: Collection[int]) -> str:
    return ", ".join(f"DG{number}" for number in sorted(numbers))


def check_authentication(chip: Chip) -> list[Check]:
    hashed = f"{group_names(chip.given & chip.listed)} are as signed."
    if unlisted := chip.given - chip.listed:
        hashed += f" Not listed in EF.SOD, and so not trusted: {group_names(unlisted)}."
    return [
        judged("chip_signature", chip.signature, f"EF.SOD is signed by {chip.signer}."),
        judged("chip_hashes", chip.hashes, hashed),
        judged("chip_chain", chip.chain, "A trusted country signer vouches for the signer."),
        judged("chip_revocation", chip.revocation, "The signer is not on its country's CRL."),
    ]


def check_chip_vs_mrz(differences: Collection[str] | Fault | Gap) -> Check:
    """Of the fields that differ between DG1 and the page."""
    name = "chip_vs_mrz"
    if isinstance(differences, Gap):
        return without(name, differences)
    if isinstance(differences, Fault):
        return differences.as_check(name)
    is_optional = all(each.startswith("optional_data") for each in differences)
    fault = Fault(
        Flaw.OPTIONAL_DATA_DIFFERS if is_optional else Flaw.DIFFERS_FROM_MRZ,
        f"DG1 and the printed MRZ differ in: {', '.join(differences).replace('_', ' ')}.",
    )
    return judged(name, fault if differences else None, "DG1 is the printed MRZ.")


def check_clone(chip: Chip, verdict: Result) -> Check:
    """The reader's verdict, unless it rests on a key that the issuer did not sign."""
    name, keys, used = "chip_clone", chip.listed & _KEY_GROUPS, chip.given & _KEY_GROUPS
    if verdict is Result.PASSED and not (used and used <= keys and chip.is_authentic):
        reason = "The reader passed the chip, but the key for that test is not authenticated."
        return Fault(Flaw.KEY_NOT_SIGNED, reason).as_check(name)
    hidden = keys - chip.declared if chip.declared is not None else None
    if hidden and verdict in (Result.NOT_SUPPORTED, Result.UNDETERMINED):
        reason = f"EF.COM leaves out {group_names(hidden)}, as a copy's does to escape the test."
        return Fault(Flaw.KEY_HIDDEN, reason).as_check(name)
    return Check(name, verdict, *_CLONE_VERDICTS[verdict])
