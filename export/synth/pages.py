"""Random pages for training: cards, passport pages and letters, with nonsense on them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from engines.frame import Floats, Pixels
from export.synth.lettering import CELL_HEIGHT, CELL_WIDTH, mrz_ink, mrz_like_text, phrase_ink
from export.synth.textures import colour, guilloche, paragraphs, scatter_shapes, stamp, wash

_WIDTH_PX = 560
# Height over width, MRZ lines, and characters a line.
_SHAPES = [(0.704, 2, 44), (0.704, 2, 44), (0.667, 2, 44), (0.705, 2, 36), (0.63, 3, 30)]


@dataclass(frozen=True)
class Page:
    pixels: Pixels
    lines: Floats  # (line, end, xy): the two ends of each MRZ line's axis
    pitch_px: float


def _head(rng: Generator, width: int, height: int) -> Pixels:
    """A cartoon with a portrait's masses: no real face goes into these networks."""
    picture = wash(rng, width, height, colour(rng, 160, 255, 10), 5)
    tone = rng.uniform(0.35, 1.05)
    skin, hair = (230 * tone, 190 * tone, 165 * tone), colour(rng, 0, 130, 12)
    for x, y, across, down, shade in [
        (0.5, 1.05, 1.1, 0.5, colour(rng, 0, 220)),
        (0.5, rng.uniform(0.33, 0.45), rng.uniform(0.62, 0.85), rng.uniform(0.55, 0.8), hair),
        (0.5, 0.75, 0.3, 0.3, skin),
        (0.5, 0.5, 0.56, 0.58, skin),
        (0.38, 0.44, 0.12, 0.04, hair),
        (0.62, 0.44, 0.12, 0.04, hair),
        (0.5, 0.66, 0.2, 0.03, hair),
    ]:
        cv2.ellipse(
            picture, ((x * width, y * height), (across * width, down * height), 0), shade, -1
        )
    return cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.8, 2.5))


def _security_paper(rng: Generator, height: int) -> Pixels:
    if rng.random() < 0.15:
        return wash(rng, _WIDTH_PX, height, (250, 250, 250), 1)
    paper = wash(rng, _WIDTH_PX, height, colour(rng, 175, 245, 12), rng.uniform(2, 22))
    motif = paper.copy()
    scatter_shapes(rng, motif, int(rng.integers(25)), 200)
    strength = rng.uniform(0, 0.3)
    paper = cv2.addWeighted(paper, 1 - strength, motif, strength, 0)
    stamp(paper, guilloche(rng, _WIDTH_PX, height), 0, 0, colour(rng, 120, 230))
    return paper


def _fields(rng: Generator, paper: Pixels, bottom: int) -> None:
    """Everything above the MRZ, with things that could be taken for one."""
    left, shade = 20, colour(rng, 0, 80, 10)
    if rng.random() < 0.7:
        width = int(rng.integers(120, 175))
        height = min(int(width * 1.3), bottom - 30)
        x, y = int(rng.integers(10, 35)), int(rng.integers((bottom - height) // 2, bottom - height))
        head = _head(rng, width, height)
        place = paper[y : y + height, x : x + width]
        place[:] = head if rng.random() < 0.5 else cv2.multiply(place, head, scale=1 / 255)
        left = x + width + 12
    scatter_shapes(rng, paper[: bottom - 10, left:], int(rng.integers(4)), 80)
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
        y += size + int(rng.integers(8))
    if rng.random() < 0.25:
        size = int(rng.integers(5, 13))
        stamp(paper, phrase_ink(rng, _WIDTH_PX - 20, size), 10, bottom - size // 2, shade)


def identity_page(rng: Generator) -> Page:
    aspect, rows, length = _SHAPES[rng.integers(len(_SHAPES))]
    height = int(_WIDTH_PX * aspect * rng.uniform(0.95, 1.05))
    paper = _security_paper(rng, height)
    span = int(_WIDTH_PX * rng.uniform(0.84, 0.96))
    pitch = span / length
    spacing = pitch * (rng.uniform(1.4, 2) if rows == 3 else rng.uniform(1.6, 2.8))
    centres = height - pitch * rng.uniform(1.2, 3.2) - spacing * np.arange(rows)[::-1]
    top = int(centres[0] - pitch * rng.uniform(1.2, 3))
    if rng.random() < 0.15:
        _fields(rng, paper, height - 12)
        return Page(paper, np.empty((0, 2, 2)), pitch)
    if rng.random() < 0.15:
        band = int(rng.integers(top - 30))
        paper[band : min(band + int(rng.integers(20, 110)), top)] = colour(rng, 20, 255, 30)
    if rng.random() < 0.5:
        paper[top:] = wash(rng, _WIDTH_PX, height - top, colour(rng, 200, 255, 14), 4)
    _fields(rng, paper, top)
    left, shade = int((_WIDTH_PX - span) * rng.uniform(0.3, 0.7)), colour(rng, 0, 100, 8)
    ink_px = round(pitch * CELL_HEIGHT / CELL_WIDTH * rng.uniform(0.88, 1.2))
    texts = [mrz_like_text(rng, int(rng.integers(12, 70)), 14) for _ in range(rows)]
    inks = mrz_ink(rng, [text.ljust(length, "<")[:length] for text in texts])
    lines = []
    for centre, ink in zip(centres, inks, strict=True):
        y = round(centre - ink_px / 2)
        stamp(paper, cv2.resize(ink, (span, ink_px), interpolation=cv2.INTER_AREA), left, y, shade)
        lines.append([(left, y + ink_px / 2), (left + span, y + ink_px / 2)])
    if rng.random() < 0.3:
        word = cv2.copyMakeBorder(phrase_ink(rng, 380, 70), 115, 115, 0, 0, cv2.BORDER_CONSTANT)
        turn = cv2.getRotationMatrix2D((190, 150), rng.uniform(-35, 35), 1)
        mark = cv2.warpAffine(word, turn, (380, 300)) // int(rng.integers(2, 4))
        stamp(paper, mark, int(rng.integers(180)), int(rng.integers(100)), colour(rng, 60, 160, 70))
    if rng.random() < 0.2:
        cv2.rectangle(paper, (1, 1), (_WIDTH_PX - 2, height - 2), colour(rng, 0, 150), 2)
    return Page(paper, np.array(lines), pitch)


def letter_page(rng: Generator) -> Page:
    aspect = rng.uniform(1.2, 1.6) if rng.random() < 0.85 else rng.uniform(0.7, 1)
    paper = wash(rng, 400, int(400 * aspect), colour(rng, 205, 255, int(rng.choice([5, 5, 25]))), 2)
    line_px = rng.integers(6, 15) if rng.random() < 0.85 else rng.integers(15, 50)
    paragraphs(rng, paper, int(rng.choice([1, 1, 1, 2])), int(line_px))
    return Page(paper, np.empty((0, 2, 2)), 10)


def both_sides(rng: Generator, front: Pixels, back: Pixels) -> Pixels:
    """Two sides of a card in one scan, as people send them."""
    gap, shade = int(rng.integers(0, 25)), colour(rng, 200, 255, 3)
    is_stacked = rng.random() < 0.7
    back = cv2.resize(back, front.shape[1::-1])
    below, beside = (gap, 0) if is_stacked else (0, gap)
    front = cv2.copyMakeBorder(front, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=shade)
    return np.concatenate([front, back], axis=0 if is_stacked else 1)
