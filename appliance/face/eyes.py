"""Whether a face's eyes are shut."""

from appliance.face.detection import Face
from engines import geometry
from engines.engine import Engine
from engines.frame import View

# From the network's input, a band over both eyes, to an aligned face.
TO_ALIGNED = geometry.translation(22, 35) @ geometry.scaling(68 / 64)


def are_shut(network: Engine, face: Face) -> bool:
    [outputs] = network.run([View(face.frame, face.alignment @ TO_ALIGNED)])
    return bool(outputs["shut"][0] > network.calibration["least_logit"])
