"""Things that lie on and around a document: hands, cables and pens."""

import cv2
import numpy as np
from numpy.random import Generator

from engines.frame import Floats, Pixels
from export.synth.lettering import phrase_ink
from export.synth.textures import Colour, artwork, colour, scatter_shapes, stamp


def skin(rng: Generator) -> Colour:
    red, green, blue = np.array([240, 188, 165]) * rng.uniform(0.3, 1.05) + rng.normal(0, 7, 3)
    return int(red), int(green), int(blue)


def _stroke(canvas: Pixels, path: Floats, shade: Colour, thickness: float) -> None:
    """Rounded: darker at its rim than along its middle."""
    points = [(path * 16).astype(np.int32)]
    for share, gain in ((1, 0.7), (0.75, 0.9), (0.4, 1)):
        width, lit = max(round(thickness * share), 1), [part * gain for part in shade]
        cv2.polylines(canvas, points, False, lit, width, cv2.LINE_AA, 4)


def _heading(radians: float | Floats) -> Floats:
    return np.array([np.cos(radians), np.sin(radians)])


def hand(rng: Generator, canvas: Pixels, quad: Floats) -> None:
    """A thumb or some fingers, over a corner or a side of `quad`."""
    corner, size = rng.integers(4), float(np.sqrt(cv2.contourArea(quad.astype(np.float32))))
    grip = quad[corner] + (quad[corner - 1] - quad[corner]) * rng.choice([0, rng.random()])
    dx, dy = grip - quad.mean(axis=0)
    angle, width = np.arctan2(dy, dx) + rng.normal(0, 0.4), size * rng.uniform(0.07, 0.24)
    outward, across, shade = _heading(angle), _heading(angle + np.pi / 2), skin(rng)
    palm = grip + outward * width * rng.uniform(2.5, 5)
    _stroke(canvas, np.array([palm, palm + outward * size * 2]), shade, width * 3.5)
    for finger in range(rng.choice([1, 1, 2, 4])):
        tip = grip + (across * finger - outward * rng.uniform(-0.1, 1.1)) * width
        _stroke(canvas, np.array([tip, palm + across * finger * width * 0.4]), shade, width)


def packet(rng: Generator, canvas: Pixels) -> None:
    """A box, a card or a magazine, which has a page's shape and is no document."""
    width, height = rng.integers(30, 110, 2).tolist()
    face = artwork(rng, width, height)
    for y in rng.integers(height, size=rng.integers(4)):
        words = phrase_ink(rng, int(rng.integers(15, width)), int(rng.integers(6, 22)))
        stamp(face, words, 4, y, colour(rng, 0, 255))
    pose: Floats = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(0, 360), 1)
    pose[:, 2] += rng.uniform(0, canvas.shape[1::-1]) - (width / 2, height / 2)
    cv2.warpAffine(face, pose, canvas.shape[1::-1], canvas, borderMode=cv2.BORDER_TRANSPARENT)


def desk_things(rng: Generator, canvas: Pixels, quad: Floats) -> None:
    """On and around `quad`."""
    extent = np.ptp(quad, axis=0)
    for _ in range(rng.integers(1, 6)):
        kind, angle = rng.random(), rng.uniform(0, 2 * np.pi)
        start = quad.mean(axis=0) + rng.normal(0, 0.45 * extent)
        if kind < 0.3:
            turns = angle + np.cumsum(np.repeat(rng.normal(0, 0.1, 8), 6))
            path = np.cumsum(_heading(turns).T * 8, axis=0)
            path += start - path[len(path) // 2]
            shadow, width = canvas.copy(), extent.mean() * rng.uniform(0.012, 0.05)
            _stroke(shadow, path + rng.normal(0, 1.2 * width, 2), (0, 0, 0), width * 1.6)
            cv2.addWeighted(shadow, depth := rng.uniform(0, 0.3), canvas, 1 - depth, 0, canvas)
            _stroke(canvas, path, colour(rng, 0, int(rng.choice([40, 40, 255])), 8), width)
        elif kind < 0.7:
            length, width = extent.mean() * rng.uniform((0.3, 0.04), (0.9, 0.14))
            pen = start + np.outer([-0.5, 0.2, 0.5], _heading(angle)) * length
            _stroke(canvas, pen[:2], colour(rng, 20, 250, 60), width)
            _stroke(canvas, pen[1:], colour(rng, 0, 120, 30), width)
        else:
            scatter_shapes(rng, canvas, 1, extent.mean() * rng.uniform(0.15, 0.6) + 3)


def near_the_lens(rng: Generator, canvas: Pixels) -> None:
    """Something large and out of focus, at the edge of the view."""
    size = np.array(canvas.shape[1::-1])
    centre = rng.uniform(0, 1, 2)
    centre[rng.integers(2)] = rng.integers(2)
    opacity = np.zeros(size[::-1], np.float32)
    box = (tuple(centre * size), tuple(rng.uniform(40, 170, 2)), rng.uniform(0, 180))
    cv2.ellipse(opacity, box, 1, -1)
    opacity = cv2.blur(opacity, (int(rng.integers(4, 18)),) * 2)
    solid = np.full_like(canvas, colour(rng, 30, 200, 60))
    canvas[:] = cv2.blendLinear(solid, canvas, opacity, 1 - opacity)
