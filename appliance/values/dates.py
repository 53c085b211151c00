"""A date by the conventions of a locale, in the Gregorian, Hijri, Persian or Thai calendar."""

import re
from contextlib import suppress
from datetime import date

from hijridate import Hijri

from appliance.values.months import month_words, months_named
from appliance.values.spelling import AmbiguousError, Convention, plain

_TIME = re.compile(r"[T ]\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([AP]M|Z|[+-]\d\d:?\d\d)?$", re.I)
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th|er)\b", re.I)
_HIJRI_MARK = re.compile(r"(?<=\d) ?(\u0647\u0640?|A\.?H\.?|H)$")
# No document bears a Gregorian year in this range.
_EASTERN_YEARS = range(1200, 1501)
_GREGORIAN_YEARS, _BUDDHIST_ERA = range(1800, 2200), 543
_CALENDARS = {
    "fa": "persian",
    "ps": "persian",
    "ar": "hijri",
    "ur": "hijri",
    "th": "buddhist",
    "ne": "vikram",
}
# A year that is counted from the start of a reign or of a republic.
_OF_AN_ERA = re.compile(r"明治|大正|昭和|平成|令和|民[國国]|^[MTSHR] ?\d")
_PERSIAN_EPOCH = date(622, 3, 21).toordinal()
_LONGEST_TEXT = 80
# As for an MRZ's expiry, a two-digit year may lie this far ahead.
YEARS_AHEAD = 15


def _persian(year: int, month: int, day: int) -> date:
    """By the 33-year cycle, which holds for every year in `_EASTERN_YEARS`."""
    start, end = (_PERSIAN_EPOCH + 365 * (y - 1) + (8 * y + 21) // 33 for y in (year, year + 1))
    ordinal = start + 30 * (month - 1) + min(month - 1, 6) + day - 1
    if not (1 <= month <= 12 and 1 <= day <= 30 + (month < 7) and ordinal < end):
        raise ValueError
    return date.fromordinal(ordinal)


def _date(year: str, month: int, day: int, calendar: str, latest: date) -> date:
    if calendar == "vikram" or (len(year) == 2 and calendar):
        raise AmbiguousError("its year could be of either calendar")
    if len(year) == 2:
        full = latest.year // 100 * 100 + int(year)
        return date(full - 100 * ((full, month, day) > latest.timetuple()[:3]), month, day)
    if len(year) != 4:
        raise ValueError
    if int(year) not in _EASTERN_YEARS:
        full = int(year) - _BUDDHIST_ERA * (
            calendar == "buddhist" and int(year) > _GREGORIAN_YEARS[-1]
        )
        if full not in _GREGORIAN_YEARS:
            raise ValueError
        return date(full, month, day)
    if calendar not in ("hijri", "persian"):
        raise AmbiguousError("its year is Hijri or Persian, and the locale does not say which")
    if calendar == "persian":
        return _persian(int(year), month, day)
    return date(*Hijri(int(year), month, day).to_gregorian().datetuple())


def _numbered(numbers: list[str]) -> dict[str, tuple[str, int, int]]:
    """Year, month and day by each order that the digits allow."""
    if len(numbers) == 1 and len(run := numbers[0]) == 8:
        splits = [run[:2], run[2:4], run[4:]], [run[:4], run[4:6], run[6:]]
        sound = (each for each in splits if max(each, key=len)[:2] in ("19", "20"))
        return {order: parts for each in sound for order, parts in _numbered(each).items()}
    if len(numbers) != 3:
        return {}
    a, b, c = numbers
    orders = {"dmy": (c, b, a), "mdy": (c, a, b), "ymd": (a, b, c)}
    return {k: (y, int(m), int(d)) for k, (y, m, d) in orders.items() if len(m) < 3 > len(d)}


def readings(text: str, local: Convention, latest: date) -> dict[str, date]:
    """Each date that the text can mean, by the order of its parts. A two-digit year is the last
    that is not after `latest`."""
    text, marks = _HIJRI_MARK.subn("", _ORDINAL.sub("", _TIME.sub("", plain(text))))
    calendar = "hijri" if marks else _CALENDARS.get(local.language, "")
    numbers, words = re.findall("[0-9]+", text), month_words(text)
    if len(text) > _LONGEST_TEXT or _OF_AN_ERA.search(text):
        return {}
    if len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        # Month names are Gregorian, and an eastern year beside one is not.
        months = () if int(year) in _EASTERN_YEARS else months_named(words, local.language)
        parts = {f"month {month}": (year, month, int(day)) for month in months}
    else:
        parts = {} if re.search("[A-Za-z]{2}", text) else _numbered(numbers)
    found = {}
    for order, (year, month, day_number) in parts.items():
        try:
            found[order] = _date(year, month, day_number, calendar, latest)
        except AmbiguousError:
            raise
        except (ValueError, OverflowError):
            continue
    return found


def latest_for(field: str, today: date) -> date:
    return today if "birth" in field else date(today.year + YEARS_AHEAD, 12, 31)


def parse_date(text: str, local: Convention, latest: date) -> date:
    """Raises AmbiguousError for two meanings, and ValueError for none."""
    found = readings(text, local, latest)
    with suppress(KeyError):
        return found[local.order]
    # 04/25/2020 is a mistake where the day comes first, but a year of four digits may always lead.
    if local.order and not re.search(
        "[0-9]{4}" if local.order == "ymd" else "^[0-9]{4}", plain(text)
    ):
        found = {order: day for order, day in found.items() if order.startswith("month")}
    if len(days := sorted(set(found.values()))) > 1:
        raise AmbiguousError(f"it could be {' or '.join(map(str, days))}")
    if not days:
        raise ValueError("it is not a date")
    return days[0]
