"""Random full pages for training: letters, forms, certificates and newsprint."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from engines.frame import Frame, Pixels
from export.synth.lettering import phrase_ink
from export.synth.pages import Page
from export.synth.textures import artwork, colour, ornament, scatter_shapes, stamp, wash

_WIDTH_PX = 400


def _table(rng: Generator, area: Pixels, line_px: int) -> None:
    height, width = area.shape[:2]
    shade, row_px = colour(rng, 0, 160, 15), int(line_px * rng.uniform(1.2, 3))
    xs = np.sort([0, width - 1, *rng.integers(width, size=rng.integers(4))])
    if rng.random() < 0.4:
        area[:row_px] = colour(rng, 120, 230)
    for y in range(0, height - row_px, row_px):
        for left, right in pairwise(xs):
            if right - left > 20 and rng.random() < 0.7:
                span = int(rng.integers(12, right - left - 4))
                stamp(area, phrase_ink(rng, span, line_px), left + 3, y + 1, (20, 20, 20))
        area[[y, y + row_px]] = shade
        area[y : y + row_px, xs] = shade


def _column(rng: Generator, area: Pixels, line_px: int, is_centred: bool = False) -> None:
    """Running text from the top, with headings, tables and pictures."""
    height, width = area.shape[:2]
    shade, leading, y = colour(rng, 0, 110, 10), rng.uniform(0.9, 1.7), 0
    fullness = rng.choice([1.1, 3, 8])
    while y + line_px < height:
        kind, size = rng.random(), line_px
        if kind < 0.05:
            size = min(size * int(rng.integers(4, 14)), height - y)
            if kind < 0.025:
                area[y : y + size] = artwork(rng, width, size)
            else:
                _table(rng, area[y : y + size], line_px)
        elif kind < 0.08:
            area[y] = shade
        elif kind < 0.9:
            size *= int(rng.integers(2, 4)) if kind < 0.12 or (y == 0 and kind < 0.6) else 1
            span = int(width * min(rng.uniform(0.2, 0.9 if is_centred else fullness), 1))
            stamp(area, phrase_ink(rng, span, size), (width - span) // 2 * is_centred, y, shade)
        y += size + int(line_px * (leading - 1))


def _columns(rng: Generator, area: Pixels, count: int, line_px: int) -> None:
    width = area.shape[1] // count
    for left in range(0, width * count, width):
        _column(rng, area[:, left : left + width - 8 * (count > 1)], line_px)


def newsprint(rng: Generator, side: int) -> Pixels:
    paper = wash(rng, side, side, colour(rng, 170, 245, 8), 5)
    for part in np.split(paper, np.sort(rng.integers(1, 8, rng.integers(3))) * side // 8):
        if len(part) and rng.random() < 0.6:
            size = int(rng.integers(18, 56))
            if rng.random() < 0.25:
                part[:size] = colour(rng, 20, 200, 60)
            headline = cv2.dilate(phrase_ink(rng, side, size), np.ones((2, 3), np.uint8))
            stamp(part, headline, 0, 0, colour(rng, 0, 90, 40))
            part = part[size:]
        _columns(rng, part, int(rng.integers(2, 7)), int(rng.integers(6, 18)))
    for x, y, width, height in rng.integers(20, (side, side, 150, 150), (rng.integers(5), 4)):
        box = paper[y : y + height, x : x + width]
        tint = np.full_like(box, colour(rng, 170, 250, 50))
        box[:] = cv2.multiply(box, tint, scale=1 / 255)
    return paper


def full_page(rng: Generator) -> Page:
    aspect = rng.choice([1.414, 1.294, rng.uniform(1, 1.9), 0.74], p=[0.5, 0.2, 0.17, 0.13])
    height, kind = int(_WIDTH_PX * aspect), rng.random()
    tint = int(rng.choice([4, 12, 40], p=[0.7, 0.18, 0.12]))
    paper = wash(rng, _WIDTH_PX, height, colour(rng, 205, 255, tint), 2)
    left, top = (rng.uniform(0.04, (0.16, 0.13)) * (_WIDTH_PX, height)).astype(int)
    bottom = int(height * rng.choice([rng.uniform(0.35, 0.9), rng.uniform(0.85, 0.96)]))
    body = paper[top:bottom, left : -int(left * rng.uniform(0.7, 1.2))]
    line_px = int(rng.integers(6, 13) if rng.random() < 0.8 else rng.integers(13, 60))
    if kind < 0.22:
        inset, depth = max(int(rng.integers(-6, 32)), 0), int(rng.integers(1, 26))
        frame = ornament(rng, _WIDTH_PX - 2 * inset, height - 2 * inset)
        if rng.random() < 0.45:
            frame[:], depth = 255, depth // 3 + 1
        frame[depth:-depth, depth:-depth] = rng.choice([0, 0, 30])
        stamp(paper, frame, inset, inset, colour(rng, 30, 170, 45))
        _column(rng, paper[60 : bottom - 20, 50:-50], line_px + 4, rng.random() < 0.6)
    elif kind < 0.27:
        paper[top :: int(rng.integers(12, 24))] = colour(rng, 130, 210)
        paper[:, left] = colour(rng, 130, 210, 50)
        _column(rng, body[: int(rng.integers(20, 200))], 14)
    elif kind < 0.38:
        _column(rng, body[:50], line_px + 4, is_centred=True)
        _table(rng, body[50:], min(line_px, 12))
    else:
        _columns(rng, body, int(rng.choice([1, 1, 1, 2])), line_px)
    scatter_shapes(rng, paper[8 : top + 40, 20:-20], int(rng.integers(3)), 40)
    if rng.random() < 0.5:
        footer = phrase_ink(rng, int(rng.integers(10, 160)), 7)
        stamp(paper, footer, int(rng.integers(40, 200)), height - top, colour(rng, 0, 110, 5))
    return Page(Frame(paper), np.empty((0, 2, 2)), 10, is_identity=False)
