"""Eyes that are open, narrowed or shut, made by drawing a sitter's upper lids down."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from appliance.face.eyes import TO_ALIGNED
from engines import geometry
from engines.frame import Floats, Pixels, View
from export.synth.attacks import filmed, washed_out
from export.synth.sitters import FROM_ALIGNED, Sitter, jitter, relit, spectacles

INPUT_SIZE = (64, 32)
# The band of a sitter's picture that is worked on.
_BAND_ORIGIN, _BAND_SIZE = (124, 176), (200, 112)


def _iris(band: Pixels, eye: Floats) -> Floats:
    """The darkest spot near the detector's point."""
    left, top = (eye - (10, 7)).astype(int).clip(0)
    near = cv2.GaussianBlur(band[..., 0], (0, 0), 3)[top : top + 15, left : left + 21]
    return np.asarray(np.add(cv2.minMaxLoc(near)[2], (left, top)), float)


def lowered(band: Pixels, eyes: Floats, openness: float, rng: Generator) -> Pixels:
    """The skin above each eye is stretched, and the eye squeezed, towards the lower lid."""
    ys, xs = np.mgrid[: band.shape[0], : band.shape[1]].astype(np.float32)
    rows, lashes = ys.copy(), np.zeros_like(ys)
    sag, half_width = rng.uniform(1, 6), rng.uniform(17, 21)
    for x, y in eyes:
        arch = np.sqrt((1 - ((xs[0] - x) / half_width) ** 2).clip(0))
        for column in np.flatnonzero(arch):
            top, bottom = y - 8.5 * arch[column], y + 8 * arch[column]
            edge = y + sag * arch[column]
            lid, rim = edge + (top - edge) * openness, edge + (bottom - edge) * openness
            drawn = [0, y - 14, lid, rim + 0.01, y + 16, len(band)]
            taken = [0, y - 14, top, bottom, y + 16, len(band)]
            rows[:, column] = np.interp(ys[:, 0], drawn, taken)
            lashes[:, column] = np.exp(-(((ys[:, 0] - lid) / 1.6) ** 2)) * arch[column] ** 0.5
    closed = cv2.remap(band, xs, rows, cv2.INTER_LINEAR)
    lashes = cv2.blur(lashes, (3, int(rng.integers(1, 5)))) * rng.uniform(0.3, 0.85)
    return np.asarray(closed * (1 - lashes[..., None]), np.uint8)


def _shaded(rng: Generator, lit: Floats, eyes: Floats, deepest: float) -> Floats:
    """Light from above leaves the sockets dark, and the eyes with no glint and little white."""
    sockets: Floats = np.zeros(lit.shape[:2], np.float32)
    for eye in eyes:
        size = tuple(rng.uniform((40, 22), (70, 50)))
        cv2.ellipse(sockets, (tuple(eye + rng.normal(0, 2, 2)), size, 0), 1, -1)
    sockets = cv2.blur(sockets, (int(rng.integers(5, 25)),) * 2)[..., None]
    dulled = np.minimum(lit, cv2.blur(lit, (15, 15)) * np.float32(rng.uniform(0.9, 1.3)))
    return np.asarray((lit + (dulled - lit) * sockets) * (1 - sockets * rng.uniform(0, deepest)))


class Eyelids:
    """Open eyes are squeezed too, so that neither narrow eyes nor the drawing mean "shut".

    Only open ones are drawn too poorly to make out, so that doubt does not mean "shut" either.
    """

    def __init__(self, rng: Generator, sitters: Sequence[Sitter]) -> None:
        self._rng, self._sitters = rng, sitters

    def sample(self) -> tuple[Pixels, Floats]:
        rng, sitter = self._rng, self._sitters[int(self._rng.integers(len(self._sitters)))]
        to_sitter = geometry.translation(*_BAND_ORIGIN)
        band = View(sitter.frame, to_sitter).render(_BAND_SIZE)
        eyes = np.array([_iris(band, eye) for eye in sitter.eyes - _BAND_ORIGIN])
        openness = float(rng.choice([0, rng.uniform(0.38, 1), 1], p=(0.3, 0.55, 0.15)))
        is_poor = openness > 0 and rng.random() < 0.5
        lit = relit(rng, band if openness == 1 else lowered(band, eyes, openness, rng))
        if rng.random() < 0.6:
            lit = _shaded(rng, lit, eyes, 0.9 if is_poor else 0.4)
        if rng.random() < 0.3:
            spectacles(rng, lit, eyes)
        pose = (
            np.linalg.inv(to_sitter)
            @ FROM_ALIGNED
            @ jitter(rng, (56, 52), 2.2 if is_poor else 1.2)
            @ TO_ALIGNED
        )
        drawn = cv2.warpAffine(
            cv2.convertScaleAbs(lit),
            (pose @ geometry.scaling(0.5))[:2],
            (2 * INPUT_SIZE[0], 2 * INPUT_SIZE[1]),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        height = int(rng.integers(9, 30) if is_poor else rng.integers(24, 56))
        drawn = washed_out(rng, drawn) if rng.random() < 0.4 else drawn
        seen = cv2.resize(filmed(rng, drawn, (2 * height, height)), INPUT_SIZE)
        return seen.transpose(2, 0, 1), np.array([openness], np.float32)
