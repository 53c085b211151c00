"""Random cards and passport pages for training, with nonsense on them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from engines.frame import Floats, Frame, Pixels
from export.synth.clutter import skin
from export.synth.lettering import CELL_HEIGHT, CELL_WIDTH, mrz_ink, mrz_like_text, phrase_ink
from export.synth.textures import artwork, colour, guilloche, ornament, scatter_shapes, stamp, wash

_WIDTH_PX = 560
# Height over width, MRZ lines, and characters a line.
_SHAPES = [*[(0.704, 2, 44)] * 5, (0.667, 2, 44), (0.705, 2, 36), *[(0.63, 3, 30)] * 3]
_SHAPES += [(0.63, 1, 30)]


@dataclass(frozen=True)
class Page:
    frame: Frame
    lines: Floats  # (line, end, xy): the two ends of each MRZ line's axis
    pitch_px: float
    corner_radius_px: float = 0
    is_identity: bool = True


def _head(rng: Generator, width: int, height: int) -> Pixels:
    """A cartoon with a portrait's masses: no real face goes into these networks."""
    picture = wash(rng, width, height, colour(rng, 160, 255, 10), 5)
    face, hair, clothes = skin(rng), colour(rng, 0, 130, 12), colour(rng, 0, 230, 15)
    shadow = tuple(0.6 * part for part in face)
    zoom, is_long = rng.uniform(0.8, 1.2), rng.random() < 0.35
    for x, y, across, down, shade in [
        (0.5, 1.05, 1.2, 0.55, clothes),
        (0.5, 0.52, 0.84, 0.9, hair) if is_long else (0.5, 0.34, 0.64, rng.uniform(0.3, 0.5), hair),
        (0.5, 0.75, 0.32, 0.3, shadow),
        (0.5, 0.5, 0.58, 0.59, tuple(0.8 * part for part in face)),
        (0.5, 0.48, 0.48, 0.53, face),
        (0.5, 0.57, 0.14, 0.03, shadow),
        (0.38, 0.39, 0.16, 0.02, hair),
        (0.62, 0.39, 0.16, 0.02, hair),
        (0.38, 0.44, 0.12, 0.04, hair),
        (0.62, 0.44, 0.12, 0.04, hair),
        (0.5, 0.66, 0.2, 0.03, hair),
    ]:
        centre = (np.array([x, y]) - 0.5) * zoom + 0.5
        size = np.array([across, down]) * zoom
        box = (tuple(centre * (width, height)), tuple(size * (width, height)), 0)
        cv2.ellipse(picture, box, shade, -1)
    return cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.8, 2.5))


def security_paper(rng: Generator, height: int) -> Pixels:
    if rng.random() < 0.08:
        return wash(rng, _WIDTH_PX, height, (250, 250, 250), 1)
    paper = wash(rng, _WIDTH_PX, height, colour(rng, 180, 245, 12), rng.uniform(2, 20))
    strength = rng.uniform(0, 0.55) ** 2
    paper = cv2.addWeighted(paper, 1 - strength, artwork(rng, _WIDTH_PX, height), strength, 0)
    if rng.random() < 0.7:
        stamp(paper, guilloche(rng, _WIDTH_PX, height), 0, 0, colour(rng, 120, 230))
    for _ in range(rng.choice([0, 0, 1, 2, 3])):
        # A band along or across the page, often at its edge.
        size, depth = np.array([_WIDTH_PX, height]), int(rng.integers(8, 90))
        axis, place = int(rng.random() < 0.65), [0, 0]
        room = int(size[axis]) - depth
        place[axis] = int(rng.choice([0, int(rng.integers(16)), room, int(rng.integers(room))]))
        size[axis] = depth
        ink = ornament(rng, *size) if rng.random() < 0.7 else np.full(size[::-1], 150, np.uint8)
        stamp(paper, ink, place[0], place[1], colour(rng, 50, 220, 35))
    return paper


