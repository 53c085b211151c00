"""Signals to one graded score."""

from collections.abc import Mapping

import numpy as np

from appliance.face.calibration import Linear, LivenessCalibration, Signal
from appliance.face.liveness.evidence import Evidence, gather
from appliance.face.presentation import Presentation
from appliance.images.decode import decode_depth
from appliance.images.file import ImageFile
from engines.scores import sigmoid
from engines.store import EngineStore
from rules.facts import Gap, Liveness

# No signal is believed beyond odds of about 400 to 1.
_SUREST = 6
# How far a signal can speak for a face: the scene network, where no site has measured it; texture,
# which knows only the attacks that it was shown; and motion, since a video moves as a face does.
_FOR_A_FACE = {"scene": -1, "texture": -2, "motion": 0}


def logits_of(evidence: Evidence, texture: Linear | None) -> dict[str, float]:
    if texture is None or evidence.histogram is None:
        return evidence.logits
    return evidence.logits | {
        "texture": float(np.dot(texture.weights, evidence.histogram) + texture.bias)
    }


def term(logits: Mapping[str, float], signal: Signal, *, trusts_scene: bool = True) -> float:
    """What a signal adds, unweighted."""
    least = -_SUREST if signal == "scene" and trusts_scene else _FOR_A_FACE.get(signal, -_SUREST)
    value = logits.get(signal, 0) if signal == "motion" else logits[signal]
    return float(np.clip(value, least, _SUREST))


def fuse(evidence: Evidence, calibration: LivenessCalibration) -> Liveness:
    logits, trusts_scene = logits_of(evidence, calibration.texture), calibration.trusts_scene
    is_alone = not trusts_scene and calibration.weights.keys() == {"scene"}
    terms = (
        weight * term(logits, signal, trusts_scene=trusts_scene or is_alone)
        for signal, weight in calibration.weights.items()
    )
    score, threshold = sigmoid(calibration.bias + sum(terms)), calibration.threshold
    # A flat face is refused whatever else is seen, but relief proves nothing: a mask has it.
    if (flatness := logits.get("depth", -1)) >= 0:
        score = max(score, threshold + (1 - threshold) * (2 * sigmoid(flatness) - 1))
    signals = {name: sigmoid(value) for name, value in logits.items()}
    score = 1.0 if evidence.is_document else score
    return Liveness(score, threshold, evidence.frames, evidence.is_document, signals, is_alone)


def score_liveness(
    engines: EngineStore,
    calibration: LivenessCalibration | None,
    presentation: Presentation | Gap,
    depth: ImageFile | None = None,
) -> Liveness | Gap:
    depth_mm = decode_depth(depth) if depth else None
    if calibration is None:
        return Gap.NOT_CALIBRATED
    if isinstance(presentation, Gap):
        return presentation
    evidence = gather(engines, presentation, calibration.weights, depth_mm)
    return evidence if isinstance(evidence, Gap) else fuse(evidence, calibration)
