"""What one field can be: a set of values, or a format."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from rules.discovery.candidates import OFTEN, TOLERANCE, Candidate, Column, literal, tried

_MOST_VALUES, _MOST_LENGTHS = 60, 3
_DIGIT, _LETTER = "0-9", "A-Z"


def _value_set(column: Column, values: Sequence[str]) -> Candidate | None:
    """Values seen once are either mistakes, or the start of a long tail that has no end."""
    counts = Counter(values)
    lone = sum(count == 1 for count in counts.values())
    kept = {value for value, count in counts.items() if count > 1}
    is_a_name = re.search("surname|given|first_name|last_name", column.name)
    if is_a_name or not 0 < len(kept) <= _MOST_VALUES:
        return None
    if min(map(counts.__getitem__, kept)) < OFTEN:
        if lone > len(values) / 500:
            return None
        kept = set(counts)
    says, check = (
        f"{column.name} is not one of its usual values.",
        f"{column} in {literal(sorted(kept))}",
    )
    return tried(f"{column.name}_values", says, check, kept.__contains__, column)


def _kind(character: str) -> str:
    if character.isascii() and character.isalnum():
        return _DIGIT if character.isdigit() else _LETTER
    return "\\" + character if character in "\\]^-[" else character


def _place(characters: Sequence[str]) -> str:
    """A letter that never changes is kept. A digit is not, since a serial number will move on."""
    [(commonest, count)] = Counter(characters).most_common(1)
    if commonest.isalpha() and count >= (1 - TOLERANCE) * len(characters):
        return commonest
    kinds = Counter(map(_kind, characters))
    return f"[{''.join(sorted(k for k, n in kinds.items() if n >= max(3, len(characters) / 100)))}]"


def _fixed(values: Sequence[str]) -> str | None:
    by_length = defaultdict(list)
    for value in values:
        by_length[len(value)].append(value)
    usual = [each for each in by_length.values() if len(each) > max(OFTEN, TOLERANCE * len(values))]
    has_digits = sum(any(map(str.isdigit, value)) for value in values[:200]) > len(values[:200]) / 2
    if not 0 < len(usual) <= (_MOST_LENGTHS if has_digits else 1):
        return None
    forms = []
    for each in usual:
        runs = [
            (place, len([*run])) for place, run in groupby(map(_place, zip(*each, strict=True)))
        ]
        forms.append("".join(place + f"{{{n}}}" * (n > 1) for place, n in runs))
    return None if "[]" in "".join(forms) else f"^({'|'.join(sorted(forms))})$"


def _loose(values: Sequence[str]) -> str:
    """The kinds of character in their order, however many of each."""
    shapes = Counter(
        tuple(kind for kind, _ in groupby(map(_kind, value))) for value in values[:2000]
    )
    shape = shapes.most_common(1)[0][0]
    return "^" + "".join(f"[{kind}]+" for kind in shape) + "$" if _DIGIT in shape else "^[^0-9]+$"


def _formats(column: Column, values: Sequence[str]) -> Iterator[Candidate]:
    for pattern in filter(None, (_fixed(values), _loose(values))):
        says, check = (
            f"{column.name} does not have its usual format.",
            f"{column}.matches({literal(pattern)})",
        )
        candidate = tried(
            f"{column.name}_format", says, check, re.compile(pattern).fullmatch, column
        )
        # In a field of words, what looks like a fixed length is only a short list of them.
        if not candidate.exceptions or _DIGIT in pattern:
            yield candidate


def mine(columns: Sequence[Column]) -> Iterator[Candidate]:
    for column in columns:
        if not column.is_date and (values := [cell for cell in column.cells if cell]):
            chosen = _value_set(column, values)
            choices = [chosen] if chosen and chosen.holds else _formats(column, values)
            yield from [each for each in choices if each.holds][:1]
