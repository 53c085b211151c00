"""Prints and screens held up to a camera, and bona fide presentations to tell them from."""

import cv2
import numpy as np
from numpy.random import Generator

from engines import geometry
from engines.frame import Floats, Pixels
from export.synth import camera, clutter
from export.synth.rooms import Rooms
from export.synth.textures import clouds, colour, scatter_shapes

_DRAWN_PX, INPUT_PX, MAP_CELLS = 160, 128, 8


def _waves(rng: Generator, side: int, shortest_px: float, longest_px: float) -> Floats:
    angle, period = rng.uniform(0, np.pi), np.exp(rng.uniform(*np.log([shortest_px, longest_px])))
    steps = np.arange(side, dtype=np.float32) * np.float32(2 * np.pi / period)
    phase = steps * float(np.cos(angle)) + steps[:, None] * float(np.sin(angle))
    return np.asarray(np.sin(phase + clouds(rng, side, side, 3, 3) * rng.uniform(0, 4)))


def _regraded(pixels: Pixels, curves: Floats, saturation: float) -> Floats:
    toned = cv2.LUT(pixels, curves.astype(np.float32)[None])
    mixing = np.eye(3) * saturation + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    return cv2.transform(toned, mixing)


def on_screen(rng: Generator, pixels: Pixels) -> Floats:
    """Brighter and mostly bluer than its room, with clipped highlights, moiré and reflections."""
    side, levels = len(pixels), np.arange(256)[:, None] / 255
    white = np.exp(rng.normal((-0.04, 0, 0.1), 0.08)) * rng.uniform(0.8, 1.7)
    black = rng.exponential(12) * np.exp(rng.normal((0, 0, 0.25), 0.15))
    curves = black + 255 * white * levels ** rng.uniform(0.7, 1.6)
    shown = _regraded(pixels, curves, rng.uniform(0.75, 1.6))
    if rng.random() < 0.3:
        ripple = _waves(rng, side, 2.5, 14) * rng.uniform(0.01, 0.07)
        shown *= 1 + cv2.merge([ripple, np.roll(ripple, 1, 1), np.roll(ripple, 2, 1)])
    if rng.random() < 0.4:
        mirrored = np.zeros_like(pixels)
        scatter_shapes(rng, mirrored, int(rng.integers(1, 6)), side * 0.7)
        shown += cv2.blur(mirrored, (int(rng.integers(3, 25)),) * 2) * np.float32(rng.random() / 4)
    return shown


def on_paper(rng: Generator, pixels: Pixels) -> Floats:
    """Fewer tones and duller colours, with a sheen."""
    side, levels = len(pixels), np.arange(256)[:, None] / 255
    ink, paper = np.array(colour(rng, 5, 60, 5)), np.array(colour(rng, 150, 245, 7))
    tones = (levels * rng.uniform(1, 1.6)).clip(0, 1) ** rng.uniform(0.6, 1.3)
    saturation = 0 if rng.random() < 0.12 else rng.uniform(0.45, 1.2)
    shown = _regraded(pixels, ink + (paper - ink) * tones, saturation)
    sheen = clouds(rng, side, side, *rng.integers(2, 7, 2)).clip(0) * rng.exponential(10)
    if rng.random() < 0.2:
        sheen += _waves(rng, side, 2.5, 10) * rng.uniform(1, 6)
    return np.asarray(shown + cv2.merge([sheen] * 3))


def _extent(rng: Generator, centre: Floats, face_px: float) -> Floats:
    """A phone, a photograph, a sheet or a television around the face, seen a little askew."""
    kind = rng.random()
    if kind < 0.45:
        reach = rng.uniform((0.6, 0.9, 0.6, 0.9), (1.6, 3, 1.6, 2.2))
    elif kind < 0.8:
        reach = rng.uniform((0.7, 0.75, 0.7, 0.8), (4, 1.9, 4, 2.6))
    else:
        reach = np.exp(rng.uniform(-0.4, 1.7, 4))
    left, top, right, bottom = reach * face_px
    quad = geometry.corners(left + right, top + bottom) - (left, top)
    quad += rng.normal(0, 0.035 * min(left + right, top + bottom), (4, 2))
    return centre + geometry.apply(geometry.rotation(rng.normal(0, 0.14)), quad)


def _cover(quad: Floats, side: int) -> Floats:
    mask = np.zeros((side, side), np.uint8)
    cv2.fillConvexPoly(mask, (quad * 16).astype(np.int32), 255, cv2.LINE_AA, 4)
    return mask.astype(np.float32) / 255


