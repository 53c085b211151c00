"""A boarding pass against the document's name and today's date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from rules.checks import Check, Result
from rules.facts import Gap, Mrz
from rules.gaps import without

_NAME_LENGTH = 20
# A long surname is cut here, to leave room for the slash and an initial.
_LONGEST_SURNAME = 18
_SUFFIXES = ("JR", "SR", "II", "III")
_TITLES = (
    *("MR", "MRS", "MS", "MISS", "MSTR", "MASTER", "MX", "DR", "PROF", "REV", "CAPT"),
    *("SIR", "DAME", "LORD", "LADY", "MME", "MLLE", "HERR", "FRAU", "SRA", "SRTA"),
    *("ADT", "CHD", "INF", *_SUFFIXES),
)
# What is left of the usual titles where the name fills its field.
_CUT_TITLES = ("M", "MI", "MIS", "MST")
_MOST_TITLES = 2
# What airlines put for someone with one name.
_UNKNOWN_NAMES = ("FNU", "LNU")


@dataclass(frozen=True, repr=False)
class Leg:
    booking: str
    origin: str
    destination: str
    carrier: str
    flight: str
    date: date | None
    cabin: str
    seat: str
    sequence: str


@dataclass(frozen=True, repr=False)
class BoardingPass:
    name: str  # SURNAME/GIVEN NAMES, with any title, cut to 20 characters
    issue_date: date | None
    legs: tuple[Leg, ...]


def _letters(text: str) -> str:
    return re.sub(r"[ .,'-]", "", text)


def _untitled(given: str, is_cut: bool) -> set[str]:
    """Each way to read it. A title may be joined to the name, and may itself be cut."""
    first, _, rest = given.strip().partition(" ")
    readings = {_letters(given), *([_letters(rest)] if _letters(first) in _TITLES else [])}
    if is_cut:
        readings |= {each.removesuffix(start) for each in readings for start in _CUT_TITLES}
    for _ in range(_MOST_TITLES):
        readings |= {each.removesuffix(title) for each in readings for title in _TITLES}
    return readings


def _given_names_agree(given: str, is_cut: bool, names: list[str], are_cut: bool) -> bool:
    """A pass may leave out later names, or give their initials."""
    whole, readings = "".join(names), _untitled(given, is_cut)
    forms = {
        "".join([*names[:spelled], *(name[0] for name in names[spelled:kept])])
        for kept in range(1, len(names) + 1)
        for spelled in range(1, kept + 1)
    }
    # A name may be cut to make room for its title, if enough of it is left to tell.
    starts = {_letters(given), *(_letters(given).removesuffix(title) for title in _TITLES)}
    telling = (each for each in starts if len(each) > 2 or each == _letters(given))
    is_a_start = is_cut and any(map(whole.startswith, telling))
    return is_a_start or any(r in forms or (are_cut and r.startswith(whole)) for r in readings)


def is_named(on_pass: str, mrz: Mrz) -> bool:
    """Either name may have been cut short, but only where it fills its field."""
    surname = _letters(mrz.fields["surname"].value or "")
    names = (mrz.fields["given_names"].value or "").split() if "given_names" in mrz.fields else []
    are_cut = mrz.is_name_cut
    written, slash, given = on_pass.partition("/")
    is_cut, theirs = len(on_pass) >= _NAME_LENGTH, _letters(written)
    if not (surname and theirs):
        return False
    if not names and theirs in _UNKNOWN_NAMES:
        return surname in _untitled(given, is_cut)
    is_a_start = len(written) >= _LONGEST_SURNAME and surname.startswith(theirs)
    if not (is_a_start or surname in (theirs, *map(theirs.removesuffix, _SUFFIXES))):
        return False
    if not names:
        return are_cut or bool(_untitled(given, is_cut) & {"", *_UNKNOWN_NAMES, surname})
    return _given_names_agree(given if slash else "", is_cut, names, are_cut)


def check_boarding_pass(passes: Sequence[BoardingPass], mrz: Mrz | Gap, today: date) -> Check:
    """Of several, as on a family's sheet, one must be this traveller's and for today."""
    name = "boarding_pass"
    if isinstance(mrz, Gap) or not passes:
        return without(name, mrz if isinstance(mrz, Gap) else Gap.NO_BOARDING_PASS)
    if not (own := [each for each in passes if is_named(each.name, mrz)]):
        reason = f"The pass is for {passes[0].name}, which is not the document's name."
        return Check(name, Result.FAILED, "another_name", reason)
    legs = [leg for each in own for leg in each.legs]
    if leg := next((leg for leg in legs if leg.date == today), None):
        reason = f"{leg.carrier} {leg.flight}, {leg.origin} to {leg.destination}, leaves today."
        return Check(name, Result.PASSED, "ok", reason)
    days = ", ".join(sorted({str(leg.date or "no date") for leg in legs}))
    return Check(name, Result.FAILED, "another_day", f"The pass is for {days}, and not for today.")
