"""Chooses the traveller, and the frames of them that are worth judging."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from appliance.face.detection import Face, detect_any_way_up
from appliance.face.quality import assess
from engines.engine import Outputs
from engines.frame import Floats, Frame
from engines.store import EngineStore
from rules.facts import Gap

BEST_FRAMES = 5
# A face this large beside the nearest one is at most twice as far from the camera.
_CAPTURE_ZONE = 0.5
_SURE_SCORE = 0.75

type Scored = dict[tuple[str, Face], Outputs]  # by a liveness network's role


@dataclass(frozen=True, eq=False)
class Presentation:
    """The nearest face of each usable frame. Only the best, ranked, keep their whole frames."""

    best: list[Face]
    rest: list[Face]
    # What a session has worked out as the frames came.
    embedded: Mapping[Face, Floats] = field(default_factory=dict)
    scored: Scored = field(default_factory=dict)


class Capture:
    """Takes the faces of one frame after another."""

    def __init__(self, engines: EngineStore) -> None:
        self._engines = engines
        self._best: list[tuple[float, Face]] = []
        self._rest: list[Face] = []
        self._faults: Counter[Gap] = Counter()
        self._is_crowded = False

    def add(self, faces: Sequence[Face]) -> Gap | None:
        """What is wrong with this frame, if anything."""
        if not faces:
            return Gap.NO_FACE
        nearest, *others = faces
        self._is_crowded |= any(
            other.size_px >= _CAPTURE_ZONE * nearest.size_px and other.score >= _SURE_SCORE
            for other in others
        )
        if self._is_crowded:
            return Gap.SEVERAL_FACES
        quality = assess(self._engines["eyes"], nearest)
        if quality.fault:
            self._faults[quality.fault] += 1
        else:
            self._best = sorted([*self._best, (quality.rank, nearest)], key=lambda each: -each[0])
            if len(self._best) > BEST_FRAMES:
                self._rest.append(self._best.pop()[1].cut_out())
        return quality.fault

    def presentation(self) -> Presentation | Gap:
        if self._is_crowded:
            return Gap.SEVERAL_FACES
        if not self._best:
            return self._faults.most_common(1)[0][0] if self._faults else Gap.NO_FACE
        return Presentation([face for _, face in self._best], self._rest)


def capture(engines: EngineStore, frames: Iterable[Frame]) -> Presentation | Gap:
    taken = Capture(engines)
    for faces in detect_any_way_up(engines["face_detector"], frames):
        taken.add(faces)
    return taken.presentation()
