"""Finds the odd ones among units that ought to be alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from appliance.unit.acceptance.report import Report


class Measure(NamedTuple):
    label: str
    # A gap is odd once it passes both: this much, and this share of the usual value.
    least_gap: float
    least_share: float = 0.15
    worse: int = 1  # or -1, where less is worse


MEASURES = {
    "cold_start_s": Measure("Cold start s", 2, 0.5),
    "p50_ms": Measure("p50 ms", 2),
    "p95_ms": Measure("p95 ms", 3, 0.25),
    "a_minute": Measure("A minute", 0, worse=-1),
    "slowdown_percent": Measure("Slowdown %", 10),
    "memory_mb": Measure("Memory MB", 50),
    "hottest_c": Measure("Hottest °C", 8, 0),
    "power_w": Measure("Power W", 2),
}
# In standard deviations, estimated from the median absolute deviation.
_SPREADS, _MAD_TO_DEVIATION = 3.5, 1.4826
_FEWEST_FOR_A_SPREAD = 5


def _odd_figures(reports: Sequence[Report], key: str) -> Iterator[tuple[int, str]]:
    measure = MEASURES[key]
    values = {i: v for i, r in enumerate(reports) if (v := getattr(r.figures, key)) is not None}
    if 2 * len(values) >= len(reports):
        for index in set(range(len(reports))) - values.keys():
            yield index, f"{measure.label} was not measured; usually it is"
    if len(values) < 2:
        return
    # Of two units neither is usual, so the better one sets the mark.
    ordered = sorted(values.values(), key=lambda value: value * measure.worse)
    usual = ordered[(len(ordered) - 1) // 2]
    spread = _MAD_TO_DEVIATION * median(abs(value - usual) for value in ordered)
    allowed = max(
        measure.least_gap,
        measure.least_share * abs(usual),
        _SPREADS * spread * (len(values) >= _FEWEST_FOR_A_SPREAD),
    )
    for index, value in values.items():
        if abs(value - usual) > allowed:
            yield index, f"{measure.label} is {value:.1f}; usually {usual:.1f}"


def _odd_setups(reports: Sequence[Report], key: str) -> Iterator[tuple[int, str]]:
    values = [report.setup.get(key, "unknown") for report in reports]
    (usual, most), *others = Counter(values).most_common()
    is_tied = bool(others) and others[0][1] == most
    for index, value in enumerate(values):
        if is_tied or value != usual:
            yield index, f"{key} is {value}; " + ("units differ" if is_tied else f"usually {usual}")


def oddities(reports: Sequence[Report]) -> list[dict[str, str]]:
    """For each unit, what sets it apart, by the key of the figure or of the set-up."""
    found: list[dict[str, str]] = [{} for _ in reports]
    setup_keys = dict.fromkeys(key for report in reports for key in report.setup)
    for keys, finder in ((MEASURES, _odd_figures), (setup_keys, _odd_setups)):
        for key in keys:
            for index, text in finder(reports, key):
                found[index][key] = text
    return found
