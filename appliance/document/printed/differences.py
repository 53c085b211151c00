"""Which line, if any, stands where a missing field should, and says something else."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from appliance.document.printed import captions
from appliance.document.printed.agreement import DATES, NAMES, NUMBER, UNACCENTED, Claims
from appliance.document.printed.dates import PrintedDate, dates_in
from appliance.document.text.reading import SURE, Text
from appliance.values.dates import YEARS_AHEAD
from rules.names import name_key, number_key

# A word of these alone may be Cyrillic or Greek that was read as Latin.
_LOOKALIKES = frozenset("ABCEHIJKMNOPTXYZ")
_CYRILLIC = str.maketrans("BCHPXY", "VSNRHU")
# From one field to the next, in heights of a line.
_FIELD_PITCH = 2.4


@dataclass(frozen=True, eq=False)
class Seen:
    text: Text
    fields: list[str]  # those that it bore out
    may_be_a_name: bool
    is_at_the_top: bool  # where Doc 9303 puts the number


def _numbers(claims: Claims, lines: Sequence[Seen]) -> Iterator[Text]:
    wanted = number_key(claims.values[NUMBER])
    for line in lines:
        for word in (line.text, *line.text.words()):
            key = number_key(word.glyphs)
            is_a_number = 6 < len(key) < 11 and len(re.findall(r"\d", word.glyphs)) > 3
            # Some issuers print a series or a check digit that the MRZ leaves out.
            if is_a_number and not (key in wanted or wanted in key or dates_in(word.text)):
                is_near = len(key) == len(wanted) and Levenshtein.distance(key, wanted) < 3
                if is_near or line.is_at_the_top:
                    yield word


def _is_explained(each: PrintedDate, claims: Claims) -> bool:
    """With day and month either way round, since a few issuers put the month first."""
    days = [[*map(int, claims.values[f].split("-"))] for f in DATES if f in claims.values]
    return any(len(d) < 3 or each.is_day(*d) or each.is_day(d[0], d[2], d[1]) for d in days)


def _dates(field: str, claims: Claims, lines: Sequence[Seen]) -> Iterator[Text]:
    """A page has a date of issue too, which lies in the years before its expiry."""
    sure = (line.text for line in lines if line.text.confidence >= SURE)
    others = {d: text for text in sure for d in dates_in(text.text) if not _is_explained(d, claims)}
    if not others or "expiry_date" not in claims.values:
        return
    year, month, day = map(int, claims.values["expiry_date"].split("-"))

    def years_before(each: PrintedDate) -> float:
        years = year - each.year if each.year > 99 else (year - each.year + 20) % 100 - 20
        return years + (month - min(each.months)) / 12 + (day - each.day) / 372

    ordered = sorted(others, key=years_before)
    recent = [each for each in ordered if years_before(each) <= YEARS_AHEAD]
    if field == "expiry_date":
        # A child's date of birth is recent too.
        count = len(recent) - (recent == ordered and "birth_date" in claims.missing)
        if recent and (years_before(recent[0]) < 0 or (count > 1 and field in claims.missing)):
            yield others[recent[0]]
    elif recent != ordered or len(recent) > 1 + ("expiry_date" in claims.missing):
        yield others[ordered[-1]]


def _step_down(upper: Text, lower: Text) -> float:
    """In heights of the taller line; infinite unless they start one above the other."""
    height = max(upper.height, lower.height)
    across, down = (lower.quad[[0, 3]] - upper.quad[[0, 3]]).mean(axis=0) / height
    return float(down) if abs(across) < 1 and down > 0.3 else float("inf")


def _stands_for(field: str, text: Text, lines: Sequence[Seen]) -> bool:
    """Right under the field's caption, or next to the other name."""
    for line in lines:
        if captions.is_caption_for(field, line.text.text) and _step_down(line.text, text) < 1.3:
            return True
        if {*line.fields} == {*NAMES} - {field}:
            pair = (text, line.text) if field == "surname" else (line.text, text)
            if _step_down(*pair) < _FIELD_PITCH:
                return True
    return False


def _names(field: str, claims: Claims, lines: Sequence[Seen]) -> Iterator[Text]:
    missing = [name_key(word) for word in claims.missing_words(field)]
    for line in lines:
        if not line.may_be_a_name or captions.has_caption_word(line.text.text):
            continue
        strangers = [w for w in line.text.words() if not claims.name_parts(w.text, UNACCENTED)]
        for word in strangers:
            key = name_key(word.text)
            if len(key) < 3 or not key.isalpha() or word.text.islower():
                continue
            # A piece of the name is no other name: the rest may be hidden.
            if any(key in wanted or key.translate(_CYRILLIC) == wanted for wanted in missing):
                continue
            is_near = any(Levenshtein.distance(key, w) <= (len(w) + 1) // 4 for w in missing)
            is_foreign = {*key} <= _LOOKALIKES
            if is_near or (
                not is_foreign and (field in line.fields or _stands_for(field, line.text, lines))
            ):
                yield word


def rivals(field: str, claims: Claims, lines: Sequence[Seen]) -> list[Text]:
    """Only those of which every character was read with confidence."""
    if field == NUMBER:
        found = _numbers(claims, lines)
    else:
        found = (_dates if field in DATES else _names)(field, claims, lines)
    return [text for text in found if text.confidence >= SURE]
