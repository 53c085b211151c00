"""Face matching error rates over labelled pairs of pictures."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from appliance.errors import InputError
from appliance.face.matching import embed, subject
from appliance.images.decode import decode
from appliance.images.file import ImageFile
from engines.frame import Floats
from engines.store import EngineStore
from export.evaluate.table import read_table

_LABELS = {
    **dict.fromkeys(["1", "1.0", "true", "yes", "y", "same"], True),
    **dict.fromkeys(["0", "0.0", "false", "no", "n", "different"], False),
}


@dataclass(frozen=True)
class Pair:
    a: Path
    b: Path
    same: bool


@dataclass(frozen=True)
class Rates:
    """A rate is None where the pairs have nothing to measure it on."""

    pairs: int
    accuracy: float
    best_threshold: float
    eer: float | None
    threshold: float
    fmr: float | None
    fnmr: float | None
    failures_to_acquire: int


def read_pairs(path: Path) -> list[Pair]:
    pairs = []
    for line, (*names, same) in read_table(path, ("path_a", "path_b", "same")):
        if same.lower() not in _LABELS:
            raise InputError(f"line {line}: `same` is {same!r}. Write 1 or 0.", path)
        a, b = (path.parent / name.replace("\\", "/") for name in names)
        for picture in (a, b):
            if not picture.is_file():
                raise InputError(f"line {line}: there is no file {picture}.", path)
        pairs.append(Pair(a, b, _LABELS[same.lower()]))
    if not pairs:
        raise InputError("no pairs under the header.", path)
    return pairs


def score_pairs(
    engines: EngineStore, pairs: Sequence[Pair], track: Callable[[list[Path]], Iterable[Path]]
) -> Floats:
    """Cosines, with NaN where a picture has no face. Each picture is embedded once."""
    vectors = {}
    for path in track(sorted({path for pair in pairs for path in (pair.a, pair.b)})):
        if face := subject(engines["face_detector"], decode(ImageFile.read(path))):
            vectors[path] = embed(engines["face_embedder"], [face])[0]
    return np.array(
        [
            vectors[p.a] @ vectors[p.b] if p.a in vectors and p.b in vectors else np.nan
            for p in pairs
        ]
    )


def error_rates(scores: Floats, same: Floats, threshold: float) -> Rates:
    """A pair with no score is a non-match at every threshold, as it is at a gate."""
    genuine, impostor = (np.sort(np.nan_to_num(scores[side], nan=-2)) for side in (same, ~same))
    cuts = np.append(np.unique(scores[np.isfinite(scores)]), [1.0 + 1e-6, threshold])
    rejected = np.searchsorted(genuine, cuts)
    accepted = len(impostor) - np.searchsorted(impostor, cuts)
    fnmr, fmr = rejected / max(len(genuine), 1), accepted / max(len(impostor), 1)
    best, equal = np.argmin(rejected + accepted), np.argmin(np.abs(fmr - fnmr))
    return Rates(
        pairs=len(scores),
        accuracy=float(1 - (rejected + accepted)[best] / len(scores)),
        best_threshold=float(cuts[best]),
        eer=float(fmr[equal] + fnmr[equal]) / 2 if len(genuine) and len(impostor) else None,
        threshold=threshold,
        fmr=float(fmr[-1]) if len(impostor) else None,
        fnmr=float(fnmr[-1]) if len(genuine) else None,
        failures_to_acquire=int(np.isnan(scores).sum()),
    )
