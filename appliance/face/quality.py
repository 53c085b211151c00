"""How good a picture of a face is. It never looks at the portrait that the face will meet."""

from dataclasses import dataclass

import cv2
import numpy as np

from appliance.face.detection import Face
from appliance.face.eyes import are_shut
from engines import geometry
from engines.engine import Engine
from engines.frame import Pixels, View
from rules.facts import Gap

_PATCH_PX = 64
# Brow to mouth and cheek to cheek, in an aligned face.
_PATCH_TO_ALIGNED = geometry.translation(24, 36)
_ALIGNED_EYE_DISTANCE_PX = 35.2

_LEAST_EYE_DISTANCE_PX = 24
_LARGEST_YAW = 0.4
_LARGEST_PITCH = 0.2
_LARGEST_ROLL_DEGREES = 30
_LEAST_SHARPNESS = 0.36
_BRIGHTNESS_RANGE = (30, 230)


@dataclass(frozen=True)
class Quality:
    fault: Gap | None
    rank: float  # higher is better


def grey_patch(face: Face) -> Pixels:
    view = View(face.frame, face.alignment @ _PATCH_TO_ALIGNED)
    return cv2.cvtColor(view.render((_PATCH_PX, _PATCH_PX), border="edge"), cv2.COLOR_RGB2GRAY)


def _pose(face: Face) -> tuple[float, float, float]:
    """Yaw and pitch as shifts of nose and eyes from their frontal places; roll in degrees."""
    left, right, nose, *mouth = face.points @ [1, 1j]
    eyes, across = (left + right) / 2, right - left
    nose, chin = (nose - eyes) / across, (np.mean(mouth) - eyes) / across
    depth = nose.imag / max(chin.imag, 1e-3)
    roll = np.angle(across / ((face.box[1] - face.box[0]) @ [1, 1j]), deg=True)
    top_left, bottom_left = face.box[[0, 3]] @ [1, 1j]
    eye_height = ((eyes - top_left) / (bottom_left - top_left)).real
    pitch = max(abs(depth - 0.55), 1.5 * abs(eye_height - 0.39))
    return abs(nose.real - chin.real * depth), pitch, abs(float(roll))


def _eye_distance_px(face: Face) -> float:
    """As it would be from the front."""
    return float(np.hypot(*face.alignment[:2, 0])) * _ALIGNED_EYE_DISTANCE_PX


def sharpness_of(patch: Pixels) -> float:
    """Fine detail over coarser detail, so that skin tone and exposure cancel out."""
    values = patch.astype(np.float32)
    fine, middle, coarse = (
        cv2.GaussianBlur(values, (0, 0), s)[4:-4, 4:-4] for s in (0.7, 1.4, 2.8)
    )
    return float(cv2.norm(fine, middle) / (cv2.norm(middle, coarse) + 1))


def assess(eyes: Engine, face: Face) -> Quality:
    patch = grey_patch(face)
    brightness, sharpness = cv2.mean(patch)[0], sharpness_of(patch)
    yaw, pitch, roll = _pose(face)
    margin_px = min(face.points.min(), (face.frame.size - face.points).min())
    faults = {
        Gap.FACE_TOO_SMALL: _eye_distance_px(face) < _LEAST_EYE_DISTANCE_PX,
        Gap.FACE_CUT_OFF: margin_px < 0.18 * face.size_px,
        Gap.FACE_BADLY_LIT: not _BRIGHTNESS_RANGE[0] < brightness < _BRIGHTNESS_RANGE[1],
        Gap.FACE_TURNED: not (
            yaw < _LARGEST_YAW and pitch < _LARGEST_PITCH and roll < _LARGEST_ROLL_DEGREES
        ),
        Gap.FACE_BLURRED: sharpness < _LEAST_SHARPNESS,
    }
    rank = face.score - yaw - 2 * pitch - roll / 180 + min(sharpness, 0.6)
    fault = next((gap for gap, is_so in faults.items() if is_so), None)
    return Quality(fault or (Gap.EYES_SHUT if are_shut(eyes, face) else None), rank)
