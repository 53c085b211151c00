"""What a rule can call, beyond CEL's own functions."""

import calendar
import math
import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from importlib import import_module


def add_months(day: str, months: int) -> str:
    """The month's last day stands in for one that it lacks."""
    start = date.fromisoformat(day)
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return str(date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1])))


def add_years(day: str, years: int) -> str:
    return add_months(day, 12 * years)


def add_days(day: str, days: int) -> str:
    return str(date.fromisoformat(day) + timedelta(days))


def days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days


def years_between(earlier: str, later: str) -> int:
    """Whole years, as in an age."""
    start, end = map(date.fromisoformat, (earlier, later))
    return end.year - start.year - ((end.month, end.day) < (start.month, start.day))


def same_amount(one: float, other: float) -> bool:
    """To the thousandth, which is the smallest part of any currency."""
    return abs(one - other) < 0.0005


def total(amounts: list[float]) -> float:
    return math.fsum(amounts)


def part(text: str, start: int, stop: int) -> str:
    """The library's `substring` fails where `stop` is the end of the text."""
    return text[start:stop]


def compact(text: str) -> str:
    return re.sub("[^0-9A-Z]", "", text)


def digits(text: str) -> str:
    return re.sub("[^0-9]", "", text)


def weighted_sum(text: str, weights: list[int]) -> int:
    """Of the characters that have a weight. Letters count from 10, as in an MRZ."""
    return sum(int(c, 36) * weight for c, weight in zip(text, weights, strict=False))


@cache
def validator(scheme: str) -> Callable[[str], bool]:
    """python-stdnum's, by the name of its module."""
    try:
        name = re.sub(r"^(in|is)\.", r"\1_.", re.sub(r"[^a-z0-9_.]", "?", scheme.lower()))
        is_valid: Callable[[str], bool] = import_module(f"stdnum.{name}").is_valid
    except (ImportError, AttributeError) as error:
        raise ValueError(f"python-stdnum has no scheme `{scheme}`") from error
    return is_valid


def valid_number(scheme: str, number: str) -> bool:
    return bool(validator(scheme)(number))
