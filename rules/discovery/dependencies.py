"""Fields that determine others, and numbers that hold a date."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from statistics import mode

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

_MOST_KEYS, _LONGEST_CODE, _LONGEST_PART = 300, 24, 3
# The pieces of an ISO date, in the orders in which numbers hold them.
_YEAR, _YY, _MONTH, _DAY = (0, 4), (2, 4), (5, 7), (8, 10)
_DATE_FORMS = (
    *((year, _MONTH, _DAY)[::way] for year in (_YEAR, _YY) for way in (1, -1)),
    *((_YY, _MONTH), (_YEAR,), (_YY,)),
)


def table_of(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each common key's value; or nothing, unless the keys settle what would else be in doubt."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for key, value in pairs:
        groups[key][value] += 1
    total = sum(counts.total() for counts in groups.values())
    common = {key: counts for key, counts in groups.items() if counts.total() >= OFTEN}
    covered = sum(counts.total() for counts in common.values())
    strays = {key: counts.total() - max(counts.values()) for key, counts in common.items()}
    table = {key: counts.most_common(1)[0][0] for key, counts in sorted(common.items())}
    by_value: Counter[str] = sum(common.values(), Counter())
    is_telling = covered - max(by_value.values(), default=0) > max(
        5 * sum(strays.values()), covered / 25
    )
    # Mistakes are scattered. A key with many has two true values.
    is_scattered = all(strays[key] <= max(2, counts.total() / 8) for key, counts in common.items())
    is_sound = covered > 0.7 * total and sum(strays.values()) <= TOLERANCE * covered
    return table if is_telling and is_scattered and is_sound and len(table) <= _MOST_KEYS else {}


def is_a_category(column: Column) -> bool:
    return not column.is_date and len(set(column.cells)) <= min(
        _MOST_KEYS, len(column.cells) / OFTEN
    )


def _length(column: Column) -> int:
    """Of a code: a field with digits, and mostly of one length. Otherwise 0."""
    values = [cell for [cell] in sample(column)]
    length = mode(map(len, values)) if values and not column.is_date else 0
    is_a_code = nearly_all([len(each) == length and not each.isalpha() for each in values])
    return length if is_a_code and length <= _LONGEST_CODE else 0


def _determined(key: Column, value: Column, parts: Sequence[slice]) -> Candidate | None:
    rows = sample(key, value)
    part = next((p for p in parts if table_of((k[p], v) for k, v in rows)), None)
    pairs = zip(key.cells, value.cells, strict=True)
    if not part or not (table := table_of((k[part], v) for k, v in pairs if k and v)):
        return None
    named = f"part({key}, {part.start}, {part.stop})" if part.stop else str(key)
    check = f"{literal(table)}[?{named}].orValue({value}) == {value}"
    says = f"{value.name} is not the one that goes with this {key.name}."
    name = f"{key.name}_sets_{value.name}"
    return tried(name, says, check, lambda k, v: table.get(k[part], v) == v, key, value)


def _held_date(code: Column, day: Column) -> Candidate | None:
    rows = sample(code, day)
    for form in _DATE_FORMS:

        def piece(iso: str, form: Sequence[tuple[int, int]] = form) -> str:
            return "".join(iso[start:stop] for start, stop in form)

        at = mode([text.find(piece(iso)) for text, iso in rows] or [-1])
        is_varied = len({piece(iso) for _, iso in rows}) > 1
        if at >= 0 and is_varied and nearly_all([t.startswith(piece(iso), at) for t, iso in rows]):
            pieces = " + ".join(f"part({day}, {start}, {stop})" for start, stop in form)
            check = f"part({code}, {at}, {at + len(piece(rows[0][1]))}) == {pieces}"
            says, name = f"{code.name} does not hold {day.name}.", f"{code.name}_holds_{day.name}"
            return tried(name, says, check, lambda t, iso: t.startswith(piece(iso), at), code, day)  # noqa: B023
    return None


def mine(columns: Sequence[Column]) -> Iterator[Candidate]:
    categories = {column for column in columns if is_a_category(column)}
    lengths = {column: _length(column) for column in columns}
    for one, other in permutations(columns, 2):
        found = None
        if other.is_date and not one.is_date and one not in categories:
            found = _held_date(one, other)
        elif other in categories and one in categories:
            found = _determined(one, other, [slice(0, None)])
        elif other in categories:
            sizes = range(1, _LONGEST_PART + 1)
            parts = [slice(at, at + n) for n in sizes for at in range(lengths[one] - n + 1)]
            found = _determined(one, other, parts)
        yield from [found] if found else ()
