"""Training samples for the MRZ reader: a stretch of one roughly rectified line."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from appliance.document.mrz.layouts import ALPHABET
from appliance.document.mrz.strip import BLANK, COLUMN_PX, HEIGHT_PX, PITCH_PX, UNREADABLE
from engines.frame import Floats, Pixels
from export.synth import camera
from export.synth.covers import cover
from export.synth.lettering import CELL_HEIGHT, CELL_WIDTH, mrz_ink, mrz_like_text, phrase_ink
from export.synth.textures import clouds, colour, guilloche

WIDTH_PX = 192
_CELLS = 20
_FINE = CELL_WIDTH // PITCH_PX
_WIDTH, _HEIGHT = WIDTH_PX * _FINE, HEIGHT_PX * _FINE
_MIDDLE = 110
# The spread of a blur, in characters, up to which they count as legible.
_SOFTEST = 0.165
# Calling these unreadable when upside down would teach the network to doubt them when upright.
_UPSIDE_DOWN = {a: ALPHABET.index(b) for a, b in zip("0OIHNSXZ869", "0OIHNSXZ896", strict=True)}


@cache
def _security_print(number: int) -> Floats:
    rng = np.random.default_rng(number)
    ink = guilloche(rng, _WIDTH * 2, _HEIGHT * 3)
    if number % 4 == 0:
        size = int(rng.integers(5, 14)) if number % 8 else int(rng.integers(60, 150))
        rows = [phrase_ink(rng, _WIDTH * 2, size) for _ in range(_HEIGHT * 3 // size + 1)]
        ink = np.vstack(rows)[: _HEIGHT * 3]
    elif number % 10 == 1:
        # Emblems and bands: they change the paper's shade, and hide nothing.
        ink = (clouds(rng, _WIDTH * 2, _HEIGHT * 3, *rng.integers(3, 30, 2)) > 0.4) * np.uint8(160)
    return cv2.GaussianBlur(ink.astype(np.float32) / 255, (0, 0), rng.uniform(0.4, 1.2))


def _typeset(rng: Generator) -> tuple[Pixels, Floats]:
    """A line between its neighbours, and the class of each of its cells."""
    lines = [mrz_like_text(rng, _CELLS, 9) for _ in range(3)]
    classes = np.array([ALPHABET.index(character) for character in lines[1]])
    sheet = np.zeros((2 * _MIDDLE, _CELLS * CELL_WIDTH), np.uint8)
    spacing = int(CELL_WIDTH * rng.uniform(1.35, 2.7))
    for row, ink in zip((-1, 0, 1), mrz_ink(rng, lines), strict=True):
        if row == 0 or rng.random() < 0.6:
            top = _MIDDLE + row * spacing - CELL_HEIGHT // 2
            sheet[top : top + CELL_HEIGHT] |= ink
        elif rng.random() < 0.4:
            edge = _MIDDLE + row * int(rng.integers(20, 40))
            sheet[edge : edge + row * int(rng.integers(1, 40)) : row] = rng.integers(60, 256)
    kind = rng.random()
    if kind < 0.04:
        sheet = sheet[::-1, ::-1].copy()
        classes[:] = [_UPSIDE_DOWN.get(character, UNREADABLE) for character in lines[1][::-1]]
    elif kind < 0.07:
        sheet[:], classes[:] = 0, BLANK
        size = int(rng.integers(16, 44))
        ink = phrase_ink(rng, sheet.shape[1], size)
        sheet[_MIDDLE - size // 2 :][:size] = ink[:, :: rng.choice([1, -1])]
    if rng.random() < 0.45:
        side, cells = rng.choice([1, -1]), int(rng.integers(4, 10))
        classes[::side][:cells] = BLANK
        margin = sheet[:, ::side][:, : cells * CELL_WIDTH]
        margin[:] = 0
        if rng.random() < 0.7:
            edge = margin.shape[1] - int(rng.integers(4, 70))
            thickness = rng.choice([2, 4, 8, 300])
            margin[:, max(edge - thickness, 0) : edge] = rng.integers(40, 256)
    return sheet, classes


def _overprint(rng: Generator) -> Floats:
    """Scratches, or the strokes and lettering of a stamp."""
    ink, thickness = np.zeros((_HEIGHT, _WIDTH), np.float32), int(rng.integers(1, 4))
    for start in rng.uniform(0, (_WIDTH, _HEIGHT), (rng.integers(1, 6), 2)):
        stroke = start + np.cumsum(rng.normal(0, rng.uniform(8, 60), (rng.integers(2, 7), 2)), 0)
        cv2.polylines(ink, [stroke.astype(np.int32)], False, 1, thickness)
    if rng.random() < 0.25:
        size = int(rng.integers(16, 50))
        left = rng.integers(_WIDTH - size)
        ink[:, left : left + size] = np.rot90(phrase_ink(rng, _HEIGHT, size)) / 255
    return ink


def _tint(rng: Generator, picture: Floats, ink: Floats, strength: float) -> Floats:
    """Print in a coloured ink that is at most this dark."""
    absorbed = strength * rng.uniform(1, rng.choice([1, 1.7]), 3).clip(0, 1 / max(strength, 0.01))
    absorbed -= (absorbed.mean() - strength).clip(0)
    return np.asarray(picture * cv2.merge([1 - ink * float(part) for part in absorbed]))


def _printed(rng: Generator, ink: Floats, paper: Floats, density: float) -> Floats:
    wear = 1 - np.abs(clouds(rng, _WIDTH, _HEIGHT, 90, 16)) * min(rng.exponential(0.08), 0.35)
    knots = paper * np.exp(rng.normal(0, rng.choice([0.01, 0.06]), (2, rng.integers(2, 6), 3)))
    picture: Floats = cv2.resize(knots.astype(np.float32), (_WIDTH, _HEIGHT))
    picture *= cv2.merge([1 - ink * wear * density] * 3)
    for _ in range(rng.integers(3)):
        top, left = rng.integers(2 * _HEIGHT), rng.integers(_WIDTH)
        pattern = _security_print(int(rng.integers(300)))[top:, left:][:_HEIGHT, :_WIDTH]
        picture = _tint(rng, picture, pattern, density * rng.uniform(0, 0.42))
    if rng.random() < 0.25:
        picture = _tint(rng, picture, _overprint(rng), density * rng.uniform(0.2, 0.7))
    return picture


def _recorded(rng: Generator, picture: Floats) -> tuple[Pixels, bool]:
    """Through a lens and a sensor; and whether enough is left to be read."""
    least, most = [(-0.02, 0.1), (0.1, _SOFTEST), (0.21, 0.4)][rng.choice(3, p=[0.72, 0.22, 0.06])]
    picture = camera.blur(rng, picture, rng.uniform(least, most) * CELL_WIDTH)
    pitch_px = np.exp(rng.uniform(np.log(4.2), np.log(22))) if rng.random() < 0.98 else 3.2
    size = (round(_WIDTH * pitch_px / CELL_WIDTH), round(_HEIGHT * pitch_px / CELL_WIDTH))
    if rng.random() < 0.3:
        # A sensor or a resizer that aliases.
        picture = cv2.blur(picture, (int(rng.choice([1, 3])),) * 2)
        seen = camera.record(rng, cv2.resize(picture, size))
    else:
        seen = camera.record(rng, cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
    if rng.random() < 0.15:
        seen = cv2.cvtColor(cv2.cvtColor(seen, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    enlarge = int(rng.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC], p=[0.8, 0.2]))
    is_legible = least < _SOFTEST and pitch_px > 4
    return cv2.resize(seen, (WIDTH_PX, HEIGHT_PX), interpolation=enlarge), is_legible


def strip_sample(rng: Generator) -> tuple[Pixels, Floats]:
    """A strip, and for each output column its class, phase and the line's vertical offset."""
    sheet, classes = _typeset(rng)
    xs = np.arange(_WIDTH, dtype=np.float32) + 0.5 - _WIDTH / 2
    ys = np.arange(_HEIGHT, dtype=np.float32)[:, None] + 0.5 - _HEIGHT / 2
    stretch = np.exp(rng.normal(0, 0.07)).clip(0.8, 1.25)
    along = sheet.shape[1] / 2 + rng.uniform(-14, 14) + xs * stretch
    along += xs**2 * rng.normal(0, 4e-5)
    drop = rng.normal(0, 4) + xs * rng.normal(0, 0.012) + xs**2 * rng.normal(0, 4e-5)
    drop = drop.clip(-13, 13)
    map_x = (along + (ys - drop) * rng.normal(0, 0.08) - 0.5).astype(np.float32)
    map_y = _MIDDLE + (ys - drop) * stretch * np.exp(rng.normal(0, 0.13)) - 0.5

    def rectified(layer: Floats) -> Floats:
        return cv2.remap(layer, map_x, map_y.astype(np.float32), cv2.INTER_LINEAR)

    density = rng.uniform(0.3, 1) if rng.random() < 0.4 else rng.uniform(0.75, 1)
    paper = np.array(colour(rng, 170, 265, int(rng.choice([2, 14, 40])))).clip(30)
    picture = _printed(rng, rectified(sheet).astype(np.float32) / 255, paper, density)
    if rng.random() < 0.7:
        picture *= cv2.merge([camera.lighting(rng, _WIDTH, _HEIGHT)] * 3)
    if rng.random() < 0.45:
        top = _MIDDLE - CELL_HEIGHT // 2
        paper = np.sort(picture[::8, ::8].reshape(-1, 3), axis=0)[_WIDTH * _HEIGHT // 96]
        paper = paper.clip(2, 255)
        laid = cover(rng, sheet.shape, top, classes, paper)
        picture += (laid.shade - picture) * cv2.merge([rectified(laid.opacity)] * 3)
        classes[laid.doubts(top, classes, paper, paper * (1 - density))] = UNREADABLE
    strip, is_legible = _recorded(rng, np.minimum(picture, 270))
    if not is_legible:
        classes[classes != BLANK] = UNREADABLE

    columns = slice(COLUMN_PX * _FINE // 2, None, COLUMN_PX * _FINE)
    cell = (along[columns] // CELL_WIDTH).astype(int).clip(0, _CELLS - 1)
    phase = (along[columns] - 0.5 * stretch) / CELL_WIDTH % 1 - 0.5
    target = np.stack([classes[cell], phase, drop[columns] / CELL_WIDTH])
    return strip.transpose(2, 0, 1), target.astype(np.float32)
