"""Serial numbers that grow with a date."""

from collections.abc import Iterator, Sequence

import numpy as np

from rules.discovery.candidates import Candidate, Column, literal, sample, tried
from rules.discovery.dependencies import is_a_category
from rules.tactical.functions import digits

_BANDS = 12
_LEAST_CORRELATION = 0.9


def _serial(text: str) -> float:
    return float("0" + digits(text)[:30])


def _correlation(code: Column, day: Column) -> float:
    """Of ranks, so that the rate of issue may change."""
    if not (rows := sample(code, day)):
        return 0
    serials, days = [_serial(text) for text, _ in rows], [iso for _, iso in rows]
    ranks = [np.unique(each, return_inverse=True)[1] for each in (serials, days)]
    return (
        float(np.corrcoef(np.array(ranks, float))[0, 1]) if all(each.any() for each in ranks) else 0
    )


def _banded(code: Column, day: Column) -> Candidate:
    """A floor from each band's first day on, and a ceiling up to its last. Neither binds dates
    beyond the records in the direction in which the numbers will go on."""
    rows = sorted((iso, _serial(text)) for text, iso in sample(code, day))
    bands = [
        rows[at * len(rows) // _BANDS : (at + 1) * len(rows) // _BANDS] for at in range(_BANDS)
    ]
    edges = np.array([np.percentile([serial for _, serial in band], [10, 90]) for band in bands])
    slack = np.maximum(widths := np.ptp(edges, axis=1), np.median(widths))
    lows, highs = (edges[:, 0] - slack).round().tolist(), (edges[:, 1] + slack).round().tolist()
    floors = [(band[0][0], low) for band, low in zip(bands, lows, strict=True)]
    ceilings = [(band[-1][0], high) for band, high in zip(bands, highs, strict=True)]
    serial = f"double('0' + digits({code}))"
    check = (
        f"{literal(floors)}.all(b, {day} < b[0] || {serial} >= b[1]) &&\n"
        f"{literal(ceilings)}.all(b, {day} > b[0] || {serial} <= b[1])"
    )

    def keeps(text: str, iso: str) -> bool:
        number = _serial(text)
        return all(iso < first or number >= low for first, low in floors) and all(
            iso > last or number <= high for last, high in ceilings
        )

    says = f"{code.name} is out of step with {day.name}."
    return tried(f"{code.name}_grows_with_{day.name}", says, check, keeps, code, day)


def mine(columns: Sequence[Column]) -> Iterator[Candidate]:
    days = [column for column in columns if column.is_date]
    for code in (column for column in columns if not column.is_date and not is_a_category(column)):
        # A date of expiry follows the date of issue, and would only say the same again.
        scores = {day: _correlation(code, day) + 0.01 * ("issue" in day.name) for day in days}
        best = max(days, key=scores.__getitem__, default=None)
        if best and scores[best] >= _LEAST_CORRELATION:
            yield _banded(code, best)
