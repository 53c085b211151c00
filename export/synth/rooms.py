"""A person in a room, as a camera at a gate would see them."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from engines import geometry
from engines.frame import Floats, Pixels, View
from export.synth import clutter, photographs
from export.synth.sitters import FROM_ALIGNED, Sitter, jitter, relit, spectacles
from export.synth.surfaces import surface
from export.synth.textures import artwork, clouds, colour, wash

_POOL, _POOLED_PX = 150, 256
# In an aligned face: its centre, and the side of a square as large as the detector's box.
_FACE_CENTRE, _FACE_PX = (56, 60), 100
_TORSO = np.array([[20, 128], [92, 128], [150, 152], [180, 185], [205, 600], [-93, 600]])
_TORSO = np.vstack([_TORSO, [[-68, 185], [-38, 152]]])


class Rooms:
    """Keeps a pool of backgrounds, which it renews as it goes."""

    def __init__(self, rng: Generator, sitters: Sequence[Sitter]) -> None:
        self.rng, self._sitters = rng, sitters
        self._pool: list[Pixels] = []

    def _stuff(self) -> Pixels:
        rng, side, kind = self.rng, _POOLED_PX, self.rng.random()
        if kind < 0.3:
            return wash(rng, side, side, colour(rng, 20, 240, rng.uniform(3, 30)), 9)
        if kind < 0.55:
            picture = photographs.detail(rng, side, side)[..., rng.permutation(3)]
            return np.asarray(picture * rng.uniform(0.5, 1, 3), np.uint8)
        if kind < 0.75:
            return artwork(rng, side, side)
        return cv2.resize(surface(rng), (side, side), interpolation=cv2.INTER_AREA)

    def stuff(self, side: int) -> Pixels:
        if len(self._pool) < _POOL or self.rng.random() < 0.02:
            self._pool = [*self._pool[1 - _POOL :], self._stuff()]
        x, y = self.rng.integers(_POOLED_PX - side + 1, size=2)
        return self._pool[self.rng.integers(len(self._pool))][y : y + side, x : x + side].copy()

    def room(self, side: int) -> Pixels:
        """Doors, shelves, windows and pictures: straight edges that are behind a person."""
        rng, canvas = self.rng, self.stuff(side)
        lean = rng.normal(0, rng.choice([2, 15]))
        for _ in range(rng.integers(6)):
            size = side * np.exp(rng.uniform(-3, 0.5, 2))
            box = (tuple(rng.uniform(0, side, 2)), tuple(size), lean + rng.normal(0, 3))
            quad = cv2.boxPoints(box).astype(np.int32)
            mask = cv2.fillConvexPoly(np.zeros((side, side), np.uint8), quad, 1)
            cv2.copyTo(self.stuff(side), mask, canvas)
            if rng.random() < 0.4:
                shade = colour(rng, 0, 230, 10)
                cv2.polylines(canvas, [quad], True, shade, int(rng.integers(1, 6)), cv2.LINE_AA)
        if rng.random() < 0.15:
            canvas = cv2.convertScaleAbs(canvas, alpha=rng.uniform(1, 2.2))
        return cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.3, 1.5))

    def _dress(self, canvas: Pixels, to_canvas: Floats) -> None:
        rng, side = self.rng, len(canvas)
        outline = (_TORSO - (56, 128)) * rng.uniform(0.8, 1.2, 2) + (56, 128)
        outline = geometry.apply(to_canvas, outline + rng.normal(0, 6, outline.shape))
        cover = cv2.fillPoly(np.zeros((side, side), np.float32), [outline.astype(np.int32)], 1)
        cover = ((cv2.blur(cover, (9, 9)) - 0.5) * 6 + 0.5).clip(0, 1)
        plain = clutter.skin(rng) if rng.random() < 0.1 else colour(rng, 5, 220, rng.uniform(3, 50))
        cloth = self.stuff(side) if rng.random() < 0.3 else wash(rng, side, side, plain, 4)
        folds = 1 + clouds(rng, side, side, *rng.integers(4, 25, 2)) * rng.uniform(0.02, 0.12)
        cloth = cv2.multiply(cloth, cv2.merge([folds] * 3), dtype=cv2.CV_8U)
        canvas[:] = cv2.blendLinear(cloth, canvas, cover, 1 - cover)

    def with_person(self, side: int, centre: Floats, face_px: float) -> Pixels:
        rng, sitter = self.rng, self._sitters[int(self.rng.integers(len(self._sitters)))]
        to_canvas = (
            geometry.translation(*centre)
            @ geometry.rotation(rng.normal(0, 0.1))
            @ geometry.scaling(face_px / _FACE_PX)
            @ geometry.translation(*np.negative(_FACE_CENTRE))
        )
        to_sitter = FROM_ALIGNED @ jitter(rng, _FACE_CENTRE, 1.5) @ np.linalg.inv(to_canvas)
        head = View(sitter.frame, to_sitter).render((side, side), border="edge")
        cover = View(sitter.matte, to_sitter).render((side, side)).astype(np.float32) / 255
        if rng.random() < 0.12:
            backdrop = np.asarray(head * rng.uniform(0.6, 1.15, 3)).clip(0, 255).astype(np.uint8)
            canvas = cv2.blur(backdrop, (5, 5))
        else:
            canvas = self.room(side)
        self._dress(canvas, to_canvas)
        if rng.random() < 0.15:
            hood = (tuple(centre - (0, 0.1 * face_px)), tuple(rng.uniform(1.2, 2, 2) * face_px), 0)
            cv2.ellipse(canvas, hood, colour(rng, 0, 150, 30), -1, cv2.LINE_AA)
            oval = (tuple(centre), (0.85 * face_px, rng.uniform(1, 1.3) * face_px), 0)
            cover *= cv2.ellipse(np.zeros_like(cover), oval, 1, -1)
        lit = relit(rng, head)
        if rng.random() < 0.3:
            spectacles(rng, lit, geometry.apply(np.linalg.inv(to_sitter), sitter.eyes))
        canvas = cv2.blendLinear(cv2.convertScaleAbs(lit), canvas, cover, 1 - cover)
        if rng.random() < 0.12:
            reach = face_px * rng.uniform(1.2, 2.5)
            clutter.hand(rng, canvas, centre + geometry.corners(reach, reach) - reach / 2)
        return canvas
