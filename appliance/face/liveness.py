"""Scores a presentation with the MiniFASNet pair, which see the face with its surroundings."""

import numpy as np

from appliance.document.portrait import is_on_a_document
from appliance.face.detection import Face
from appliance.face.presentation import Presentation
from engines import geometry
from engines.engine import Engine
from engines.frame import View
from engines.scores import softmax
from engines.store import EngineStore
from rules.facts import Gap, Liveness

ROLES = ("liveness_near", "liveness_wide")
_LIVE_CLASS = 1


def _surroundings(face: Face, network: Engine) -> View:
    """A square around the face, capped to the frame and shifted inside it rather than padded."""
    size = np.array(face.frame.size)
    side = min(face.size_px * network.calibration["context"], *size)
    square = np.clip(face.centre - side / 2, 0, size - side) + geometry.corners(side, side)
    region = geometry.upright(square, face.box[1] - face.box[0])
    return View(face.frame, geometry.letterbox(region, network.size))


def liveness_threshold(engines: EngineStore) -> float:
    return min(engines[role].calibration["threshold"] for role in ROLES)


def score_liveness(engines: EngineStore, presentation: Presentation | Gap) -> Liveness | Gap:
    networks = [engines[role] for role in ROLES]
    if isinstance(presentation, Gap):
        return presentation
    faces = presentation.best
    logits = [
        [outputs["classes"] for outputs in network.run([_surroundings(f, network) for f in faces])]
        for network in networks
    ]
    attack = 1 - softmax(np.array(logits))[..., _LIVE_CLASS].mean(axis=0)
    return Liveness(
        float(attack.mean()),
        liveness_threshold(engines),
        len(faces),
        is_on_a_document(engines, faces[0]),
    )
