"""Presentation attack detection error rates, after ISO/IEC 30107-3.

Scores here rise towards "attack", and one that reaches the threshold is taken for an attack.
"""

from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from engines.frame import Floats
from export.evaluate.rates import Rate, Tradeoff, binomial, mean_of, trials_to_show

_RESAMPLES, _MOST_CLUSTERS = 1000, 2000
_MOST_TRIALS_OF_A_SUBJECT = 30


@dataclass(frozen=True)
class PadPoint:
    """A rate is None where there is nothing to measure it on."""

    apcer_by_species: dict[str, Rate]
    apcer: Rate | None  # of the worst species
    bpcer: Rate | None
    acer: Rate | None


def _widened(exact: Rate, resampled: Floats) -> Rate:
    """A bootstrap of few subjects, or of no errors, can be narrower than any interval should be."""
    if not len(resampled := resampled[np.isfinite(resampled)]):
        return exact
    low, high = np.quantile(resampled, (0.025, 0.975)).tolist()
    return Rate(exact.rate, min(exact.low, low), max(exact.high, high))


class PadTrials:
    """Presentations with no score are in no rate but their own."""

    def __init__(self, scores: Floats, species: Floats, subjects: Floats | None) -> None:
        self.scores, self.is_scored, self.is_attack = scores, np.isfinite(scores), species != ""
        self.subjects = None if subjects is None else len(np.unique(subjects))
        self.bona_fide, self.attacks = (self.is_scored & (self.is_attack == s) for s in (0, 1))
        self.species = {
            name: self.attacks & (species == name)
            for name in np.unique(species[self.attacks]).tolist()
        }
        self._owners = np.arange(len(scores)) if subjects is None else subjects

    @cached_property
    def _resampling(self) -> tuple[Floats, Floats]:
        """Each presentation's cluster of subjects, and how often each resample draws each."""
        rng = np.random.default_rng(30107)
        distinct, numbers = np.unique(self._owners, return_inverse=True)
        count = min(len(distinct), _MOST_CLUSTERS)
        draws = rng.multinomial(count, np.full(count, 1 / count), _RESAMPLES)
        return (rng.permutation(len(distinct)) % count)[numbers], draws.astype(float)

    def _resampled(self, is_so: Floats, among: Floats) -> Floats:
        clusters, draws = self._resampling
        hits, totals = (
            draws @ np.bincount(clusters[chosen], minlength=draws.shape[1])
            for chosen in (is_so & among, among)
        )
        return np.asarray(hits / np.where(totals, totals, np.nan))

    def rate(self, is_so: Floats, among: Floats) -> Rate | None:
        if not among.any():
            return None
        each = np.unique(self._owners[among], return_counts=True)[1]
        exact = binomial(is_so[among].mean(), int(each.clip(max=_MOST_TRIALS_OF_A_SUBJECT).sum()))
        return _widened(exact, self._resampled(is_so, among))

    @cached_property
    def tradeoff(self) -> Tradeoff | None:
        """Of all species together."""
        if not (self.bona_fide.any() and self.attacks.any()):
            return None
        return Tradeoff(self.scores[self.bona_fide], self.scores[self.attacks])

    def at(self, threshold: float | None) -> PadPoint:
        if threshold is None:
            return PadPoint({}, None, None, None)
        passes = self.scores < threshold
        by_species = {n: rate for n, s in self.species.items() if (rate := self.rate(passes, s))}
        bpcer = self.rate(~passes, self.bona_fide)
        if not by_species:
            return PadPoint({}, None, bpcer, None)
        worst = np.fmax.reduce([self._resampled(passes, among) for among in self.species.values()])
        apcer = _widened(
            Rate(*np.max([*map(astuple, by_species.values())], axis=0).tolist()), worst
        )
        both = (worst + self._resampled(~passes, self.bona_fide)) / 2
        return PadPoint(by_species, apcer, bpcer, bpcer and _widened(mean_of(apcer, bpcer), both))

    def equal_error(self) -> Rate | None:
        if self.tradeoff is None:
            return None
        passes = self.scores < self.tradeoff.equal_error_threshold()
        missed, alarms = self.rate(passes, self.attacks), self.rate(~passes, self.bona_fide)
        return mean_of(missed, alarms) if missed and alarms else None

    def threshold_at_apcer(self, apcer: float) -> float | None:
        """The highest at which no species passes more often. None if any is too rare to show it."""
        ordered = [np.sort(self.scores[among]) for among in self.species.values()]
        if min(map(len, ordered), default=0) < trials_to_show(apcer):
            return None
        return float(min(scores[int(apcer * len(scores))] for scores in ordered))
