"""The MiniFASNet pair and the project's own network, which see a face with its surroundings."""

from collections.abc import Collection, Sequence

import numpy as np

from appliance.face.calibration import SIGNAL_ROLES, Signal
from appliance.face.detection import Face
from appliance.face.presentation import Scored
from engines import geometry
from engines.engine import Engine, Outputs
from engines.frame import View
from engines.scores import logit, softmax
from engines.store import EngineStore

_LIVE_CLASS = 1


def _surroundings(face: Face, network: Engine) -> View:
    """A square around the face, capped to the frame and shifted inside it rather than padded."""
    size = np.array(face.frame.size)
    side = min(face.size_px * network.calibration["context"], *size)
    square = np.clip(face.centre - side / 2, 0, size - side) + geometry.corners(side, side)
    region = geometry.upright(square, face.box[1] - face.box[0])
    return View(face.frame, geometry.letterbox(region, network.size))


def _outputs(network: Engine, faces: Sequence[Face], scored: Scored) -> list[Outputs]:
    role = network.model.role
    fresh = iter(network.run([_surroundings(f, network) for f in faces if (role, f) not in scored]))
    return [scored.get((role, face)) or next(fresh) for face in faces]


def score_ahead(
    engines: EngineStore, face: Face, signals: Collection[Signal], scored: Scored
) -> None:
    """So that the decision has only the last frame to wait for."""
    for role in (role for signal in signals for role in SIGNAL_ROLES[signal]):
        [scored[role, face]] = _outputs(engines[role], [face], scored)


def minifasnet(engines: EngineStore, faces: Sequence[Face], scored: Scored) -> float:
    both = (_outputs(engines[role], faces, scored) for role in SIGNAL_ROLES["minifasnet"])
    classes = np.array([[each["classes"] for each in outputs] for outputs in both])
    return logit(1 - float(softmax(classes)[..., _LIVE_CLASS].mean()))


def scene(engines: EngineStore, faces: Sequence[Face], scored: Scored) -> float:
    outputs = _outputs(engines["liveness_scene"], faces, scored)
    return float(np.mean([each["attack"] for each in outputs]))
