"""Compares a document's portrait with the traveller."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from appliance.face.calibration import FaceCalibration
from appliance.face.detection import Face, second_look
from appliance.face.embedding import descreened, embed, unit
from appliance.face.presentation import Presentation
from engines import geometry
from engines.frame import Floats
from engines.store import EngineStore
from rules.facts import Match, Measure

ROLES = ("face_detector", "face_embedder", "descreener")
# More would cost an inference each, and pooling five frames has already done their work.
_MIRRORED_FRAMES = 1


def embed_printed(
    engines: EngineStore, faces: Sequence[Face], glanced: Sequence[Face] = ()
) -> Floats:
    """For faces that are seen once, and may be printed. Those `glanced` at follow, with less care.

    The mirror image is aligned by a second look, and is not descreened: that loses a little of the
    face with the print.
    """
    detector, descreener = engines["face_detector"], engines["descreener"]
    clean, twins = descreened(descreener, [*faces, *glanced]), []
    for at, face in enumerate(faces):
        again = second_look(detector, clean[at]) or clean[at]
        if clean[at] is not face:
            # Guilloche pulls the points astray, so the face is cut out afresh.
            points = (face.points + geometry.apply(face.alignment, again.points)) / 2
            again = replace(face, points=points)
            [clean[at]] = descreened(descreener, [again])
        twins.append(again)
    return embed(engines["face_embedder"], clean, twins)


def similarities(calibration: FaceCalibration | None, portraits: Floats, live: Floats) -> Floats:
    """The cosine of every portrait with every live face."""
    portraits, live = adapted(calibration, portraits, live)
    return np.asarray(portraits @ live.T)


def adapted(
    calibration: FaceCalibration | None, portraits: Floats, live: Floats
) -> tuple[Floats, Floats]:
    """Unit vectors, each through its domain's projection if the site has fitted one."""
    portraits, live = unit(portraits), unit(live)
    if calibration is None or calibration.adapter is None:
        return portraits, live
    adapter = calibration.adapter
    return unit(adapter.portrait.apply(portraits)), unit(adapter.live.apply(live))


def embed_presentation(engines: EngineStore, live: Presentation) -> Floats:
    faces, mirrored = [*live.best, *live.rest], live.best[:_MIRRORED_FRAMES]
    return embed(engines["face_embedder"], faces, mirrored, live.embedded)


def pooled(calibration: FaceCalibration | None, portrait: Floats, frames: Floats) -> float:
    """A mean of the frames' scores, so the threshold for one pair holds for any number."""
    clarity = np.square(frames).sum(axis=1)
    return float(similarities(calibration, portrait, frames) @ clarity / clarity.sum())


def match(
    engines: EngineStore, calibration: FaceCalibration | None, portrait: Floats, live: Presentation
) -> Match:
    seen, judged = embed_presentation(engines, live), len(live.best)
    score, likeness = pooled(calibration, portrait, seen[:judged]), unit(seen) @ unit(seen[0])
    if calibration is None:
        return Match(score, None)
    # Every judged frame must show the best frame's person. A few of the poorer ones may be unclear.
    coherence = float(min(likeness[:judged].min(), np.sort(likeness)[len(seen) // 5]))
    return Match(score, calibration.threshold, Measure(coherence, calibration.least_coherence))
