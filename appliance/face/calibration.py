"""The thresholds and fitted parts that are in force: the packs' own, or a site's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, model_validator

from appliance.face.versions import Calibration, History, Stored
from engines.frame import Floats
from engines.store import EngineStore

type Signal = Literal["minifasnet", "scene", "texture", "motion"]
# The networks behind each signal.
SIGNAL_ROLES: dict[Signal, tuple[str, ...]] = {
    "minifasnet": ("liveness_near", "liveness_wide"),
    "scene": ("liveness_scene",),
    "texture": (),
    "motion": (),
}
TEXTURE_BINS = 6 * 59


class Projection(Stored, frozen=True):
    """Takes away a domain's centre, and shortens the directions in which one person varies."""

    centre: list[float]
    directions: list[list[float]]
    shortening: list[float]

    @cached_property
    def _arrays(self) -> list[Floats]:
        return [np.array(v, np.float32) for v in (self.centre, self.directions, self.shortening)]

    def apply(self, vectors: Floats) -> Floats:
        centre, directions, shortening = self._arrays
        centred = vectors - centre
        return np.asarray(centred - (centred @ directions.T * shortening) @ directions)


class Adapter(Stored, frozen=True):
    portrait: Projection
    live: Projection


class FaceCalibration(Calibration, frozen=True):
    # Two pictures that are less alike are taken for two people.
    least_coherence: Annotated[float, Field(gt=0, lt=1)]
    adapter: Adapter | None = None

    @property
    def roles(self) -> tuple[str, ...]:
        return ("face_detector", "face_embedder")


class Linear(Stored, frozen=True):
    weights: Annotated[list[float], Field(min_length=TEXTURE_BINS, max_length=TEXTURE_BINS)]
    bias: float


class LivenessCalibration(Calibration, frozen=True):
    weights: Annotated[dict[Signal, NonNegativeFloat], Field(min_length=1)]
    bias: float = 0
    texture: Linear | None = None
    # Until a site has measured it, the scene network can speak against a face and hardly for it.
    trusts_scene: bool = True

    @model_validator(mode="after")
    def _has_its_parts(self) -> Self:
        if "texture" in self.weights and self.texture is None:
            raise ValueError("the texture signal has a weight and no classifier")
        return self

    @property
    def roles(self) -> tuple[str, ...]:
        return ("face_detector", *(role for each in self.weights for role in SIGNAL_ROLES[each]))


def _default_face(engines: EngineStore) -> FaceCalibration | None:
    """An imported pack has none."""
    model = engines.models.get("face_embedder")
    given = model.entry.calibration if model else {}
    if not {"threshold", "least_coherence"} <= given.keys():
        return None
    return FaceCalibration.model_construct(
        threshold=given["threshold"], least_coherence=given["least_coherence"]
    )


def _default_liveness(engines: EngineStore) -> LivenessCalibration:
    pair = [engines.models.get(role) for role in SIGNAL_ROLES["minifasnet"]]
    if not all(pair):
        return LivenessCalibration(threshold=0.5, weights={"scene": 1}, trusts_scene=False)
    return LivenessCalibration.model_construct(
        threshold=min(model.entry.calibration["threshold"] for model in pair if model),
        weights={"minifasnet": 1, "scene": 1},
        trusts_scene=False,
    )


def face_history(engines: EngineStore) -> History[FaceCalibration]:
    return History(engines, "face", FaceCalibration, _default_face(engines))


def liveness_history(engines: EngineStore) -> History[LivenessCalibration]:
    return History(engines, "liveness", LivenessCalibration, _default_liveness(engines))


@dataclass(frozen=True)
class Calibrations:
    """None where the installed models have no threshold, and so can admit nobody."""

    face: FaceCalibration | None
    liveness: LivenessCalibration | None
    versions: dict[str, int]  # 0 is the packs' own

    @classmethod
    def in_force(cls, engines: EngineStore) -> Self:
        face, face_version = face_history(engines).in_force()
        liveness, version = liveness_history(engines).in_force()
        return cls(face, liveness, {"face": face_version, "liveness": version})
