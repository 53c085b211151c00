"""The MiniFASNet pair and the project's own network, which see a face with its surroundings."""

from collections.abc import Sequence

import numpy as np

from appliance.face.calibration import SIGNAL_ROLES
from appliance.face.detection import Face
from engines import geometry
from engines.engine import Engine
from engines.frame import Floats, View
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


def _run(network: Engine, faces: Sequence[Face], output: str) -> Floats:
    return np.array(
        [each[output] for each in network.run([_surroundings(f, network) for f in faces])]
    )


def minifasnet(engines: EngineStore, faces: Sequence[Face]) -> float:
    classes = np.array(
        [_run(engines[role], faces, "classes") for role in SIGNAL_ROLES["minifasnet"]]
    )
    return logit(1 - float(softmax(classes)[..., _LIVE_CLASS].mean()))


def scene(engines: EngineStore, faces: Sequence[Face]) -> float:
    return float(_run(engines["liveness_scene"], faces, "attack").mean())
