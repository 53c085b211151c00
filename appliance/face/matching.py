"""Compares faces by the cosine of their embeddings. No embedding outlives its verification."""

from collections.abc import Sequence

import numpy as np

from appliance.face.detection import ALIGNED_PX, Face, detect_any_way_up
from appliance.face.presentation import Presentation
from engines import geometry
from engines.engine import Engine, Outputs
from engines.frame import Floats, Frame, View
from rules.facts import Match

ROLES = ("face_detector", "face_embedder")


def unit_vectors(results: Sequence[Outputs]) -> Floats:
    vectors = np.stack([next(iter(outputs.values())) for outputs in results])
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def embed(embedder: Engine, faces: Sequence[Face]) -> Floats:
    """One unit vector for each face."""
    to_aligned = geometry.scaling(ALIGNED_PX / embedder.size[0])
    return unit_vectors(embedder.run([View(f.frame, f.alignment @ to_aligned) for f in faces]))


def match(embedder: Engine, portrait: Face, live: Presentation) -> Match:
    """The mean of the best frames' scores, so the threshold for one pair holds for any number."""
    vectors = embed(embedder, [portrait, *live.best, *live.rest])
    printed, seen, judged = vectors[0], vectors[1:], len(live.best)
    likeness = seen @ seen[0]
    # Every judged frame must show the best frame's person. A few of the poorer ones may be unclear.
    coherence = min(likeness[:judged].min(), np.sort(likeness)[len(seen) // 5])
    return Match(
        score=float((seen[:judged] @ printed).mean()),
        threshold=embedder.calibration["threshold"],
        coherence=float(coherence),
        least_coherence=embedder.calibration["least_coherence"],
    )


def are_one_person(embedder: Engine, first: Face, others: Sequence[Face]) -> bool:
    if not others:
        return True
    vectors = embed(embedder, [first, *others])
    return bool((vectors @ vectors[0]).min() >= embedder.calibration["least_coherence"])


def subject(detector: Engine, frame: Frame) -> Face | None:
    """Whom a photograph is of: large and central, and chosen without any other picture."""
    centre, reach_px = np.array(frame.size) / 2, max(frame.size) / 4

    def prominence(face: Face) -> float:
        return float(face.size_px / (1 + np.sum((face.centre - centre) ** 2) / reach_px**2))

    [faces] = detect_any_way_up(detector, [frame])
    return max(faces, key=prominence, default=None)
