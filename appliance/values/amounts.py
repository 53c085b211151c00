"""An amount of money by the conventions of a locale."""

import re
import unicodedata
from decimal import Decimal

from appliance.values.spelling import AmbiguousError, Convention, plain

# A currency's code or a short name of one, such as EUR, kr or zł.
_AMOUNT = re.compile(
    r"(?P<before>[-+(]?) ?(?:[A-Z]{3}|R[sp]?\.?|kr\.?)? ?(?P<sign>[-+]?) ?"
    r"(?P<digits>[0-9](?:[0-9.,' ]{0,30}[0-9])?|[.,][0-9]{2})(?:[.,]--?)? ?"
    r"(?:[A-Z]{3}|kr\.?|zł|Kč|Ft|lei|[^\x00-\u036f]{1,4}\.?[^\x00-\u036f]?)? ?"
    r"(?P<after>[-+)]|(?i:[CD]R)|[CDHS]|)"
)
# In thousands, or in India's lakhs.
_GROUPED = re.compile(r"[0-9]*|[1-9][0-9]{0,2}(?:[.,' ]+[0-9]{2,3})*[.,' ]+[0-9]{3}")
_OWED = ("-", ")", "DR", "D", "S")


def _number(digits: str, decimal_sign: str) -> Decimal:
    """Groups have three digits, so a last part of any other length is a fraction in any locale."""
    whole, fraction = digits, ""
    if split := re.fullmatch(r"(.*?) ?([.,]) ?([0-9]+)", digits):
        head, sign, tail = split.groups()
        is_open = len(tail) == 3 and re.fullmatch("[1-9][0-9]{0,2}", head)
        if is_open and not decimal_sign:
            raise AmbiguousError(f"it could be {head}{tail} or {head}.{tail}")
        is_a_group = len(tail) == 3 and head.strip("0") and (sign in head or sign != decimal_sign)
        if not is_a_group or (len({*head} & {".", ","} - {sign}) and sign not in head):
            whole, fraction = head, tail
    if not _GROUPED.fullmatch(whole) or len(fraction) > 3:
        raise ValueError("it is not an amount")
    return Decimal(f"{re.sub('[^0-9]', '', whole) or 0}.{fraction}")


def parse_amount(text: str, local: Convention) -> Decimal:
    """Raises AmbiguousError for two meanings, and ValueError for none."""
    bare = "".join(c for c in plain(text) if unicodedata.category(c) != "Sc")
    found = _AMOUNT.fullmatch(" ".join(bare.split()))
    if not found or (found["before"] == "(") != (found["after"] == ")"):
        raise ValueError("it is not an amount")
    number = _number(found["digits"], local.decimal_sign)
    is_owed = "-" in found["before"] + found["sign"] or found["after"].upper() in _OWED
    return -number if is_owed else number
