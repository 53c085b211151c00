"""Training samples for the MRZ reader: a stretch of one roughly rectified line."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from appliance.document.mrz.layouts import ALPHABET
from appliance.document.mrz.strip import BLANK, COLUMN_PX, HEIGHT_PX, PITCH_PX, UNREADABLE
from engines.frame import Floats, Pixels
from export.synth import camera
from export.synth.lettering import CELL_HEIGHT, CELL_WIDTH, mrz_ink, mrz_like_text, phrase_ink
from export.synth.textures import clouds, guilloche

WIDTH_PX = 192
_CELLS = 20
_FINE = CELL_WIDTH // PITCH_PX
_WIDTH, _HEIGHT = WIDTH_PX * _FINE, HEIGHT_PX * _FINE
_MIDDLE = 110
# Losing this much of its ink can turn an O into a C, or an E into an F.
_HIDDEN_SHARE = 0.12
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
    """Scratches, or the strokes of a stamp."""
    ink, thickness = np.zeros((_HEIGHT, _WIDTH), np.float32), int(rng.integers(1, 4))
    for start in rng.uniform(0, (_WIDTH, _HEIGHT), (rng.integers(1, 6), 2)):
        stroke = start + np.cumsum(rng.normal(0, rng.uniform(8, 60), (rng.integers(2, 7), 2)), 0)
        cv2.polylines(ink, [stroke.astype(np.int32)], False, 1, thickness)
    return ink


def _cover(rng: Generator, picture: Floats) -> tuple[Floats, Floats]:
    """Glare, a finger or a blot; and where it hides the print."""
    shape: Floats = np.zeros(picture.shape, np.float32)
    is_small = rng.random() < 0.55
    for _ in range(rng.integers(1, 4) if is_small else 1):
        centre = (rng.uniform(0, _WIDTH), rng.normal(_HEIGHT / 2, 14 if is_small else 22))
        size = rng.uniform(10, 36, 2) if is_small else rng.uniform((16, 25), (240, 150))
        box = (centre, tuple(size), rng.normal(0, rng.choice([3, 25])))
        if rng.random() < 0.6:
            cv2.ellipse(shape, box, 1, -1)
        else:
            cv2.fillConvexPoly(shape, cv2.boxPoints(box).astype(np.int32), 1)
    paper = float(np.median(picture[::8, ::8]))
    if rng.random() < 0.55:
        softness = int(rng.integers(3, 16 if is_small else 40))
        shape = (cv2.blur(shape, (softness, softness)) * rng.uniform(0.7, 1.5)).clip(0, 1)
        shade = min(paper * rng.uniform(1.1, 2), 270)
    else:
        shape = cv2.blur(shape, (3, 3))
        shade = paper * (rng.uniform(0.1, 1) if rng.random() < 0.7 else rng.uniform(0.95, 1.1))
    return picture + (shade - picture) * shape, (shape > 0.8).astype(np.float32)


def strip_sample(rng: Generator) -> tuple[Pixels, Floats]:
    """A grey strip, and for each output column its class, phase and the line's vertical offset."""
    sheet, classes = _typeset(rng)
    xs = np.arange(_WIDTH, dtype=np.float32) + 0.5 - _WIDTH / 2
    ys = np.arange(_HEIGHT, dtype=np.float32)[:, None] + 0.5 - _HEIGHT / 2
    stretch = np.exp(rng.normal(0, 0.08)).clip(0.8, 1.25)
    along = sheet.shape[1] / 2 + rng.uniform(-14, 14) + xs * stretch
    along += xs**2 * rng.normal(0, 4e-5)
    drop = (rng.normal(0, 4.5) + xs * rng.normal(0, 0.012) + xs**2 * rng.normal(0, 4e-5)).clip(
        -13, 13
    )
    map_x = along + (ys - drop) * rng.normal(0, 0.08) - 0.5
    map_y = _MIDDLE + (ys - drop) * stretch * np.exp(rng.normal(0, 0.14)) - 0.5
    ink = cv2.remap(sheet, map_x.astype(np.float32), map_y.astype(np.float32), cv2.INTER_LINEAR)

    density = rng.uniform(0.35, 1) if rng.random() < 0.4 else rng.uniform(0.75, 1)
    wear = 1 - np.abs(clouds(rng, _WIDTH, _HEIGHT, 90, 16)) * min(rng.exponential(0.08), 0.35)
    picture: Floats = (1 - ink.astype(np.float32) / 255 * density * wear) * rng.uniform(170, 255)
    for _ in range(rng.integers(3)):
        top, left = rng.integers(2 * _HEIGHT), rng.integers(_WIDTH)
        pattern = _security_print(int(rng.integers(200)))[top:, left:][:_HEIGHT, :_WIDTH]
        picture *= 1 - pattern * density * rng.uniform(0, 0.42)
    if rng.random() < 0.2:
        picture *= 1 - _overprint(rng) * density * rng.uniform(0.2, 0.7)
    if rng.random() < 0.8:
        picture *= camera.lighting(rng, _WIDTH, _HEIGHT)

    cell = (along // CELL_WIDTH).astype(int).clip(0, _CELLS - 1)
    if rng.random() < 0.3:
        picture, hidden = _cover(rng, picture)
        strokes = (np.abs(map_y - _MIDDLE) < 19) & (ink > 100)
        area = np.bincount(cell, strokes.sum(axis=0), _CELLS)
        lost = np.bincount(cell, (strokes * hidden).sum(axis=0), _CELLS) > _HIDDEN_SHARE * area
        classes[lost & (classes != BLANK)] = UNREADABLE

    least, most = [(0, 0.1), (0.1, 0.2), (0.3, 0.5)][rng.choice(3, p=[0.8, 0.18, 0.02])]
    if least > 0.2:
        classes[classes != BLANK] = UNREADABLE
        picture = cv2.GaussianBlur(picture, (0, 0), least * CELL_WIDTH)
    picture = camera.blur(rng, picture.astype(np.float32), rng.uniform(least, most) * CELL_WIDTH)
    scale = np.exp(rng.uniform(np.log(4.8), np.log(22))) / CELL_WIDTH
    size = (round(_WIDTH * scale), round(_HEIGHT * scale))
    seen = camera.record(rng, cv2.resize(picture, size, interpolation=cv2.INTER_AREA))

    columns = slice(COLUMN_PX * _FINE // 2, None, COLUMN_PX * _FINE)
    phase = (along[columns] - 0.5 * stretch) / CELL_WIDTH % 1 - 0.5
    target = np.stack([classes[cell[columns]], phase, drop[columns] / CELL_WIDTH])
    return cv2.resize(seen, (WIDTH_PX, HEIGHT_PX))[None], target.astype(np.float32)
