"""Fixed intervals between dates, and what chooses among several."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rules.discovery.candidates import (
    OFTEN,
    TOLERANCE,
    Candidate,
    Column,
    literal,
    nearly_all,
    sample,
    tried,
)
from rules.discovery.dependencies import is_a_category, table_of
from rules.tactical.functions import add_days, add_months, days_between, years_between

_MOST_INTERVALS = 4
_DAYS_A_MONTH = 365.25 / 12


class _Interval(NamedTuple):
    months: int
    days: int

    def after(self, day: str) -> str:
        return add_days(add_months(day, self.months), self.days)

    def written(self, day: Column) -> str:
        years, rest = divmod(self.months, 12)
        text = f"add_months({day}, {self.months})" if rest else f"add_years({day}, {years})"
        text = text if self.months else str(day)
        return f"add_days({text}, {self.days})" if self.days else text


def _by_calendar(start: str, end: str) -> _Interval:
    months = round(days_between(start, end) / _DAYS_A_MONTH)
    return _Interval(months, days_between(add_months(start, months), end))


def _by_days(start: str, end: str) -> _Interval:
    return _Interval(0, days_between(start, end))


def _usual(rows: Sequence[tuple[str, ...]]) -> list[_Interval]:
    """The fewest that account for nearly all."""
    choices = []
    for measure in (_by_calendar, _by_days):
        counts = Counter(measure(*row) for row in rows)
        kept = [each for each, n in counts.items() if n >= max(OFTEN, TOLERANCE * len(rows))]
        if len(kept) <= _MOST_INTERVALS and nearly_all([measure(*row) in kept for row in rows]):
            choices.append(sorted(kept))
    return min(choices, key=len, default=[])


def _chosen_by(start: Column, end: Column, usual: list[_Interval], by: Column) -> Candidate | None:
    """By a field's value, or by the holder's age."""

    def key(first: str, other: str) -> str:
        return str(years_between(other, first)) if by.is_date else other

    seen = [
        (key(first, other), str(at))
        for first, last, other in sample(start, end, by)
        for at, each in enumerate(usual)
        if each.after(first) == last
    ]
    name, says = (
        f"{end.name}_by_{by.name}",
        f"{end.name} does not follow {start.name} as {by.name} has it.",
    )
    if not by.is_date:
        if not (table := {k: usual[int(at)] for k, at in table_of(seen).items()}):
            return None
        ends = ", ".join(f"{literal(k)}: {each.written(start)}" for k, each in table.items())
        check = f"{{{ends}}}[?{by}].orValue({end}) == {end}"
        return tried(
            name,
            says,
            check,
            lambda a, b, k: k not in table or table[k].after(a) == b,
            start,
            end,
            by,
        )
    ages = Counter((int(age), at != "0") for age, at in seen)
    errors = {
        limit: sum(n for (age, is_long), n in ages.items() if is_long != (age >= limit))
        for limit in range(1, 100)
    }
    best = [limit for limit, count in errors.items() if count == min(errors.values())]
    if len(usual) != 2 or errors[best[0]] * 5 > min(
        Counter(at for _, at in seen).values(), default=0
    ):
        return None
    (short, long), young, old, age = usual, best[0], best[-1], f"years_between({by}, {start})"
    check = (
        f"({age} >= {young} || {end} == {short.written(start)}) &&\n"
        f"({age} < {old} || {end} == {long.written(start)})"
    )

    def keeps(first: str, last: str, born: str) -> bool:
        years = years_between(born, first)
        return young <= years < old or last == (short if years < young else long).after(first)

    return tried(name, says, check, keeps, start, end, by)


def _between(
    start: Column, end: Column, usual: list[_Interval], columns: Sequence[Column]
) -> Iterator[Candidate]:
    says = f"{end.name} does not follow {start.name} by the usual interval."
    check = f"{end} in [{', '.join(each.written(start) for each in usual)}]"
    name = f"{start.name}_to_{end.name}"
    yield tried(name, says, check, lambda a, b: any(i.after(a) == b for i in usual), start, end)
    for by in columns if len(usual) > 1 else ():
        if by not in (start, end) and (by.is_date or is_a_category(by)):
            yield from filter(None, [_chosen_by(start, end, usual, by)])


def mine(columns: Sequence[Column]) -> Iterator[Candidate]:
    """A date is tied to one earlier date, the simplest. Any other tie follows from those."""
    days = [column for column in columns if column.is_date]
    for end in days:
        usual = {start: _usual(sample(start, end)) for start in days if start is not end}
        earlier = [
            s for s, each in usual.items() if each and (each[-1], end.name) > ((0, 0), s.name)
        ]
        if earlier:
            start = min(earlier, key=lambda s: (len(usual[s]), abs(usual[s][-1].days)))
            yield from _between(start, end, usual[start], columns)
