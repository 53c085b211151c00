"""Face matching error rates, after ISO/IEC 19795-1."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engines.frame import Floats
from export.evaluate.pair_scores import NO_FACE
from export.evaluate.pair_sets import PairSet
from export.evaluate.rates import Rate, Tradeoff, above, binomial, mean_of, trials_to_show

# Further pictures of the same people say little that is new.
_MOST_TRIALS_OF_THE_SAME_PEOPLE = 4


@dataclass(frozen=True, eq=False)
class Trials:
    """Comparisons of one kind, and the two people in each."""

    scores: Floats
    first: Floats
    second: Floats

    @cached_property
    def compared(self) -> "Trials":
        """Those that had two faces."""
        if (has := self.scores != NO_FACE).all():
            return self
        return Trials(self.scores[has], self.first[has], self.second[has])

    @cached_property
    def independent(self) -> int:
        first, second = self.first, self.second
        couples = np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)
        counts = np.unique(couples, return_counts=True)[1]
        return int(counts.clip(max=_MOST_TRIALS_OF_THE_SAME_PEOPLE).sum())

    def _by_person(self, chosen: Floats | slice) -> Floats:
        first, second = self.first[chosen], self.second[chosen]
        people = int(max(self.first.max(), self.second.max())) + 1
        others = second[first != second]
        return np.bincount(first, minlength=people) + np.bincount(others, minlength=people)

    @cached_property
    def _loads(self) -> Floats:
        return self._by_person(slice(None))

    def rate(self, is_wrong: Floats) -> Rate | None:
        """The more the errors gather on a few people, the fewer trials the interval counts."""
        if not (count := len(is_wrong)):
            return None
        rate = np.count_nonzero(is_wrong) / count
        spread, binomial_spread = 0.0, count * rate * (1 - rate)
        if binomial_spread:
            spread = float(np.square(self._by_person(is_wrong) - rate * self._loads).sum())
            # A trial of two people is in both their sums.
            spread = spread / binomial_spread - (self._loads.sum() / count - 1)
        return binomial(rate, min(count / max(spread, 1), max(self.independent, 1)))


@dataclass(frozen=True)
class OperatingPoint:
    threshold: float | None
    fmr: Rate | None
    fnmr: Rate | None


@dataclass(frozen=True, eq=False)
class Comparisons:
    genuine: Trials
    impostor: Trials

    @classmethod
    def of(cls, pairs: PairSet, scores: Floats, among: Floats | bool = True) -> Self:
        sides = (pairs.same & among, ~pairs.same & among)
        people = pairs.people
        return cls(*(Trials(scores[s], people[pairs.a[s]], people[pairs.b[s]]) for s in sides))

    def __len__(self) -> int:
        return len(self.genuine.scores) + len(self.impostor.scores)

    @cached_property
    def tradeoff(self) -> Tradeoff:
        return Tradeoff(self.impostor.compared.scores, self.genuine.scores)

    @property
    def failures_to_acquire(self) -> int:
        return sum(len(s.scores) - len(s.compared.scores) for s in (self.genuine, self.impostor))

    def at(self, threshold: float | None) -> OperatingPoint:
        if threshold is None:
            return OperatingPoint(None, None, None)
        # A pair with no face fails a traveller, but says nothing of whom the matcher would confuse.
        fmr = self.impostor.compared.rate(self.impostor.compared.scores >= threshold)
        return OperatingPoint(threshold, fmr, self.genuine.rate(self.genuine.scores < threshold))

    def threshold_allowing(self, false_matches: int) -> float:
        return max(above(self.tradeoff.low[-1 - false_matches]), -1)

    def can_show(self, fmr: float) -> bool:
        return self.impostor.compared.independent >= trials_to_show(fmr)

    def at_fmr(self, fmr: float) -> OperatingPoint:
        """With no threshold, if the sample is too small to show that rate."""
        if not self.can_show(fmr):
            return self.at(None)
        return self.at(self.threshold_allowing(int(fmr * len(self.impostor.compared.scores))))

    @cached_property
    def suspect_level(self) -> float:
        """Different people who score more than this are likelier one person under two labels."""
        genuine = self.genuine.compared.scores
        return max(0.8 * float(np.median(genuine)) if len(genuine) else 0, 0.6)

    def best(self) -> tuple[float, float]:
        """The highest accuracy, and its threshold."""
        errors = self.tradeoff.too_high + self.tradeoff.too_low
        at = np.argmin(np.where(self.tradeoff.cuts == NO_FACE, len(self) + 1, errors))
        return float(1 - errors[at] / len(self)), max(float(self.tradeoff.cuts[at]), -1)

    def equal_error(self) -> Rate | None:
        point = self.at(max(self.tradeoff.equal_error_threshold(), -1))
        return mean_of(point.fmr, point.fnmr) if point.fmr and point.fnmr else None
