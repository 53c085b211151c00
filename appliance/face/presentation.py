"""Chooses the traveller, and the frames of them that are worth judging."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from appliance.face.detection import Face, detect_any_way_up
from appliance.face.quality import assess
from engines.frame import Frame
from engines.store import EngineStore
from rules.facts import Gap

BEST_FRAMES = 5
# A face this large beside the nearest one is at most twice as far from the camera.
_CAPTURE_ZONE = 0.5
_SURE_SCORE = 0.75


@dataclass(frozen=True, eq=False)
class Presentation:
    """The nearest face of each usable frame. Only the best, ranked, keep their whole frames."""

    best: list[Face]
    rest: list[Face]


def capture(engines: EngineStore, frames: Iterable[Frame]) -> Presentation | Gap:
    best: list[tuple[float, Face]] = []
    rest: list[Face] = []
    faults: Counter[Gap] = Counter()
    is_crowded = False
    for faces in detect_any_way_up(engines["face_detector"], frames):
        if not faces:
            continue
        nearest, *others = faces
        is_crowded |= any(
            other.size_px >= _CAPTURE_ZONE * nearest.size_px and other.score >= _SURE_SCORE
            for other in others
        )
        quality = assess(engines["eyes"], nearest)
        if quality.fault:
            faults[quality.fault] += 1
        else:
            best = sorted([*best, (quality.rank, nearest)], key=lambda entry: -entry[0])
            if len(best) > BEST_FRAMES:
                rest.append(best.pop()[1].cut_out())
    if is_crowded:
        return Gap.SEVERAL_FACES
    if not best:
        return faults.most_common(1)[0][0] if faults else Gap.NO_FACE
    return Presentation([face for _, face in best], rest)
