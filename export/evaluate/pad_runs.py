"""A liveness method, trained on one split, tuned on another and tested on a third."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from appliance.errors import InputError
from appliance.face.liveness.evidence import Evidence
from engines.frame import Floats
from export.calibrate.logistic import fit_texture
from export.evaluate.pad_rates import PadPoint, PadTrials
from export.evaluate.pad_sets import PadSet
from export.evaluate.protocols import Fold

# From the rows that it may train on, to a score for every row.
Method = Callable[[Floats], Floats]


@dataclass(frozen=True)
class FoldResult:
    protocol: int
    held_out: str
    threshold: float
    seen: PadPoint
    unseen: PadPoint


def _require_both(samples: PadSet, usable: Floats, split: str) -> None:
    if len(np.unique(samples.is_attack[usable])) < 2:
        cause = f"its {split} set lacks usable bona fide presentations, or attacks."
        raise InputError(cause, samples.source)


def texture_baseline(samples: PadSet, measured: Sequence[Evidence | None]) -> Method:
    is_usable = np.array([each is not None for each in measured])
    histograms = np.array([each.histogram for each in measured if each])

    def scores(train: Floats) -> Floats:
        _require_both(samples, train & is_usable, "training")
        fitted = fit_texture(histograms[train[is_usable]], samples.is_attack[train & is_usable])
        found = np.full(len(measured), np.nan)
        found[is_usable] = expit(histograms @ fitted.weights + fitted.bias)
        return found

    return scores


def trials_of(samples: PadSet, scores: Floats, among: Floats) -> PadTrials:
    subjects = samples.labels.get("subject")
    chosen = None if subjects is None else subjects[among]
    return PadTrials(scores[among], samples.species[among], chosen)


def development_threshold(samples: PadSet, scores: Floats, dev: Floats) -> float:
    _require_both(samples, dev & np.isfinite(scores), "development")
    tradeoff = trials_of(samples, scores, dev).tradeoff
    assert tradeoff is not None
    return tradeoff.equal_error_threshold()


def run_fold(samples: PadSet, method: Method, protocol: int, fold: Fold) -> FoldResult:
    scores = method(fold.train)
    threshold = development_threshold(samples, scores, fold.dev)
    seen, unseen = (trials_of(samples, scores, s).at(threshold) for s in (fold.seen, fold.unseen))
    return FoldResult(protocol, fold.held_out, threshold, seen, unseen)
