"""What can be wrong with a chip, a seal or their signers, and the result that each gives."""

from dataclasses import dataclass, field
from enum import StrEnum

from rules.checks import Check, Result


class Flaw(StrEnum):
    MISSING_FILE = "missing_file"
    MALFORMED = "malformed"
    BAD_SIGNATURE = "bad_signature"
    UNSUPPORTED_ALGORITHM = "unsupported_algorithm"
    NO_SIGNER = "no_signer"
    NOT_EXAMINED = "not_examined"
    UNLISTED_GROUP = "unlisted_group"
    HASH_MISMATCH = "hash_mismatch"
    UNKNOWN_COUNTRY_SIGNER = "unknown_country_signer"
    UNKNOWN_SIGNER = "unknown_signer"
    SELF_SIGNED = "self_signed"
    FORGED_CERTIFICATE = "forged_certificate"
    WRONG_PURPOSE = "wrong_purpose"
    SIGNER_EXPIRED = "signer_expired"
    SIGNER_NOT_YET_VALID = "signer_not_yet_valid"
    REVOKED = "revoked"
    WRONG_COUNTRY = "wrong_country"
    WRONG_DOCUMENT_TYPE = "wrong_document_type"
    NO_CRL = "no_crl"
    STALE_CRL = "stale_crl"
    DIFFERS_FROM_MRZ = "differs_from_mrz"
    OPTIONAL_DATA_DIFFERS = "optional_data_differs"
    NOTHING_TO_COMPARE = "nothing_to_compare"
    STICKER_EXPIRED = "sticker_expired"
    KEY_NOT_SIGNED = "key_not_signed"
    KEY_HIDDEN = "key_hidden"


# These show what the unit lacks, or at least nothing against the document.
_UNDETERMINED = {
    Flaw.UNSUPPORTED_ALGORITHM,
    Flaw.NO_SIGNER,
    Flaw.NOT_EXAMINED,
    Flaw.UNKNOWN_COUNTRY_SIGNER,
    Flaw.UNKNOWN_SIGNER,
    Flaw.NO_CRL,
    Flaw.STALE_CRL,
    Flaw.OPTIONAL_DATA_DIFFERS,
    Flaw.NOTHING_TO_COMPARE,
    Flaw.STICKER_EXPIRED,
    Flaw.KEY_NOT_SIGNED,
}


@dataclass(frozen=True)
class Fault:
    flaw: Flaw
    reason: str = field(repr=False)

    def as_check(self, name: str) -> Check:
        result = Result.UNDETERMINED if self.flaw in _UNDETERMINED else Result.FAILED
        return Check(name, result, self.flaw.value, self.reason)


def judged(name: str, fault: Fault | None, if_sound: str) -> Check:
    return fault.as_check(name) if fault else Check(name, Result.PASSED, "ok", if_sound)
