"""Runs a unit's liveness signals, and its matcher, over labelled presentations."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from appliance.face import matching
from appliance.face.calibration import SIGNAL_ROLES, FaceCalibration, LivenessCalibration, Signal
from appliance.face.embedding import embed
from appliance.face.liveness import evidence
from appliance.face.liveness.evidence import Evidence, gather
from appliance.face.liveness.fusion import fuse
from appliance.face.presentation import Presentation, capture
from appliance.images.footage import footage_from, pictures_among
from engines.frame import Floats
from export.evaluate.cache import Cache
from export.evaluate.pad_sets import PadSet
from export.evaluate.pair_scores import as_rows, embed_pictures


def _files(footage: Sequence[Path]) -> list[Path]:
    """An empty folder stands for itself, and is refused when it is read."""
    inside = (pictures_among(path.iterdir()) if path.is_dir() else [] for path in footage)
    return [file for path, files in zip(footage, inside, strict=True) for file in files or [path]]


def measure_signals(
    cache: Cache, samples: PadSet, signals: Collection[Signal], *, embeds: bool = False
) -> tuple[list[Evidence | None], Floats]:
    """None where the traveller would be asked to try again; and each best frame's vector."""
    engines = cache.engines

    def measure(files: Sequence[Path]) -> tuple[object, object]:
        found = capture(engines, footage_from(files).frames())
        if not isinstance(found, Presentation):
            return None, None
        seen = gather(engines, found, signals)
        assert isinstance(seen, Evidence)
        vector = embed(engines["face_embedder"], found.best[:1])[0].tolist() if embeds else None
        return asdict(seen), vector

    roles = [*evidence.ROLES, *(role for each in sorted(signals) for role in SIGNAL_ROLES[each])]
    roles += ["face_embedder"] * embeds
    inputs = [_files(each) for each in samples.footage]
    measured = cache.each(f"Scoring: {sorted(signals)}", roles, inputs, measure)
    return [seen and Evidence(**seen) for seen, _ in measured], as_rows([v for _, v in measured])


def fused_scores(measured: Sequence[Evidence | None], calibration: LivenessCalibration) -> Floats:
    return np.array([fuse(each, calibration).score if each else np.nan for each in measured])


def has_references(samples: PadSet) -> bool:
    return bool(samples.references) or "subject" in samples.labels


def _references(cache: Cache, samples: PadSet, vectors: Floats) -> Floats:
    """The named portraits; or else each subject's first bona fide presentation."""
    if samples.references:
        paths = list(dict.fromkeys(filter(None, samples.references)))
        known = dict(zip(paths, embed_pictures(cache, paths), strict=True))
        aimed = [known.get(path) if path else None for path in samples.references]
    else:
        usable = np.flatnonzero(~samples.is_attack & np.isfinite(vectors[:, 0]))
        subjects = samples.labels["subject"]
        enrolled = {subjects[at]: vectors[at] for at in reversed(usable)}
        aimed = [enrolled.get(subject) for subject in subjects]
    return as_rows([None if v is None or np.isnan(v[0]) else v.tolist() for v in aimed])


def matches(cache: Cache, samples: PadSet, vectors: Floats, calibration: FaceCalibration) -> Floats:
    """1 where a presentation matches its reference, 0 where not, and NaN where it has none."""
    references = _references(cache, samples, vectors)
    matched = np.zeros(len(vectors))
    if references.shape == vectors.shape and np.isfinite(vectors).any():
        scores = np.vecdot(*matching.adapted(calibration, references, vectors))
        matched[scores >= calibration.threshold] = 1
    return np.where(np.isnan(references[:, 0]), np.nan, matched)
