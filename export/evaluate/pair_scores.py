"""Embeds each picture once, and scores pairs of them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from appliance.face import matching
from appliance.face.calibration import FaceCalibration
from appliance.face.detection import subject
from appliance.images.decode import decode
from appliance.images.file import ImageFile
from engines.frame import Floats
from export.evaluate.cache import Cache
from export.evaluate.pair_sets import PairSet

# Under every cosine: a pair with no face is a non-match at any threshold, as it is at a gate.
NO_FACE = -2
_PAIRS_AT_ONCE = 4096


def as_rows(vectors: Sequence[Sequence[float] | None]) -> Floats:
    """A row of NaN for each that is missing."""
    width = max((len(vector) for vector in vectors if vector), default=1)
    return np.array([vector or [np.nan] * width for vector in vectors], np.float32)


def embed_pictures(cache: Cache, paths: Sequence[Path]) -> Floats:
    def measure(files: Sequence[Path]) -> list[float] | None:
        face = subject(cache.engines["face_detector"], decode(ImageFile.read(files[0])))
        return matching.embed_printed(cache.engines, [face])[0].tolist() if face else None

    return as_rows(cache.each("Embedding", matching.ROLES, [[path] for path in paths], measure))


def score_pairs(calibration: FaceCalibration | None, vectors: Floats, pairs: PairSet) -> Floats:
    scores = np.full(len(pairs.a), np.nan, np.float32)
    if np.isfinite(vectors).any():
        portraits, live = matching.adapted(calibration, vectors, vectors)
        for start in range(0, len(scores), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            scores[part] = np.vecdot(portraits[pairs.a[part]], live[pairs.b[part]])
    return np.nan_to_num(scores, copy=False, nan=NO_FACE)
