"""Procedural surfaces: security printing, table tops and clutter."""

import cv2
import numpy as np
from numpy.random import Generator

from engines.frame import Floats, Pixels
from export.synth.lettering import phrase_ink

Colour = tuple[int, int, int]


def colour(rng: Generator, darkest: float, lightest: float, tint: float = 25) -> Colour:
    red, green, blue = (rng.uniform(darkest, lightest) + rng.normal(0, tint, 3)).clip(0, 255)
    return int(red), int(green), int(blue)


def clouds(rng: Generator, width: int, height: int, across: int, down: int) -> Floats:
    """Smooth noise of about unit spread."""
    knots = rng.standard_normal((down, across), np.float32)
    return cv2.resize(knots, (width, height), interpolation=cv2.INTER_CUBIC)


def wash(rng: Generator, width: int, height: int, base: Colour, spread: float) -> Pixels:
    knots = base + rng.normal(0, spread, (rng.integers(2, 6), rng.integers(2, 6), 3))
    return cv2.resize(knots.clip(0, 255).astype(np.uint8), (width, height))


def stamp(canvas: Pixels, ink: Pixels, x: int, y: int, shade: Colour) -> None:
    """Print an ink mask onto a colour canvas, cut at the canvas's edges."""
    left, top = max(x, 0), max(y, 0)
    ink = ink[top - y : max(canvas.shape[0] - y, 0), left - x : max(canvas.shape[1] - x, 0)]
    if ink.size:
        patch = canvas[top : top + ink.shape[0], left : left + ink.shape[1]]
        cover = ink.astype(np.float32) / 255
        solid = cv2.add(np.zeros_like(patch), np.array([*shade, 0.0]))
        patch[:] = cv2.blendLinear(solid, patch, cover, 1 - cover)


def guilloche(rng: Generator, width: int, height: int) -> Pixels:
    """Families of fine waves and rosettes."""
    ink = np.zeros((height, width), np.uint8)
    t = np.linspace(0, 1, 160)
    for _ in range(rng.integers(1, 3)):
        lobes, swing, drift = rng.integers(2, 18), rng.uniform(2, 24), rng.uniform(0, 1)
        step = rng.uniform(4, 16)
        turns = np.arange(int(max(height, 150) / step))[:, None]
        offset = turns * step + swing * np.sin(2 * np.pi * lobes * t + drift * turns)
        if rng.random() < 0.5:
            xs, ys = np.broadcast_to(t * width, offset.shape), offset
        else:
            xs = rng.uniform(0, width) + offset * np.cos(2 * np.pi * t)
            ys = rng.uniform(0, height) + offset * np.sin(2 * np.pi * t)
        curves = list((np.dstack([xs, ys]) * 16).astype(np.int32))
        cv2.polylines(ink, curves, False, int(rng.integers(100, 256)), 1, cv2.LINE_AA, 4)
    return ink


def scatter_shapes(rng: Generator, canvas: Pixels, count: int, largest: float) -> None:
    height, width = canvas.shape[:2]
    for _ in range(count):
        centre, shade = rng.uniform(0, (width, height)), colour(rng, 0, 255, 45)
        box = (tuple(centre), tuple(rng.uniform(3, largest, 2)), rng.uniform(0, 180))
        kind = rng.integers(4)
        if kind == 0:
            cv2.ellipse(canvas, box, shade, -1, cv2.LINE_AA)
        elif kind == 1:
            cv2.fillConvexPoly(canvas, cv2.boxPoints(box).astype(np.int32), shade, cv2.LINE_AA)
        else:
            path = centre + np.cumsum(rng.normal(0, largest / 2, (kind, 2)), axis=0)
            thickness = int(rng.integers(1, 7))
            cv2.polylines(canvas, [path.astype(np.int32)], False, shade, thickness, cv2.LINE_AA)


def paragraphs(rng: Generator, canvas: Pixels, columns: int, line_px: int) -> None:
    """Columns of running text with headings, rules and pictures."""
    height, width = canvas.shape[:2]
    margin, shade = int(width * rng.uniform(0.04, 0.14)), colour(rng, 0, 110, 10)
    column_px, leading = (width - 2 * margin) // columns, rng.uniform(1, 1.8)
    bottom = height * (0.95 if columns > 1 else rng.uniform(0.35, 0.95))
    for x in range(margin, margin + columns * column_px, column_px):
        y = int(height * rng.uniform(0.03, 0.12))
        while y < bottom:
            kind, size = rng.random(), line_px
            if kind < 0.04:
                size *= int(rng.integers(4, 12))
                picture = wash(rng, column_px - 8, size, colour(rng, 30, 220), 50)
                scatter_shapes(rng, picture, 6, size)
                canvas[y : y + size, x : x + column_px - 8] = picture[: height - y]
            elif kind < 0.1:
                cv2.line(canvas, (x, y), (x + column_px, y), shade)
            elif kind < 0.9:
                size *= 2 if kind < 0.16 else 1
                span = (column_px - 8) * min(rng.uniform(0.3, 3), 1)
                stamp(canvas, phrase_ink(rng, int(span), size), x, y, shade)
            y += int(size * leading)


def surface(rng: Generator, side: int) -> Pixels:
    """Something that a document might lie on."""
    kind = rng.integers(-1, 6)
    if kind <= 0:
        newspaper = wash(rng, side, side, colour(rng, 160, 245, 8), 5)
        paragraphs(rng, newspaper, int(rng.integers(2, 6)), int(rng.integers(6, 18)))
        scatter_shapes(rng, newspaper, int(rng.integers(8)), 140)
        return newspaper
    canvas = wash(rng, side, side, colour(rng, 10, 245, rng.uniform(3, 45)), rng.uniform(0, 20))
    for _ in range(rng.integers(4)):
        across, down = (2 ** rng.uniform(1.5, 8, 2)).astype(int)
        grain = clouds(rng, side, side, across, down) * rng.uniform(1, 18)
        canvas = (canvas + grain[..., None]).clip(0, 255).astype(np.uint8)
    if kind == 1:
        step, shade = int(rng.integers(12, 120)), colour(rng, 0, 255)
        thickness = int(rng.integers(1, step // 2))
        for start in range(0, side, step):
            canvas[start : start + thickness] = shade
            canvas[:, start : start + thickness * (step % 2)] = shade
    if kind in (2, 3):
        scatter_shapes(rng, canvas, int(rng.integers(2, 50)), rng.uniform(30, 260))
    return canvas
