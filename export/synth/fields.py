"""Random values of one field, printed on crops of backgrounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from hijridate import Gregorian
from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from engines.frame import Pixels
from export.synth import camera
from export.synth.lettering import phrase_ink
from export.synth.textures import colour, guilloche, ornament, stamp, wash

DIGITS = {
    "latin": "0123456789",
    "arabic": "".join(map(chr, range(0x660, 0x66A))),
    "persian": "".join(map(chr, range(0x6F0, 0x6FA))),
}
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
# For the separators, which many Arabic fonts lack.
_SPARE_FONT = Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf")
# What follows a Hijri or a Gregorian date. The reader learns to pass over them.
_ERA_MARKS = ("\u0640\ufeeb", "\u0645")
_EM_PX = 64


@dataclass(frozen=True)
class Values:
    """Dates; or, with patterns, codes in which 9 is any digit and A any capital letter."""

    digits: str
    patterns: tuple[str, ...] = ()

    @property
    def alphabet(self) -> str:
        others = "".join(self.patterns).replace("9", "").replace("A", _LETTERS) or "/-"
        return "".join(dict.fromkeys(self.digits + others))

    def _date(self, rng: Generator) -> str:
        day = date(1930, 1, 1) + timedelta(int(rng.integers(42_000)))
        parts = day.timetuple()[:3]
        if self.digits != DIGITS["latin"] and rng.random() < 0.5:
            parts = Gregorian(*parts).to_hijri().datetuple()
        width = 2 if rng.random() < 0.75 else 1
        texts = [f"{part:0{width}}" for part in parts][:: rng.choice([1, -1])]
        return str(rng.choice(["/", "/", "-"])).join(texts)

    def draw(self, rng: Generator) -> str:
        """As it stands, from left to right."""
        choices = {"9": DIGITS["latin"], "A": _LETTERS}
        pattern = self.patterns[rng.integers(len(self.patterns))] if self.patterns else ""
        text = "".join(rng.choice([*choices.get(c, c)]) for c in pattern) or self._date(rng)
        return text.translate(str.maketrans(DIGITS["latin"], self.digits))


@cache
def _face(path: Path) -> FT2Font:
    return FT2Font(str(path))


def has_glyphs(path: Path, characters: str) -> bool:
    try:
        return all(_face(path).get_char_index(ord(c)) for c in characters)
    # FreeType's answer to a file that is no font.
    except RuntimeError:
        return False


def family(path: Path) -> str:
    return str(_face(path).family_name)


@cache
def glyph(path: Path, character: str) -> Pixels:
    """Its ink, cut to its width, on a canvas whose baseline is the same for all."""
    source = path if has_glyphs(path, character) else _SPARE_FONT
    font = ImageFont.truetype(source, _EM_PX, layout_engine=ImageFont.Layout.BASIC)
    canvas = Image.new("L", (2 * _EM_PX, 2 * _EM_PX))
    ImageDraw.Draw(canvas).text((_EM_PX // 2, 1.4 * _EM_PX), character, 255, font, anchor="ls")
    left, _, right, _ = canvas.getbbox() or (0, 0, _EM_PX // 3, 0)
    return np.asarray(canvas)[:, max(left - 3, 0) : right + 3]


def _ink(rng: Generator, text: str, font: Path, variety: float) -> Pixels:
    """`variety` bends each glyph and changes its weight, as another typeface would."""
    gap, is_fixed = rng.uniform(0, 14), rng.random() < 0.4
    glyphs = [glyph(font, character) for character in text]
    pitch, pieces = max(each.shape[1] for each in glyphs), []
    for each in glyphs:
        spare = int((pitch - each.shape[1]) * is_fixed * 0.8 + gap) // 2
        each = np.pad(each, ((0, 0), (spare, spare)))
        pieces.append(cv2.resize(each, None, fx=np.exp(rng.normal(0, 0.12 * variety)), fy=1))
    ink = np.hstack(pieces)
    ys, xs = np.mgrid[: ink.shape[0], : ink.shape[1]].astype(np.float32)
    knots = rng.normal(0, rng.uniform(0, 2.2) * variety, (8, ink.shape[1] // 16 + 2, 2))
    bends = cv2.resize(knots.astype(np.float32), ink.shape[::-1], interpolation=cv2.INTER_CUBIC)
    slant = float(rng.normal(0, 0.09 * variety)) * (ys - 1.1 * _EM_PX)
    ink = cv2.remap(ink, xs + bends[..., 0] + slant, ys + bends[..., 1], cv2.INTER_LINEAR)
    bold = cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3)))
    ink = cv2.addWeighted(bold, share := rng.random() * min(variety, 1), ink, 1 - share, 0)
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + max(height, 1), x : x + max(width, 1)]


def field_picture(
    rng: Generator, text: str, font: Path, backgrounds: Sequence[Pixels], variety: float = 0
) -> Pixels:
    """With margins from a detector's tight box to a loosely drawn mask."""
    mark = str(rng.choice(_ERA_MARKS))
    is_marked = not text.isascii() and rng.random() < 0.2 and has_glyphs(font, mark)
    ink = _ink(rng, mark * is_marked + text, font, variety)
    scale = rng.uniform(18, 40) / len(ink)
    stretch = np.exp(rng.normal(0, 0.05 + 0.1 * variety))
    ink = cv2.resize(ink, None, fx=scale * stretch, fy=scale, interpolation=cv2.INTER_AREA)
    left, right, top, bottom = (rng.uniform(0.08, (0.9, 0.9, 0.45, 0.45)) * len(ink)).astype(int)
    ink = np.pad(ink, ((top, bottom), (left, right)))
    height, width = ink.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 0.5), 1)
    paper = backgrounds[int(rng.integers(len(backgrounds)))]
    zoom = min(rng.uniform(0.7, 1.4), paper.shape[1] / width, paper.shape[0] / height)
    across, down = max(int(width * zoom), 1), max(int(height * zoom), 1)
    x, y = rng.integers((paper.shape[1] - across + 1, paper.shape[0] - down + 1))
    picture = cv2.resize(paper[y : y + down, x : x + across], (width, height))
    if variety:
        picture = np.ascontiguousarray(picture[:: rng.choice([1, -1]), :, rng.permutation(3)])
    stamp(picture, cv2.warpAffine(ink, turn, (width, height)), 0, 0, colour(rng, 0, 70, 15))
    return camera.record(rng, camera.blur(rng, picture.astype(np.float32), rng.uniform(0, 1)))


def watermarked(rng: Generator, width: int = 900, height: int = 600) -> Pixels:
    """Security paper, which stands in for a site's own in the tests and the benchmarks."""
    paper = wash(rng, width, height, colour(rng, 195, 245, 12), 12)
    stamp(paper, ornament(rng, width, height) // 3, 0, 0, colour(rng, 120, 200))
    stamp(paper, guilloche(rng, width, height), 0, 0, colour(rng, 120, 190))
    words: Pixels = np.zeros((height, width), np.uint8)
    for top in range(0, height - (size := int(rng.integers(40, 110))), size):
        words[top : top + size] = phrase_ink(rng, width, size)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-40, 40), 1)
    words = cv2.warpAffine(words, turn, (width, height), borderMode=cv2.BORDER_WRAP)
    stamp(paper, (words * rng.uniform(0.5, 0.9)).astype(np.uint8), 0, 0, colour(rng, 110, 180, 35))
    return paper
