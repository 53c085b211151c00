"""Fits a projection for portraits and one for live faces, and tries them on held-out people."""

from dataclasses import dataclass

import numpy as np

from appliance.errors import InputError
from appliance.face.calibration import Adapter, FaceCalibration, Projection
from appliance.face.embedding import unit
from engines.frame import Floats
from export.calibrate.face import HIGHEST_FMR, bounded_threshold, with_threshold
from export.evaluate.match_rates import Comparisons, OperatingPoint
from export.evaluate.pair_scores import score_pairs
from export.evaluate.pair_sets import PairSet, every_pair

_DIRECTIONS = 32
# In mean variances. A direction in which a person's pictures differ this much is shortened by 29%.
_DAMPING = 3
# A domain's centre is believed by half when it is of this many people.
_PEOPLE_FOR_HALF = 30
_FEWEST_PEOPLE = 20


@dataclass(frozen=True)
class AdapterTrial:
    """Each at the FMR that was asked for, on people that the adapter was not fitted on."""

    people: int
    before: OperatingPoint
    after: OperatingPoint
    mended: int  # people with fewer false non-matches
    spoiled: int
    new: OperatingPoint  # at the new calibration's threshold
    calibration: FaceCalibration  # fitted on everyone

    @property
    def helps(self) -> bool:
        """By more than chance would, in a sign test over people."""
        if not (self.before.fnmr and self.after.fnmr):
            return False
        is_clear = self.mended - self.spoiled >= 2 * np.sqrt(self.mended + self.spoiled)
        return bool(is_clear and self.after.fnmr.rate < self.before.fnmr.rate)


def crossed(pairs: PairSet) -> PairSet:
    """Every portrait with every live face. It has the same pictures, in the same order."""
    is_portrait = np.isin(np.arange(len(pairs.paths)), pairs.a)
    if not pairs.has_domains or is_portrait[pairs.b].any():
        raise InputError(
            "an adapter must know portraits from live faces. Put portraits under path_a and live "
            "faces under path_b alone, or give a `kind` column of portrait and live.",
            pairs.source,
        )
    return every_pair(pairs.source, pairs.paths, pairs.people.tolist(), {}, is_portrait.tolist())


def fit_adapter(vectors: Floats, pairs: PairSet, among: Floats) -> Adapter:
    """On the genuine pairs in `among`, each person weighing the same."""
    a, b = pairs.a[among & pairs.same], pairs.b[among & pairs.same]
    has_faces = np.isfinite(vectors[a, 0] + vectors[b, 0])
    portraits, live = unit(vectors[a[has_faces]]), unit(vectors[b[has_faces]])
    _, owners, counts = np.unique(pairs.people[a[has_faces]], False, True, True)
    if len(counts) < _FEWEST_PEOPLE // 2:
        cause = f"fewer than {_FEWEST_PEOPLE} people have both a portrait and a live face."
        raise InputError(cause, pairs.source)
    shares = 1 / counts[owners] / len(counts)
    belief = len(counts) / (len(counts) + _PEOPLE_FOR_HALF)
    centres = [belief * shares @ side for side in (portraits, live)]
    differences = (portraits - centres[0]) - (live - centres[1])
    variances, axes = np.linalg.eigh(differences.T * shares @ differences)
    widest = variances[-_DIRECTIONS:] / max(variances.mean(), 1e-9)
    shared = {
        "directions": axes.T[-_DIRECTIONS:].round(5).tolist(),
        "shortening": (1 - (1 + widest.clip(0) / _DAMPING) ** -0.5).round(5).tolist(),
    }
    portrait, seen = (Projection(centre=each.round(5).tolist(), **shared) for each in centres)
    return Adapter(portrait=portrait, live=seen)


def _as_strict(threshold: float, old: Comparisons, new: Comparisons) -> float:
    """As many deviations above different people's scores, which a small sample can still tell."""
    was, now = old.impostor.compared.scores, new.impostor.compared.scores
    return round(
        min(float(now.mean() + (threshold - was.mean()) * now.std() / was.std()), 0.999), 4
    )


def try_adapter(
    before: FaceCalibration | None, vectors: Floats, pairs: PairSet, wanted_fmr: float | None
) -> AdapterTrial:
    """Each half of the people is scored with an adapter that was fitted on the other half."""
    people, fmr = int(pairs.people.max()) + 1, wanted_fmr or HIGHEST_FMR
    halves = (np.random.default_rng(0).permutation(people) % 2)[pairs.people]
    within = [(halves[pairs.a] == half) & (halves[pairs.b] == half) for half in (0, 1)]
    old = score_pairs(before, vectors, pairs)
    plain = Comparisons.of(pairs, old, within[0] | within[1])
    base = with_threshold(before, bounded_threshold(plain, fmr, pairs.source), plain)

    def fitted(among: Floats) -> FaceCalibration:
        return base.model_copy(update={"adapter": fit_adapter(vectors, pairs, among)})

    new = np.where(within[0], *(score_pairs(fitted(each), vectors, pairs) for each in within[::-1]))
    adapted = Comparisons.of(pairs, new, within[0] | within[1])
    was, now = plain.at_fmr(fmr), adapted.at_fmr(fmr)
    change = (plain.genuine.scores < was.threshold) * 1.0 - (adapted.genuine.scores < now.threshold)
    by_person = np.bincount(plain.genuine.first, change)
    final = fitted(pairs.same)
    everyone = Comparisons.of(pairs, score_pairs(final, vectors, pairs))
    threshold = max(bounded_threshold(each, fmr, pairs.source) for each in (adapted, everyone))
    if before and not wanted_fmr:
        threshold = max(threshold, _as_strict(before.threshold, plain, adapted))
    mended, spoiled = int(np.sum(by_person > 0)), int(np.sum(by_person < 0))
    return AdapterTrial(
        people,
        was,
        now,
        mended,
        spoiled,
        adapted.at(threshold),
        with_threshold(final, threshold, everyone),
    )
