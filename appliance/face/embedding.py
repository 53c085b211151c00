"""Faces as vectors. No embedding outlives its verification."""

from collections.abc import Mapping, Sequence

import numpy as np

from appliance.face.detection import ALIGNED_PX, Face
from engines import geometry
from engines.engine import Engine, Outputs
from engines.frame import Floats, View

_MIRROR = geometry.translation(ALIGNED_PX, 0) @ geometry.scaling(-1, 1)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def stacked(results: Sequence[Outputs]) -> Floats:
    return np.stack([next(iter(outputs.values())) for outputs in results])


def _view(network: Engine, face: Face, *, is_mirrored: bool = False) -> View:
    to_aligned = geometry.scaling(ALIGNED_PX / network.size[0])
    return View(face.frame, face.alignment @ (_MIRROR @ to_aligned if is_mirrored else to_aligned))


def as_it_is(embedder: Engine, face: Face) -> Floats:
    """The network's own output, for `embed` to be told of later."""
    return np.asarray(stacked(embedder.run([_view(embedder, face)]))[0])


def embed(
    embedder: Engine,
    faces: Sequence[Face],
    mirrored: Sequence[Face] | None = None,
    known: Mapping[Face, Floats] = {},
) -> Floats:
    """A vector for each face, the longer the clearer the face.

    Each is averaged with its mirror image's; or the first few are, with those of `mirrored`.
    """
    twins = [
        _view(embedder, f, is_mirrored=True) for f in (faces if mirrored is None else mirrored)
    ]
    new = [face for face in faces if face not in known]
    outputs = stacked(embedder.run([*(_view(embedder, face) for face in new), *twins]))
    found = {**known, **dict(zip(new, outputs, strict=False))}
    vectors = np.stack([found[face] for face in faces])
    vectors[: len(twins)] = (vectors[: len(twins)] + outputs[len(new) :]) / 2
    for direction in np.array(embedder.model.entry.common_directions, np.float32):
        vectors -= np.outer(vectors @ direction, direction)
    return vectors


def descreened(descreener: Engine, faces: Sequence[Face]) -> list[Face]:
    """Without halftone and guilloche. A face that does not look printed is left as it is."""
    results = descreener.run([_view(descreener, face) for face in faces])
    return [
        face.cut_out(outputs["face"].transpose(1, 2, 0).clip(0, 255).astype(np.uint8, order="C"))
        if outputs["printed"][0] > descreener.calibration["least_logit"]
        else face
        for face, outputs in zip(faces, results, strict=True)
    ]
