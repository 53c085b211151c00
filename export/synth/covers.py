"""Glare, fingers, dirt and scratches on a line, and the characters that they leave in doubt."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from appliance.document.mrz.layouts import ALPHABET
from engines.frame import Floats
from export.synth.clutter import skin
from export.synth.lettering import CELL_HEIGHT, CELL_WIDTH, plain_glyphs
from export.synth.textures import colour

_MOST_INK_HIDDEN = 0.17
# Of what tells a character from any other, at least this share must be in sight.
_LEAST_DIFFERENCE_SEEN = 0.6
# The least and the greatest width and height.
_SIZES_PX = {
    "speck": ((5, 5), (24, 24)),
    "spot": ((10, 10), (44, 44)),
    "scratch": ((2, 25), (10, 200)),
    "blot": ((16, 25), (260, 160)),
}


@cache
def _differences() -> Floats:
    """(glyph, glyph, pixel): where one has ink and the other has none."""
    glyphs = plain_glyphs().reshape(len(ALPHABET), -1)
    return np.asarray(np.abs(glyphs[:, None] - glyphs))


def _telling_spot(rng: Generator, glyph: int) -> Floats:
    """A point of the cell that tells this glyph from one of its closest look-alikes."""
    differences = _differences()[glyph]
    rival = np.argsort(differences.sum(axis=1))[rng.choice([1, 1, 2, 3, 4])]
    solid = cv2.blur(differences[rival].reshape(CELL_HEIGHT, CELL_WIDTH), (7, 7)).ravel() ** 4
    y, x = divmod(rng.choice(len(solid), p=solid / solid.sum()), CELL_WIDTH)
    return np.array([x, y])


@dataclass(frozen=True)
class Cover:
    opacity: Floats  # over the sheet on which the line is set
    shade: Floats  # RGB; past 255 for glare that saturates the sensor

    def doubts(self, top: int, classes: Floats, paper: Floats, ink: Floats) -> Floats:
        """For each cell of the line at `top`, whether it could be another character."""
        cells = self.opacity[top : top + CELL_HEIGHT].reshape(CELL_HEIGHT, -1, CELL_WIDTH)
        opacity = cells.swapaxes(0, 1).reshape(len(classes), -1)
        shade, light, dark = (float(each.mean()) for each in (self.shade, paper, ink))
        on_paper, on_ink = (np.minimum(v + (shade - v) * opacity, 255) for v in (light, dark))
        hidden = ((0.42 - (on_paper - on_ink) / (light - dark)) / 0.24).clip(0, 1)
        shows_on_paper = np.abs(np.minimum(self.shade, 255) - paper).max() > 0.035 * light
        doubtful = np.zeros(len(classes), bool)
        for cell in np.flatnonzero(hidden.any(axis=1) & (classes < len(ALPHABET))):
            glyph, differences = (
                plain_glyphs()[classes[cell]].ravel(),
                _differences()[classes[cell]],
            )
            lost = glyph @ hidden[cell] / glyph.sum()
            masked = differences @ hidden[cell] / (differences.sum(axis=1) + 1)
            is_ambiguous = masked.max() > 1 - _LEAST_DIFFERENCE_SEEN
            doubtful[cell] = lost > _MOST_INK_HIDDEN or (
                is_ambiguous and (shows_on_paper or lost > 0.04)
            )
        return doubtful


def _shade(rng: Generator, kind: str, paper: Floats) -> Floats:
    if kind == "glare":
        whiteness = rng.choice([0, rng.random(), 1])
        shade = (paper + (paper.max() - paper) * whiteness) * rng.uniform(1.05, 1.9)
        return np.asarray(shade if rng.random() < 0.6 else np.full(3, rng.choice([255, 255, 330])))
    if kind == "skin":
        return np.asarray(np.array(skin(rng)) * min(paper.mean() / rng.uniform(150, 240), 1.1))
    if kind == "paper":
        return paper * rng.uniform(0.93, 1.07)
    shades = colour(rng, 0, 110, 10) if kind == "dirt" else colour(rng, 0, 255, 50)
    return np.asarray(np.array(shades) * paper.mean() / 230)


def cover(
    rng: Generator, shape: tuple[int, ...], top: int, classes: Floats, paper: Floats
) -> Cover:
    """Most are small and aimed at what tells E from F: those are the ones that mislead."""
    opacity: Floats = np.zeros(shape, np.float32)
    kind = str(
        rng.choice(["glare", "skin", "dirt", "thing", "paper"], p=[0.47, 0.17, 0.22, 0.08, 0.06])
    )
    form = str(rng.choice(["spot", "scratch", "blot"], p=[0.6, 0.2, 0.2]))
    middle = np.array([CELL_WIDTH, CELL_HEIGHT]) / 2
    for cell in rng.integers(3, len(classes) - 3, 1 if form == "blot" else rng.integers(1, 4)):
        spot = rng.normal(middle, (10, 28 if form == "blot" else 12))
        if form != "blot" and classes[cell] < len(ALPHABET) and rng.random() < 0.7:
            spot = _telling_spot(rng, classes[cell])
            spot = spot + (spot - middle) * rng.uniform(0, 0.9 if form == "spot" else 0.2)
        least, most = _SIZES_PX["speck" if (kind, form) == ("dirt", "spot") else form]
        centre = (cell * CELL_WIDTH + float(spot[0]), top + float(spot[1]))
        box = (centre, tuple(rng.uniform(least, most)), rng.normal(0, rng.choice([4, 50])))
        if rng.random() < 0.7:
            cv2.ellipse(opacity, box, 1, -1)
        else:
            cv2.fillConvexPoly(opacity, cv2.boxPoints(box).astype(np.int32), 1)
    softest = {"spot": 14, "scratch": 5, "blot": 40}[form] if kind == "glare" else 4
    softness = int(rng.integers(1, softest)) | 1
    for _ in range(2):
        opacity = cv2.blur(opacity, (softness, softness))
    shade = _shade(rng, kind, paper).astype(np.float32)
    return Cover((opacity * rng.uniform(0.85, 1.5)).clip(0, 1), shade)
