"""Dates within a printed line, as Doc 9303 has them: the day first, or a whole year first."""

import re
from dataclasses import dataclass

from appliance.values.months import month_words, months_named
from appliance.values.spelling import plain

_YEAR = r"(?P<year>(?:19|20)\d\d|\d\d)"
_START, _END, _GAP = r"(?<!\d)(?<!\d[-./])", r"(?![-./]?\d)", r"[-./, ]{0,3}"
_LETTERS = r"(?:[^\W\d_]|[ ./|-])"
_FORMS = [
    re.compile(f"{_START}{form}{_END}")
    for form in (
        rf"(?P<day>\d\d?)(?: ?\d\d? ?[月월]| \d\d? ?/)?(?P<words>{_LETTERS}{{3,30}}){_YEAR}",
        rf"(?P<words>[^\W\d_]{_LETTERS}{{2,30}})(?P<day>\d\d?)[, ]+(?P<year>(?:19|20)\d\d)",
        rf"(?P<year>(?:19|20)\d\d)(?P<words>{_LETTERS}{{3,30}})(?P<day>\d\d?)",
        # Six digits in a run are more often the start of a personal number.
        rf"(?!\d{{6}}\b|(?:19|20)\d\d\b)(?P<day>\d\d){_GAP}(?P<month>\d\d){_GAP}{_YEAR}",
        rf"(?P<day>\d\d?)[-./] ?(?P<month>\d\d?)[-./] ?{_YEAR}",
        r"(?P<year>(?:19|20)\d\d)[-./ 年]+(?P<month>\d\d?)[-./ 月]+(?P<day>\d\d?)",
    )
]


@dataclass(frozen=True)
class PrintedDate:
    year: int  # below 100 where the century is not printed
    months: frozenset[int]
    day: int

    def is_day(self, year: int, month: int, day: int) -> bool:
        """An MRZ has no century."""
        return (self.year % 100, self.day) == (year % 100, day) and month in self.months


def _mended(text: str) -> str:
    """A zero among letters is an O, and an O among digits a zero."""
    text = re.sub(r"0(?=[CKU]T)|(?<=N)0(?=V)|(?<=A)0(?=[UÛ])|(?<=AG)0(?= |/)", "O", text.upper())
    return re.sub(r"(?<![^\W\d_])O(?=\d)|(?<=\d)O(?![^\W\d_])", "0", text)


def _months(words: str) -> frozenset[int]:
    """The slash between two languages is often read as a letter, or lost."""
    found = month_words(words)
    tails = [word[-length:] for word in found[-1:] if len(word) > 5 for length in (4, 3)]
    return next(filter(None, map(months_named, [found, *([tail] for tail in tails)])), frozenset())


def dates_in(text: str) -> list[PrintedDate]:
    text, dates = _mended(plain(text)), []
    for form in _FORMS:
        for found in list(form.finditer(text)):
            parts, day = found.groupdict(), int(found["day"])
            months = _months(parts["words"]) if "words" in parts else {int(parts["month"])}
            if "month" in parts and day <= 12 < min(months):
                day, months = min(months), {day}
            if months and 1 <= day <= 31 and 1 <= min(months) <= 12:
                dates.append(PrintedDate(int(found["year"]), frozenset(months), day))
                text = text[: found.start()] + "#" * len(found[0]) + text[found.end() :]
    return dates
