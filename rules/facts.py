"""What the stages learn from pixels. Immutable, and never stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from rules.findings import Box


class Status(StrEnum):
    OK = "ok"
    WRONG_CHECK_DIGIT = "wrong_check_digit"
    UNKNOWN_CODE = "unknown_code"
    IMPOSSIBLE_DATE = "impossible_date"
    MALFORMED = "malformed"
    UNREAD = "unread"
    ISSUER_EXCEPTION = "issuer_exception"

    @property
    def is_sound(self) -> bool:
        return self in (Status.OK, Status.ISSUER_EXCEPTION)


@dataclass(frozen=True)
class Field:
    value: str | None
    status: Status = Status.OK


@dataclass(frozen=True, repr=False)
class Mrz:
    format: str
    lines: tuple[str, ...]
    fields: Mapping[str, Field]
    wrong_check_digits: tuple[str, ...]
    is_valid: bool  # every character is known, and every check digit agrees

    @property
    def is_name_cut(self) -> bool:
        """A name that fills its field may have been cut short."""
        return self.lines[-1 if self.format == "TD1" else 0][-1].isalpha()

    @property
    def expiry(self) -> date | None:
        read = self.fields.get("expiry_date")
        return date.fromisoformat(read.value) if read and read.value else None


class Gap(StrEnum):
    """Why a stage has nothing that it would stand behind."""

    NO_MRZ = "no_mrz"
    MRZ_UNREADABLE = "mrz_unreadable"
    MRZ_TOO_SMALL = "mrz_too_small"
    DOCUMENT_GLARE = "document_glare"
    DOCUMENT_BLURRED = "document_blurred"
    DOCUMENT_DARK = "document_dark"
    DOCUMENT_CUT_OFF = "document_cut_off"
    SEVERAL_DOCUMENTS = "several_documents"
    POOR_INFRARED = "poor_infrared"
    NO_ULTRAVIOLET = "no_ultraviolet"
    NO_PORTRAIT = "no_portrait"
    SEVERAL_PORTRAITS = "several_portraits"
    NO_FACE = "no_face"
    SEVERAL_FACES = "several_faces"
    FACE_TOO_SMALL = "face_too_small"
    FACE_CUT_OFF = "face_cut_off"
    FACE_TURNED = "face_turned"
    FACE_BLURRED = "face_blurred"
    FACE_BADLY_LIT = "face_badly_lit"
    EYES_SHUT = "eyes_shut"
    NO_GHOST = "no_ghost"
    GHOST_TOO_FAINT = "ghost_too_faint"
    NO_DEPTH = "no_depth"
    NOT_CALIBRATED = "not_calibrated"
    NO_CHIP_PORTRAIT = "no_chip_portrait"
    PRINT_UNREADABLE = "print_unreadable"
    NO_BOARDING_PASS = "no_boarding_pass"
    NOT_GIVEN = "not_given"


@dataclass(frozen=True, repr=False)
class PrintedField:
    """A field of the MRZ, and the print that bears it out or differs. Else it was unreadable."""

    claimed: str
    text: str = ""
    box: Box | None = None
    is_borne_out: bool = False
    differs: bool = False


@dataclass(frozen=True)
class Measure:
    score: float
    threshold: float


@dataclass(frozen=True)
class Match:
    """Cosine similarities: of the live frames to the portrait, and among the frames."""

    score: float
    threshold: float | None  # None for a model that has not been calibrated
    coherence: Measure | None = None


@dataclass(frozen=True)
class Liveness:
    """From 0, bona fide, to 1, an attack."""

    score: float
    threshold: float
    frames: int
    is_document: bool = False  # the face is a portrait above an MRZ
    signals: Mapping[str, float] = field(default_factory=dict)
    is_second_opinion: bool = False  # only a network that no site has measured was heard
