"""An observed rate with its interval, and the trade-off between two kinds of error."""

import math
from dataclasses import astuple, dataclass

import numpy as np
from scipy.special import betaincinv

from engines.frame import Floats

# Past this many scores, a curve is worked out at a sample of them, and at all the extreme ones.
_MOST_CUTS = 200_000


@dataclass(frozen=True)
class Rate:
    """With a two-sided 95% interval."""

    rate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{percent(self.rate)} ({percent(self.low)[:-1]}–{percent(self.high)})"


def percent(rate: float) -> str:
    return f"{np.format_float_positional(round(100 * rate, 6), 3, fractional=False, trim='-')}%"


def binomial(rate: float, trials: float) -> Rate:
    """Clopper and Pearson's interval. The trials may be an effective number, and so not whole."""
    errors = rate * trials
    low = betaincinv(errors, trials - errors + 1, 0.025) if rate > 0 else 0
    high = betaincinv(errors + 1, trials - errors, 0.975) if rate < 1 else 1
    return Rate(float(rate), float(low), float(high))


def mean_of(first: Rate, second: Rate) -> Rate:
    return Rate(*np.mean([astuple(first), astuple(second)], axis=0).tolist())


def trials_to_show(rate: float) -> int:
    """The rule of three: with fewer, even no error at all would not bound a rate at 95%."""
    return math.ceil(round(3 / rate, 6))


def _thinned(ordered: Floats) -> Floats:
    step = len(ordered) // _MOST_CUTS + 1
    return np.concatenate([ordered[:_MOST_CUTS], ordered[::step], ordered[-_MOST_CUTS:]])


def above(score: Floats) -> float:
    return float(np.nextafter(score, np.inf, dtype=score.dtype))


class Tradeoff:
    """Two sets of scores: `low` belong under a threshold, and `high` at it or over it."""

    def __init__(self, low: Floats, high: Floats) -> None:
        self.low, self.high = np.sort(low), np.sort(high)
        cuts = np.unique(np.concatenate([_thinned(self.low), _thinned(self.high)]))
        self.cuts = np.append(cuts, np.array(above(cuts[-1]) if len(cuts) else 1, cuts.dtype))
        self.too_high = len(low) - np.searchsorted(self.low, self.cuts)
        self.too_low = np.searchsorted(self.high, self.cuts)

    @property
    def curve(self) -> tuple[Floats, Floats]:
        """At each cut, the share of `low` that reach it, and of `high` that do not."""
        return self.too_high / max(len(self.low), 1), self.too_low / max(len(self.high), 1)

    def equal_error_threshold(self) -> float:
        """Halfway between two scores, where there is room."""
        at = int(np.argmin(np.abs(np.subtract(*self.curve))))
        under, cut = self.cuts[max(at - 1, 0)], self.cuts[at]
        return float(middle if (middle := under / 2 + cut / 2) > under else cut)
