"""Measures the signals of a presentation."""

from collections.abc import Collection
from dataclasses import dataclass

from appliance.document.portrait import is_on_a_document
from appliance.face.calibration import Signal
from appliance.face.liveness import depth, motion, networks
from appliance.face.presentation import Presentation
from engines.frame import Floats
from engines.store import EngineStore
from rules.facts import Gap

# What `gather` needs besides its signals' networks, and the capture before it.
ROLES = ("face_detector", "eyes", "mrz_locator", "mrz_reader")


@dataclass(frozen=True)
class Evidence:
    """Nothing in it depends on a calibration."""

    frames: int
    logits: dict[str, float]  # of the signals that had something to say
    histogram: list[float] | None
    is_document: bool


def gather(
    engines: EngineStore,
    presentation: Presentation,
    signals: Collection[Signal],
    depth_mm: Floats | None = None,
) -> Evidence | Gap:
    faces, logits, histogram = presentation.best, {}, None
    if "minifasnet" in signals:
        logits["minifasnet"] = networks.minifasnet(engines, faces, presentation.scored)
    if "scene" in signals:
        logits["scene"] = networks.scene(engines, faces, presentation.scored)
    if "motion" in signals and (planarity := motion.planarity(faces)) is not None:
        logits["motion"] = planarity
    if "texture" in signals:
        # Imported here because scikit-image is slow to load, and the default has no use for it.
        from appliance.face.liveness import texture

        histogram = texture.histogram(faces).tolist()
    if depth_mm is not None:
        if (flatness := depth.flatness(depth_mm, faces)) is None:
            return Gap.NO_DEPTH
        logits["depth"] = flatness
    return Evidence(len(faces), logits, histogram, is_on_a_document(engines, faces[0]))
