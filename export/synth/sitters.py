"""Studio portraits, aligned and cut from their backdrops, from which face samples are drawn."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from appliance.errors import InputError
from appliance.face.detection import Face, subject
from appliance.images.decode import decode
from appliance.images.file import ImageFile
from appliance.images.footage import pictures_among, spread
from engines import geometry
from engines.engine import Engine
from engines.frame import Floats, Frame, Pixels, View
from export.synth.textures import clouds

# A sitter's picture is twice the scale of an aligned face, with room for hair and neck.
_SIZE = (448, 544)
FROM_ALIGNED = geometry.scaling(2) @ geometry.translation(56, 64)
_FEWEST, _MOST = 10, 2000


@dataclass(frozen=True, eq=False)
class Sitter:
    frame: Frame
    matte: Frame  # of head, hair and bare neck
    eyes: Floats


def _matte(pixels: Pixels) -> Pixels:
    """Skin is warmer than a plain, light backdrop or shirt, and hair is darker."""
    red, _, blue = cv2.split(cv2.GaussianBlur(pixels, (0, 0), 1.2).astype(np.float32))
    backdrop = np.median(red[: _SIZE[1] // 2, [8, -8]])
    mask = ((red - blue > 14) | (red < 0.62 * backdrop)).astype(np.uint8)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    solid = cv2.drawContours(mask * 0, sorted(outlines, key=cv2.contourArea)[-1:], -1, 255, -1)
    return cv2.GaussianBlur(cv2.erode(solid, np.ones((5, 5), np.uint8)), (0, 0), 1.2)


def _sitter(face: Face) -> Sitter:
    to_frame = face.alignment @ np.linalg.inv(FROM_ALIGNED)
    pixels = View(face.frame, to_frame).render(_SIZE, border="edge")
    eyes = geometry.apply(np.linalg.inv(to_frame), face.points[:2])
    return Sitter(Frame(pixels), Frame(_matte(pixels)), eyes)


def read_sitters(detector: Engine, folder: Path) -> list[Sitter]:
    paths = spread(pictures_among(folder.rglob("*")), _MOST)
    faces = (subject(detector, decode(ImageFile.read(path))) for path in paths)
    sitters = [_sitter(face) for face in faces if face]
    if len(sitters) < _FEWEST:
        advice = f"Give {_FEWEST} or more frontal portraits, on a plain, light backdrop"
        raise InputError(f"{len(sitters)} faces are too few to train on. {advice}.", folder)
    return sitters


def jitter(rng: Generator, centre: tuple[float, float], amount: float = 1) -> Floats:
    """A small turn, stretch and shift about `centre`, mirrored half of the time."""
    change = np.eye(3)
    change[:2] += rng.normal(0, amount, (2, 3)) * (0.04, 0.04, 2)
    mirror = geometry.scaling(int(rng.choice([-1, 1])), 1)
    about = geometry.translation(*centre)
    return np.asarray(about @ change @ mirror @ np.linalg.inv(about))


def relit(rng: Generator, pixels: Pixels) -> Floats:
    """Another complexion, under light from another side."""
    height, width = pixels.shape[:2]
    depth = rng.uniform(0.8, 1.7) * np.exp(rng.normal(0, 0.04, 3))
    curve = 255 * (np.arange(256)[:, None] / 255) ** depth * rng.uniform(0.65, 1.1)
    toned = cv2.LUT(pixels, curve.astype(np.float32)[None])
    light = np.exp(clouds(rng, width, height, *rng.integers(2, 8, 2)) * rng.uniform(0, 0.3))
    return np.asarray(toned * cv2.merge([light] * 3))


def spectacles(rng: Generator, pixels: Floats, eyes: Floats) -> None:
    """Rims, and at times a reflection in the lenses."""
    apart = float(np.linalg.norm(eyes[1] - eyes[0]))
    size = tuple(apart * rng.uniform((0.7, 0.45), (0.95, 0.8)))
    drop, shade = apart * rng.uniform(-0.03, 0.15), [float(rng.choice([10, 30, 70, 160]))] * 3
    thickness = max(round(apart * rng.uniform(0.015, 0.08)), 1)
    shine = np.zeros_like(pixels)
    for x, y in eyes:
        cv2.ellipse(pixels, ((x, y + drop), size, 0), shade, thickness)
        spot = (tuple(rng.normal((x, y), 0.12 * apart)), tuple(rng.uniform(0.2, 0.7, 2) * size), 0)
        cv2.ellipse(shine, spot, rng.uniform(0, (50, 60, 110)).tolist(), -1)
    if rng.random() < 0.4:
        pixels += cv2.blur(shine, (3, 3))
