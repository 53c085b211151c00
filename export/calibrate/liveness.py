"""Chooses and weighs a site's liveness signals, by how they do on subjects that were left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from appliance.errors import InputError
from appliance.face.calibration import SIGNAL_ROLES, Linear, LivenessCalibration, Signal
from appliance.face.liveness.evidence import Evidence
from appliance.face.liveness.fusion import logits_of, term
from engines.frame import Floats
from engines.scores import logit
from engines.store import EngineStore
from export.calibrate.logistic import balanced_loss, fit, fit_texture
from export.evaluate.pad_rates import PadPoint, PadTrials
from export.evaluate.pad_scores import fused_scores
from export.evaluate.pad_sets import PadSet
from export.evaluate.rates import above, trials_to_show

_FOLDS = 5
_FEWEST_SUBJECTS, _FEWEST_OF_A_KIND = 3, 20
# A signal is taken in if it cuts the held-out loss by this share.
_LEAST_GAIN = 0.05
# The networks have seen more kinds of attack than a site's captures show, so they keep a voice.
_PRIOR: dict[Signal, float] = {"minifasnet": 1, "scene": 1, "texture": 0, "motion": 0}
_PENALTY = 0.05
_HIGHEST_APCER = 0.25


@dataclass(frozen=True, eq=False)
class Captures:
    """The presentations that passed the quality gate."""

    evidence: Floats  # of Evidence
    is_attack: Floats
    subjects: Floats

    def among(self, chosen: Floats) -> "Captures":
        return Captures(self.evidence[chosen], self.is_attack[chosen], self.subjects[chosen])

    def left_out(self) -> Iterator[Floats]:
        distinct, numbers = np.unique(self.subjects, return_inverse=True)
        return (numbers % _FOLDS == fold for fold in range(min(_FOLDS, len(distinct))))

    def texture(self) -> Linear:
        return fit_texture(np.array([each.histogram for each in self.evidence]), self.is_attack)


def usable_captures(samples: PadSet, measured: Sequence[Evidence | None]) -> Captures:
    subjects = samples.label("subject", "A calibration")
    every = Captures(np.array(measured, object), samples.is_attack, subjects)
    captures = every.among(np.array([each is not None for each in measured]))
    for name, kind in (("attacks", captures.is_attack), ("bona fide", ~captures.is_attack)):
        count, people = kind.sum(), len(np.unique(captures.subjects[kind]))
        if count < _FEWEST_OF_A_KIND or people < _FEWEST_SUBJECTS:
            raise InputError(
                f"{name}: {count} usable presentations of {people} subjects. A calibration needs "
                f"{_FEWEST_OF_A_KIND} of {_FEWEST_SUBJECTS} at the very least.",
                samples.source,
            )
    return captures


def fitted(captures: Captures, signals: Sequence[Signal]) -> LivenessCalibration:
    """Texture is weighed by how it does on subjects that its classifier has not seen."""
    terms, has_texture = np.zeros((len(captures.evidence), len(signals))), "texture" in signals
    for held in captures.left_out():
        texture = captures.among(~held).texture() if has_texture else None
        logits = (logits_of(each, texture) for each in captures.evidence[held])
        terms[held] = [[term(each, signal) for signal in signals] for each in logits]
    weights, bias = fit(terms, captures.is_attack, _PENALTY, np.array([_PRIOR[s] for s in signals]))
    return LivenessCalibration(
        threshold=0.5,
        weights=dict(zip(signals, weights.tolist(), strict=True)),
        bias=bias,
        texture=captures.texture() if has_texture else None,
    )


def held_out_scores(captures: Captures, signals: Sequence[Signal]) -> Floats:
    scores = np.zeros(len(captures.evidence))
    for held in captures.left_out():
        others = fitted(captures.among(~held), signals)
        scores[held] = fused_scores(captures.evidence[held].tolist(), others)
    return scores


def _choose_signals(captures: Captures, available: Sequence[Signal]) -> tuple[list[Signal], Floats]:
    """The first always, then whichever helps most while any does; and their held-out scores."""

    def tried(signals: list[Signal]) -> tuple[float, list[Signal], Floats]:
        scores = held_out_scores(captures, signals)
        return balanced_loss(np.array([*map(logit, scores)]), captures.is_attack), signals, scores

    loss, chosen, scores = tried([available[0]])
    while rest := [signal for signal in available if signal not in chosen]:
        best = min((tried([*chosen, signal]) for signal in rest), key=lambda each: each[0])
        if best[0] > (1 - _LEAST_GAIN) * loss:
            break
        loss, chosen, scores = best
    return chosen, scores


def _threshold_at_bpcer(bona_fide: Floats, bpcer: float, source: object) -> float:
    if len(bona_fide) < trials_to_show(bpcer):
        raise InputError(
            f"{len(bona_fide)} usable bona fide presentations cannot show a BPCER of {bpcer:g}. "
            f"That takes {trials_to_show(bpcer)}.",
            source,
        )
    return float(np.clip(above(np.sort(bona_fide)[-1 - int(bpcer * len(bona_fide))]), 0.01, 0.99))


def available_signals(engines: EngineStore) -> list[Signal]:
    return [name for name, roles in SIGNAL_ROLES.items() if engines.models.keys() >= set(roles)]


@dataclass(frozen=True)
class LivenessTrial:
    presentations: int
    before: PadPoint
    after: PadPoint  # with each subject left out of the fit that scored them
    calibration: LivenessCalibration  # fitted on everyone
    fault: str  # why it should not be kept, if so


def _fault(before: PadPoint, after: PadPoint, *, is_bpcer_chosen: bool) -> str:
    assert after.apcer and after.acer
    if after.apcer.rate > _HIGHEST_APCER:
        return f"More than {_HIGHEST_APCER:.0%} of one species would pass."
    if is_bpcer_chosen or not (before.apcer and before.acer):
        return ""
    if after.apcer.rate > before.apcer.rate:
        return "More attacks would pass than before."
    return "It makes more errors than before." if after.acer.rate > before.acer.rate else ""


def try_calibration(
    samples: PadSet,
    measured: Sequence[Evidence | None],
    available: Sequence[Signal],
    before: LivenessCalibration | None,
    bpcer: float | None,
) -> LivenessTrial:
    captures, is_usable = (
        usable_captures(samples, measured),
        np.array([bool(each) for each in measured]),
    )
    signals, scores = _choose_signals(captures, available)
    after = fitted(captures, signals)
    if bpcer:
        threshold = _threshold_at_bpcer(scores[~captures.is_attack], bpcer, samples.source)
        after = after.model_copy(update={"threshold": threshold})
    labels = samples.species[is_usable], captures.subjects
    now = PadTrials(scores, *labels).at(after.threshold)
    was = PadPoint({}, None, None, None)
    if before:
        was = PadTrials(fused_scores(captures.evidence.tolist(), before), *labels).at(
            before.threshold
        )
    return LivenessTrial(
        len(scores), was, now, after, _fault(was, now, is_bpcer_chosen=bool(bpcer))
    )