def _fields(rng: Generator, paper: Pixels, bottom: int) -> None:
    """Everything above the MRZ, with things that could be taken for one."""
    left, shade = 20, colour(rng, 0, 80, 10)
    if rng.random() < 0.8:
        width = int(rng.integers(105, 190))
        height = min(int(width * rng.uniform(1.2, 1.45)), bottom - 30)
        x, y = int(rng.integers(4, 45)), int(rng.integers((bottom - height) // 3, bottom - height))
        head, left = _head(rng, width, height), x + width + 12
        if rng.random() < 0.05:
            x, left = _WIDTH_PX - x - width, 20
        place = paper[y : y + height, x : x + width]
        place[:] = head if rng.random() < 0.5 else cv2.multiply(place, head, scale=1 / 255)
        if rng.random() < 0.4:
            ghost = 255 - cv2.resize(head[..., 1], None, fx=0.4, fy=0.4)
            x, y = rng.integers((400, 50), (490, bottom - 90))
            stamp(paper, ghost, x, y, colour(rng, 30, 170))
    scatter_shapes(rng, paper[: bottom - 10, left:], int(rng.integers(4)), 80)
    for _ in range(rng.integers(3)):
        side = int(rng.integers(25, 120))
        emblem = np.zeros((side, side), np.uint8)
        cv2.circle(emblem, (side // 2, side // 2), side // 2 - 4, 255, int(rng.choice([-1, 7])))
        emblem &= ornament(rng, side, side) | np.uint8(rng.choice([0, 190]))
        x, y = rng.integers((left, 5), (_WIDTH_PX - side, max(bottom - side, 6)))
        stamp(paper, emblem, x, y, colour(rng, 60, 200, 70))
    sparseness = rng.choice([8, 8, 25])
    title = phrase_ink(rng, int(rng.integers(120, 420)), int(rng.integers(14, 32)))
    stamp(
        paper, title, int(rng.integers(20, 140)), int(rng.integers(4, 20)), colour(rng, 0, 110, 40)
    )
    y = int(rng.integers(36, 60))
    while (size := int(rng.integers(7, 22))) + y < bottom:
        kind, span = rng.random(), int(rng.integers(40, _WIDTH_PX - left - 10))
        if kind < 0.04:
            bars = rng.integers(2, size=(rng.choice([1, 8]), span // 2), dtype=np.uint8) * 255
            size = min(size * 3, bottom - y)
            ink = cv2.resize(bars, (span, size), interpolation=cv2.INTER_NEAREST)
        elif kind < 0.16:
            text = mrz_like_text(rng, 30, 1).replace("<", "")[: rng.integers(4, 12)]
            ink = mrz_ink(rng, [text])[0]
            ink = cv2.resize(ink, (len(text) * size * 2 // 3, size), interpolation=cv2.INTER_AREA)
        else:
            ink = phrase_ink(rng, span if kind < 0.6 else span // 3, size)
        stamp(paper, ink, left, y, shade)
        if ink.shape[1] < 130:
            stamp(paper, phrase_ink(rng, int(rng.integers(30, 140)), size), left + 170, y, shade)
        y += size + int(rng.integers(sparseness))
    if rng.random() < 0.25:
        size = int(rng.integers(5, 13))
        stamp(paper, phrase_ink(rng, _WIDTH_PX - 20, size), 10, bottom - size // 2, shade)


def identity_page(rng: Generator) -> Page:
    aspect, rows, length = _SHAPES[rng.integers(len(_SHAPES))]
    height = int(_WIDTH_PX * aspect * rng.uniform(0.95, 1.05))
    paper = security_paper(rng, height)
    span = int(_WIDTH_PX * rng.uniform(0.84, 0.96))
    pitch = span / length
    spacing = pitch * (rng.uniform(1.4, 2) if rows == 3 else rng.uniform(1.6, 2.8))
    centres = height - pitch * rng.uniform(1.2, 3.2) - spacing * np.arange(rows)[::-1]
    top = int(centres[0] - pitch * rng.uniform(1.2, 3))
    radius = float(rng.choice([0, rng.uniform(10, 24)], p=[0.3, 0.7]))
    if rng.random() < 0.2 or paper.min() > 240:
        cv2.rectangle(paper, (0, 0), (_WIDTH_PX - 1, height - 1), colour(rng, 0, 190), 3)
        radius = 0
    if rng.random() < 0.25:
        _fields(rng, paper, height - int(rng.choice([12, 12, 90])))
        return Page(Frame(paper), np.empty((0, 2, 2)), pitch, radius)
    if rng.random() < 0.15:
        band = int(rng.integers(top - 30))
        paper[band : min(band + int(rng.integers(20, 110)), top), 2:-2] = colour(rng, 20, 255, 30)
    if rng.random() < 0.5 and radius:
        paper[top:] = wash(rng, _WIDTH_PX, height - top, colour(rng, 200, 250, 14), 4)
    _fields(rng, paper, top)
    left, shade = int((_WIDTH_PX - span) * rng.uniform(0.3, 0.7)), colour(rng, 0, 100, 8)
    ink_px = round(pitch * CELL_HEIGHT / CELL_WIDTH * rng.uniform(0.88, 1.2))
    texts = [mrz_like_text(rng, int(rng.integers(12, 70)), 14) for _ in range(rows)]
    inks = mrz_ink(rng, [text.ljust(length, "<")[:length] for text in texts])
    lines = []
    if rows == 3 and rng.random() < 0.15:
        inks[0] = inks[0][:, : 9 * CELL_WIDTH]  # as on a Swiss driving licence
    for centre, ink in zip(centres, inks, strict=True):
        y, width = round(centre - ink_px / 2), round(ink.shape[1] / CELL_WIDTH * pitch)
        stamp(paper, cv2.resize(ink, (width, ink_px), interpolation=cv2.INTER_AREA), left, y, shade)
        lines.append([(left, y + ink_px / 2), (left + width, y + ink_px / 2)])
    if rng.random() < 0.3:
        word = cv2.copyMakeBorder(phrase_ink(rng, 380, 70), 115, 115, 0, 0, cv2.BORDER_CONSTANT)
        turn = cv2.getRotationMatrix2D((190, 150), rng.uniform(-35, 35), 1)
        mark = cv2.warpAffine(word, turn, (380, 300)) // int(rng.integers(2, 4))
        stamp(paper, mark, int(rng.integers(180)), int(rng.integers(100)), colour(rng, 60, 160, 70))
    return Page(Frame(paper), np.array(lines), pitch, radius)


def facing_page(rng: Generator) -> Page:
    """What lies across the spine from a passport's data page."""
    paper = security_paper(rng, 394)
    for y in rng.integers(20, 360, rng.integers(rng.choice([6, 24]))):
        ink = phrase_ink(rng, int(rng.integers(60, 380)), int(rng.integers(9, 26)))
        stamp(paper, ink, int(rng.integers(20, 180)), y, colour(rng, 0, 140))
    scatter_shapes(rng, paper[40:-40, 60:-60], int(rng.integers(3)), 110)
    if rng.random() < 0.2:
        paper[120:250, 60:160] = _head(rng, 100, 130)
    return Page(Frame(paper), np.empty((0, 2, 2)), 10, 14)
