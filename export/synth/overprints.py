"""Aligned faces under halftone and security printing, each with the clean face behind it."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from appliance.face.detection import ALIGNED_PX
from engines import geometry
from engines.frame import Floats, Pixels, View
from export.synth import camera, photographs
from export.synth.attacks import filmed
from export.synth.lettering import phrase_ink
from export.synth.prints import halftone
from export.synth.sitters import FROM_ALIGNED, Sitter, jitter, relit, spectacles
from export.synth.textures import clouds, colour, guilloche, ornament

_DRAWN_PX, _SHEET_PX, _POOL = 168, 400, 100
_SIZE = (ALIGNED_PX, ALIGNED_PX)


def _sheet(rng: Generator) -> Pixels:
    """The ink of guilloche, parallel waves, a repeated motif or lettering."""
    kind = rng.random()
    if kind < 0.55:
        return guilloche(rng, _SHEET_PX, _SHEET_PX)
    if kind < 0.88:
        ys, xs = np.indices((_SHEET_PX, _SHEET_PX), np.float32)
        bend = np.sin(xs / rng.uniform(3, 40) + ys * rng.uniform(0, 0.03)) * rng.uniform(0, 14)
        waves = np.sin((ys + bend) * (2 * np.pi / rng.uniform(4, 22)))
        waves = np.maximum(waves, waves.T) if rng.random() < 0.3 else waves
        floor = rng.uniform(-0.8, 0.8)
        return np.asarray(((waves - floor) / (1 - floor)).clip(0) * 255, np.uint8)
    if kind < 0.93:
        return ornament(rng, _SHEET_PX, _SHEET_PX)
    line = phrase_ink(rng, _SHEET_PX, int(rng.integers(7, 24)))
    line = np.pad(line, ((0, int(rng.integers(1, 40))), (0, 0)))
    return cv2.resize(np.tile(line, (_SHEET_PX // len(line) + 1, 1)), (_SHEET_PX, _SHEET_PX))


class Overprints:
    def __init__(self, rng: Generator, sitters: Sequence[Sitter]) -> None:
        self._rng, self._sitters = rng, sitters
        self._sheets: list[Pixels] = []

    def _lines(self) -> Floats:
        rng = self._rng
        if len(self._sheets) < _POOL or rng.random() < 0.05:
            self._sheets = [*self._sheets[1 - _POOL :], _sheet(rng)]
        centre = rng.uniform(0.3, 0.7, 2) * _SHEET_PX
        pose: Floats = cv2.getRotationMatrix2D(
            tuple(centre), rng.uniform(0, 360), rng.uniform(0.7, 1.9)
        )
        pose[:, 2] += _DRAWN_PX / 2 - centre
        sheet = self._sheets[rng.integers(len(self._sheets))]
        ink = cv2.warpAffine(sheet, pose, (_DRAWN_PX,) * 2, borderMode=cv2.BORDER_REFLECT)
        return ink.astype(np.float32) * np.float32(rng.uniform(0.05, 0.8) / 255)

    def _clean(self) -> Floats:
        rng = self._rng
        if rng.random() < 0.08:
            return photographs.detail(rng, _DRAWN_PX, _DRAWN_PX).astype(np.float32)
        sitter = self._sitters[int(rng.integers(len(self._sitters)))]
        pose = FROM_ALIGNED @ jitter(rng, (56, 66), 1.5) @ geometry.scaling(ALIGNED_PX / _DRAWN_PX)
        pixels = View(sitter.frame, pose).render((_DRAWN_PX, _DRAWN_PX), border="edge")
        face = relit(rng, pixels) if rng.random() < 0.6 else pixels.astype(np.float32)
        if rng.random() < 0.2:
            spectacles(rng, face, geometry.apply(np.linalg.inv(pose), sitter.eyes))
        return face.clip(0, 255)

    def _printed(self, tones: Floats) -> Pixels:
        rng = self._rng
        if rng.random() < 0.45:
            dots = halftone(rng, tones, rng.uniform(2.2, 6))
            tones = tones + (dots - tones) * np.float32(rng.uniform(0.2, 1))
        ink, paper = np.array([colour(rng, 0, 80, 6), colour(rng, 180, 255, 8)], np.float32)
        page = ink + (paper - ink) * tones
        for _ in range(rng.choice(3, p=(0.08, 0.8, 0.12))):
            shade = colour(rng, 0, 120, 20) if rng.random() < 0.6 else colour(rng, 190, 255, 20)
            page += (np.array(shade, np.float32) - page) * self._lines()[..., None]
        sheen = clouds(rng, _DRAWN_PX, _DRAWN_PX, 3, 3).clip(0)[..., None]
        page = cv2.GaussianBlur(page + sheen * np.float32(rng.uniform(0, 14, 3)), (0, 0), 0.6)
        side = int(rng.integers(55, _DRAWN_PX))
        page = camera.blur(rng, page, rng.uniform(0, 1.5))
        scan = camera.record(rng, cv2.resize(page, (side, side), interpolation=cv2.INTER_AREA))
        return cv2.resize(scan, _SIZE)

    def sample(self) -> tuple[Pixels, Floats]:
        """The target is the clean face, or all -1 for a face that was filmed and not printed."""
        rng, face = self._rng, self._clean()
        grey = cv2.merge([cv2.cvtColor(face, cv2.COLOR_RGB2GRAY)] * 3)
        if rng.random() < 0.15:
            side = int(rng.integers(50, _DRAWN_PX))
            seen = filmed(
                rng, (grey if rng.random() < 0.1 else face).astype(np.uint8), (side, side)
            )
            return cv2.resize(seen, _SIZE).transpose(2, 0, 1), np.full((3, *_SIZE), -1, np.float16)
        face = (
            grey if rng.random() < 0.6 else grey + (face - grey) * np.float32(rng.uniform(0.4, 1))
        )
        target = cv2.resize(face, _SIZE, interpolation=cv2.INTER_AREA).astype(np.float16)
        return self._printed(face / 255).transpose(2, 0, 1), target.transpose(2, 0, 1)
