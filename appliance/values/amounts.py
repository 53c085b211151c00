"""An amount of money by the conventions of a locale."""

import re
import unicodedata
from decimal import Decimal

from babel.core import get_global

from appliance.values.spelling import AmbiguousError, Convention, plain

_UNIT = (
    r"[A-Z]{3}|R[sp]?\.?|kr\.?|zł|Kč|Ft|lei|円|元|"
    r"\u0440\u0443\u0431\.?|ريال|درهم|دينار|جنيه|[رد]\.[سإكع]\.?"
)
_AMOUNT = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<unit>{_UNIT})? ?(?P<sign>[-+]?) ?"
    r"(?P<digits>[0-9](?:[0-9.,' ]{0,30}[0-9])?|[.,][0-9]{2})(?:[.,]--?)? ?"
    rf"(?P<later_unit>{_UNIT})? ?(?P<after>[-+)]|(?i:[CD]R)|OD|[CDHS]|مدين|دائن|)"
)
# In thousands, or in India's lakhs.
_GROUPED = re.compile(r"[0-9]*|[1-9][0-9]{0,2}(?:[.,' ]+[0-9]{2,3})*[.,' ]+[0-9]{3}")
_OWED = ("-", ")", "DR", "OD", "D", "S", "مدين")


def _number(digits: str, decimal_sign: str) -> Decimal:
    """Groups have three digits, so a last part of any other length is a fraction in any locale."""
    whole, fraction = digits, ""
    if split := re.fullmatch(r"(.*?) ?([.,]) ?([0-9]+)", digits):
        head, sign, tail = split.groups()
        is_open = len(tail) == 3 and re.fullmatch("[1-9][0-9]{0,2}", head)
        if is_open and not decimal_sign:
            raise AmbiguousError(f"it could be {head}{tail} or {head}.{tail}")
        is_a_group = len(tail) == 3 and head.strip("0") and (sign in head or sign != decimal_sign)
        if not is_a_group or (len({*head} & {*".,' "}) and sign not in head):
            whole, fraction = head, tail
    if not _GROUPED.fullmatch(whole) or len(fraction) > 3:
        raise ValueError("it is not an amount")
    return Decimal(f"{re.sub('[^0-9]', '', whole) or 0}.{fraction}")


def parse_amount(text: str, local: Convention) -> Decimal:
    """Raises AmbiguousError for two meanings, and ValueError for none."""
    bare = "".join(c for c in plain(text) if unicodedata.category(c) != "Sc" or c == "¢")
    found = _AMOUNT.fullmatch(" ".join(bare.split()))
    units = (found["unit"], found["later_unit"]) if found else ()
    is_money = all(
        u in get_global("all_currencies") for u in units if u and re.fullmatch("[A-Z]{3}", u)
    )
    if not (found and is_money) or (found["before"] == "(") != (found["after"] == ")"):
        raise ValueError("it is not an amount")
    number = _number(found["digits"], "." if "\u066b" in text else local.decimal_sign)
    is_owed = "-" in found["before"] + found["sign"] or found["after"].upper() in _OWED
    return -number if is_owed else number