def attack(
    rooms: Rooms, side: int, centre: Floats, face_px: float, *, is_screen: bool
) -> tuple[Pixels, Floats]:
    """The scene, and how much of each pixel is print or screen."""
    rng, quad = rooms.rng, _extent(rooms.rng, centre, face_px)
    shown = (on_screen if is_screen else on_paper)(rng, rooms.with_person(side, centre, face_px))
    picture = cv2.convertScaleAbs(camera.blur(rng, shown.clip(0), rng.uniform(0, 1.1)))
    if rng.random() < 0.35:
        holder = centre + rng.normal((0, -0.3), (0.8, 0.4)) * face_px
        canvas = rooms.with_person(side, holder, face_px * rng.uniform(0.6, 1.2))
    else:
        canvas = rooms.room(side)
    canvas = cv2.convertScaleAbs(canvas, alpha=rng.uniform(0.3 if is_screen else 0.6, 1))
    if rng.random() < (0.9 if is_screen else 0.45):
        is_dark = is_screen and rng.random() < 0.88
        shade = colour(rng, 0, 45, 3) if is_dark else colour(rng, 150, 245, 5)
        width = max(round(face_px * np.exp(rng.uniform(-2.8, -0.6))), 1)
        for grown, ink in ((rng.integers(4), colour(rng, 20, 170, 8)), (0, shade)):
            outline = [(quad * 16).astype(np.int32)]
            cv2.polylines(canvas, outline, True, ink, int(width + grown), cv2.LINE_AA, 4)
    cover = _cover(quad, side)
    canvas = cv2.blendLinear(picture, canvas, cover, 1 - cover)
    for _ in range(rng.choice(3, p=(0.5, 0.35, 0.15))):
        clutter.hand(rng, canvas, quad)
    return canvas, cover


def filmed(rng: Generator, scene: Pixels, size: tuple[int, int]) -> Pixels:
    """Through a cheap camera: its exposure, white balance, flare, focus, noise and codec."""
    levels = np.arange(256)[:, None] / 255
    gain = np.exp(rng.normal((0.02, 0, -0.03), 0.06)) * rng.uniform(0.55, 1.25)
    curves = rng.exponential(7) + 255 * gain * levels ** rng.uniform(0.75, 1.3)
    picture = _regraded(scene, curves, rng.uniform(0.6, 1.25))
    light = np.exp(clouds(rng, scene.shape[1], len(scene), 3, 3) * rng.uniform(0, 0.15))
    picture = camera.blur(rng, picture * cv2.merge([light] * 3), rng.exponential(0.4))
    return camera.record(rng, cv2.resize(picture, size))


def washed_out(rng: Generator, scene: Pixels) -> Pixels:
    """A webcam's haze, flat tones and smoothing, which alone must not pass for a print's."""
    levels, black = np.arange(256)[:, None] / 255, rng.uniform(0, 50) + rng.normal(0, 3, 3)
    curves = black + (rng.uniform(190, 265) - black) * levels ** rng.uniform(0.65, 1.15)
    picture = camera.blur(rng, _regraded(scene, curves, rng.uniform(0.7, 1.2)), rng.uniform(0, 1))
    return cv2.convertScaleAbs(picture.clip(0))


def liveness_sample(rooms: Rooms) -> tuple[Pixels, Floats]:
    """The target is a map of where the print or screen is, and is all zero for a live face."""
    rng, side = rooms.rng, _DRAWN_PX
    face_px = side / rng.choice([4, rng.uniform(1.5, 4.3)], p=(0.25, 0.75))
    # A view is shifted to stay inside its frame, so the face need not be in the middle.
    centre = side / 2 + (rng.normal(0, 0.2, 2) * (side - face_px)).clip(-40, 40)
    if rng.random() < 0.5:
        scene, cover = attack(rooms, side, centre, face_px, is_screen=rng.random() < 0.62)
    else:
        scene, cover = rooms.with_person(side, centre, face_px), np.zeros((side, side), np.float32)
    scene = washed_out(rng, scene) if rng.random() < 0.6 else scene
    target = cv2.resize(cover, (MAP_CELLS, MAP_CELLS), interpolation=cv2.INTER_AREA)
    return filmed(rng, scene, (INPUT_PX, INPUT_PX)).transpose(2, 0, 1), target[None]
