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
_PENALTY = 0.05
# Of what nothing else would check: the scene network, where there is no MiniFASNet.
_HIGHEST_LONE_APCER = 0.05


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
    # The networks know more kinds of attack than a site's captures show. So they share one weight,
    # and neither is silenced because the other copes with these.
    own = [signal for signal in signals if not SIGNAL_ROLES[signal]]
    is_own = np.isin(signals, own)
    features = np.column_stack([terms[:, ~is_own].sum(axis=1), terms[:, is_own]])
    (shared, *others), bias = fit(features, captures.is_attack, _PENALTY, np.eye(len(own) + 1)[0])
    return LivenessCalibration(
        threshold=0.5,
        weights=dict.fromkeys(signals, shared) | dict(zip(own, others, strict=True)),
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
    """The networks, then whichever helps most while any does; and their held-out scores."""

    def tried(signals: list[Signal]) -> tuple[float, list[Signal], Floats]:
        scores = held_out_scores(captures, signals)
        return balanced_loss(np.array([*map(logit, scores)]), captures.is_attack), signals, scores

    loss, chosen, scores = tried([signal for signal in available if SIGNAL_ROLES[signal]])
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


def _fault(before: PadPoint, after: PadPoint, signals: Sequence[Signal], allows_worse: bool) -> str:
    assert before.apcer and before.acer and after.apcer and after.acer
    if "minifasnet" not in signals and after.apcer.rate > _HIGHEST_LONE_APCER:
        return f"Over {_HIGHEST_LONE_APCER:.0%} of one species would pass, with no MiniFASNet."
    if allows_worse:
        return ""
    if after.apcer.rate > before.apcer.rate:
        return "More attacks would pass than before. To keep it anyway, give --allow-worse."
    is_worse = after.acer.rate > before.acer.rate
    return "It makes more errors than before. To keep it anyway, give --allow-worse." * is_worse


def try_calibration(
    samples: PadSet,
    measured: Sequence[Evidence | None],
    available: Sequence[Signal],
    before: LivenessCalibration,
    bpcer: float | None = None,
    *,
    allows_worse: bool = False,
) -> LivenessTrial:
    captures = usable_captures(samples, measured)
    labels = samples.species[[bool(each) for each in measured]], captures.subjects
    networks = LivenessCalibration(
        threshold=0.5, weights={s: 1 for s in available if SIGNAL_ROLES[s]}
    )
    eer = PadTrials(fused_scores(captures.evidence.tolist(), networks), *labels).equal_error()
    if eer and eer.rate > 0.5:
        cause = "the bona fide look more like attacks than the attacks do. Are the labels swapped?"
        raise InputError(cause, samples.source)
    signals, scores = _choose_signals(captures, available)
    after = fitted(captures, signals)
    if bpcer:
        threshold = _threshold_at_bpcer(scores[~captures.is_attack], bpcer, samples.source)
        after = after.model_copy(update={"threshold": threshold})
    was = PadTrials(fused_scores(captures.evidence.tolist(), before), *labels).at(before.threshold)
    now = PadTrials(scores, *labels).at(after.threshold)
    return LivenessTrial(len(scores), was, now, after, _fault(was, now, signals, allows_worse))
