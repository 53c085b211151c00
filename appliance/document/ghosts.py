"""Holds a document's other faces against its portrait."""

from dataclasses import dataclass

from appliance.document.portrait import CLEAR_FACE, Portrait
from appliance.face.calibration import FaceCalibration
from appliance.face.detection import second_look
from appliance.face.embedding import unit
from appliance.face.matching import embed_printed
from appliance.face.quality import grey_patch, sharpness_of
from engines.frame import Floats
from engines.store import EngineStore
from rules.facts import Gap, Measure

# A ghost has lost much of its photograph, so less is asked of it than of a second frame.
_GHOSTS_SHARE = 2 / 3
_LEAST_SHARPNESS = 0.5


@dataclass(frozen=True, eq=False)
class PrintedFaces:
    vector: Floats  # the portrait's
    has_rival: bool  # a second portrait, of another person
    ghost: Measure | Gap  # the likeness of the ghost that is least like the portrait


def examine_portrait(
    engines: EngineStore, calibration: FaceCalibration | None, portrait: Portrait
) -> PrintedFaces:
    """A ghost that is unlike the portrait counts against it only if it is clear."""
    # On a whole page, a ghost is too small for its points to be placed well.
    closer = {each: second_look(engines["face_detector"], each) for each in portrait.ghosts}
    others = list(dict.fromkeys([*portrait.rivals, *filter(closer.get, closer)]))
    vectors = embed_printed(engines, [portrait.face], [closer.get(f) or f for f in others])
    if calibration is None:
        return PrintedFaces(vectors[0], False, Gap.NOT_CALIBRATED)
    likeness = dict(zip(others, (unit(vectors[1:]) @ unit(vectors[0])).tolist(), strict=True))
    has_rival = not all(likeness[face] >= calibration.least_coherence for face in portrait.rivals)
    least = _GHOSTS_SHARE * calibration.least_coherence
    telling = [
        likeness[ghost]
        for ghost, seen in closer.items()
        if seen
        and (
            likeness[ghost] >= least
            or (seen.score > CLEAR_FACE and sharpness_of(grey_patch(seen)) >= _LEAST_SHARPNESS)
        )
    ]
    if not telling:
        return PrintedFaces(vectors[0], has_rival, Gap.GHOST_TOO_FAINT if closer else Gap.NO_GHOST)
    return PrintedFaces(vectors[0], has_rival, Measure(min(telling), least))
