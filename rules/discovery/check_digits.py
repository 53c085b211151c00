"""Check digits: by a named scheme, or by any weighted sum."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice, product
from statistics import mode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rules.discovery.candidates import OFTEN, Candidate, Column, literal, nearly_all, sample, tried
from rules.discovery.dependencies import is_a_category
from rules.tactical.functions import compact, digits, valid_number, weighted_sum

_SCHEMES = (
    *("luhn", "verhoeff", "damm", "iban"),
    *(f"iso7064.mod_{each}" for each in ("97_10", "11_2", "11_10", "37_2", "37_36")),
)
_CYCLES = (
    (7, 3, 1),
    (1, 3),
    (3, 1),
    (1, 3, 7),
    (1, 3, 7, 9),
    (1,),
    range(2, 8),
    range(2, 10),
    range(1, 40),
    range(2, 40),
)
_MODULI = (10, 11, 7, 9, 13, 23, 26, 31, 37)
_LENGTHS = range(4, 35)
_ATTEMPTS = 12
Whole = NDArray[Any]


def _solved(values: Whole, answers: Whole, prime: int) -> Whole:
    """Weights by Gaussian elimination, modulo a prime. What the rows leave open is 0."""
    rows = np.column_stack([np.ones(len(values), int), values, answers]) % prime
    weights = np.zeros(rows.shape[1] - 1, int)
    pivots: list[int] = []
    for column in range(len(weights)):
        top = len(pivots)
        if (below := np.flatnonzero(rows[top:, column])).size:
            rows[[top, top + below[0]]] = rows[[top + below[0], top]]
            pivot = rows[top] * pow(int(rows[top, column]), -1, prime) % prime
            rows = (rows - np.outer(rows[:, column], pivot)) % prime
            rows[top] = pivot
            pivots.append(column)
    weights[pivots] = rows[: len(pivots), -1]
    return weights[1:]


def _guesses(values: Whole, checks: Whole) -> Iterator[tuple[list[int], int]]:
    """The usual weights come first, since they hold for places that the records never vary."""
    count = values.shape[1]
    for modulus, pattern, way in product(_MODULI[:2], _CYCLES, (1, -1)):
        yield list(islice(cycle(pattern), count))[::way], modulus
    for modulus in _MODULI[1:]:
        yield [pow(10, count - 1 - at, modulus) for at in range(count)], modulus
    # Modulo 11, a remainder of 10 is often written as 0 or 1.
    plain, rng = np.flatnonzero((checks > 1) & (checks < 10)), np.random.default_rng(0)
    for _ in range(_ATTEMPTS if len(plain) > 2 * count else 0):
        rows = rng.permutation(plain)
        two, five, eleven = (_solved(values[rows], checks[rows], prime) for prime in (2, 5, 11))
        yield ((5 * two + 6 * five) % 10).tolist(), 10
        yield eleven.tolist(), 11


def _weighted(column: Column, texts: Sequence[str], form: str) -> Candidate | None:
    """Which character each remainder stands for is learnt, so any sign or offset fits."""
    length = mode(map(len, texts))
    texts = [text for text in texts if len(text) == length]
    if length not in _LENGTHS or len({text[-1] for text in texts}) < OFTEN:
        return None
    table = np.array([[int(character, 36) for character in text] for text in texts])
    for weights, modulus in _guesses(table[:, :-1], table[:, -1]):
        remainders = (table[:, :-1] @ weights % modulus).tolist()
        pairs = Counter(zip(remainders, (text[-1] for text in texts), strict=True))
        named = {remainder: last for (remainder, last), _ in pairs.most_common()[::-1]}
        is_kept = nearly_all([named[r] == t[-1] for r, t in zip(remainders, texts, strict=True)])
        if is_kept and np.count_nonzero(weights) > 2:
            symbols = "".join(named.get(remainder, "?") for remainder in range(modulus))
            bare = {"compact": compact, "digits": digits}[form]
            total = f"weighted_sum({form}({column}), {literal(weights)})"
            check = f"{form}({column}).endsWith('{symbols}'.charAt({total} % {modulus}))"
            return _candidate(
                column,
                check,
                lambda t: bare(t).endswith(symbols[weighted_sum(bare(t), weights) % modulus]),  # noqa: B023
            )
    return None


def _candidate(column: Column, check: str, keeps: Any) -> Candidate:
    says = f"The check digit of {column.name} is wrong."
    return tried(f"{column.name}_check_digit", says, check, keeps, column)


def _of(column: Column) -> Iterator[Candidate | None]:
    values = [cell for [cell] in sample(column)]
    if not nearly_all([len(digits(value)) >= _LENGTHS[0] for value in values]):
        return
    for scheme, bare in product(_SCHEMES, (compact, digits)):
        if nearly_all([valid_number(scheme, bare(value)) for value in values[:100]]):
            check = f"valid_number('{scheme}', {bare.__name__}({column}))"
            yield _candidate(column, check, lambda t: valid_number(scheme, bare(t)))  # noqa: B023
    for bare in (compact, digits):
        yield _weighted(column, [bare(value) for value in values], bare.__name__)


def mine(columns: Sequence[Column]) -> Iterator[Candidate]:
    for column in (each for each in columns if not each.is_date and not is_a_category(each)):
        yield from islice((each for each in _of(column) if each and each.holds), 1)
