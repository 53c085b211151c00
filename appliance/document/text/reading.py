"""Reads lines of any length with a recogniser whose input has one size."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

import cv2
import numpy as np
from bidi import get_display

from appliance.document.text.sheet import Sheet
from engines import geometry
from engines.engine import Engine, Outputs
from engines.frame import Floats, Frame, Pixels, View

READER = "text_reader"
SURE = 0.9
_OVERLAP_HEIGHTS = 1.5
_LONGEST_HEIGHTS = 150
_LINES_AT_ONCE = 32
# Letters: a line of Arabic digits alone is read as it stands.
_RIGHT_TO_LEFT = re.compile("[\u05d0-\u05ea\u0620-\u064a\u066e-\u06d3]")


@dataclass(frozen=True)
class Look:
    """How a line is shown to the reader. A second look that differs errs differently."""

    squeeze: float = 0.8  # it is narrowed as far as this, where that saves an inference
    stretch: float = 1
    is_bleached: bool = False  # coloured overprint is taken out, and black print stays
    trim: float = 0  # of its height, above and below


# In one inference, however long it is.
WHOLE = Look(squeeze=0)


def in_reading_order(glyphs: str) -> str:
    """From the order in which they stand, and back: Arabic is reversed, and its numbers are not."""
    shown = " ".join(glyphs.split())
    return str(get_display(shown, base_dir="R")) if _RIGHT_TO_LEFT.search(shown) else shown


@dataclass(frozen=True, eq=False)
class Text:
    """Characters as they stand from left to right."""

    quad: Floats
    glyphs: str = field(repr=False)
    chances: Floats
    places: Floats  # along the quad, from 0 to 1

    @property
    def text(self) -> str:
        return in_reading_order(self.glyphs)

    @property
    def confidence(self) -> float:
        """That of its weakest character."""
        return min(
            (p for c, p in zip(self.glyphs, self.chances.tolist(), strict=True) if c != " "),
            default=0,
        )

    @property
    def centre(self) -> Floats:
        return np.asarray(self.quad.mean(axis=0))

    @property
    def height(self) -> float:
        return geometry.extent(self.quad)[1]

    def part(self, start: int, stop: int) -> "Text":
        edges = [0, *((self.places[1:] + self.places[:-1]) / 2), 1]
        left, right = edges[start], edges[stop]
        ends = np.array([[left], [right]])
        top, bottom = (
            self.quad[a] + ends * (self.quad[b] - self.quad[a]) for a, b in ((0, 1), (3, 2))
        )
        places = (self.places[start:stop] - left) / max(right - left, 1e-6)
        quad = np.vstack([top, bottom[::-1]])
        return Text(quad, self.glyphs[start:stop], self.chances[start:stop], places)

    def word_spans(self) -> list[tuple[int, int]]:
        """A caption's colon ends a word, with or without a space after it."""
        return [word.span() for word in re.finditer(r"\S*?[^\W\d]:(?=\S)|\S+", self.glyphs)]

    def words(self) -> list["Text"]:
        return [self.part(*span) for span in self.word_spans()]


def bleached(pixels: Pixels) -> Pixels:
    lightest = cv2.normalize(
        np.maximum.reduce(cv2.split(pixels)), np.empty(0), 0, 255, cv2.NORM_MINMAX
    )
    return cv2.cvtColor(lightest, cv2.COLOR_GRAY2RGB)


def strip(reader: Engine, sheet: Sheet, quad: Floats, look: Look) -> Pixels:
    """The line at the reader's height."""
    (window, height), (long, high) = reader.size, geometry.extent(quad)
    kept = 1 - 2 * look.trim
    width = min(long / max(high * kept, 1) * look.stretch, _LONGEST_HEIGHTS) * height
    overlap = _OVERLAP_HEIGHTS * height
    windows = max(math.ceil((width * look.squeeze - overlap) / (window - overlap)), 1)
    size = max(round(min(width, windows * (window - overlap) + overlap)), 1), height
    whole = geometry.corners(size[0], height / kept) - (0, height / kept * look.trim)
    view = View(sheet.frame, sheet.transform @ geometry.between(whole, quad))
    pixels = view.render(size, border="edge")
    return bleached(pixels) if look.is_bleached else pixels


def _windows(reader: Engine, pixels: Pixels) -> list[tuple[int, View]]:
    (window, height), width = reader.size, pixels.shape[1]
    overlap = _OVERLAP_HEIGHTS * height
    count = max(math.ceil((width - overlap) / (window - overlap) - 1e-3), 1)
    spare = max(window - width, 0)
    if reader.model.entry.input.border == "edge":
        padded = cv2.copyMakeBorder(pixels, 0, 0, 0, spare, cv2.BORDER_REPLICATE)
    else:
        padded = cv2.copyMakeBorder(pixels, 0, 0, 0, spare, cv2.BORDER_CONSTANT, value=(128,) * 3)
    frame, starts = Frame(padded), np.linspace(0, width + spare - window, count).round()
    return [(int(start), View(frame, geometry.translation(start, 0))) for start in starts]


def whole_view(reader: Engine, sheet: Sheet, quad: Floats) -> View:
    """What a field's reader is given, in training and in use."""
    return _windows(reader, strip(reader, sheet, quad, WHOLE))[0][1]


def _frames(outputs: Outputs, start: int, window: int) -> Floats:
    """Each frame's place in pixels, best class and its probability."""
    rows, columns = outputs["rows"], outputs["columns"]
    places = start + (np.arange(len(rows)) + 0.5) * window / len(rows)
    best = rows.argmax(axis=1) * rows.shape[1] + columns.argmax(axis=1)
    return np.column_stack([places, best, rows.max(axis=1)])


def _seam(left: Floats, right: Floats) -> float:
    """A place in the overlap that is as far as can be from any character in either window."""
    start, stop = right[0, 0], left[-1, 0]
    marks = np.concatenate([each[each[:, 1] > 0, 0] for each in (left, right)] + [[-1e6]])
    places = np.linspace(start + (stop - start) / 4, stop - (stop - start) / 4, 25)
    return float(places[np.abs(places[:, None] - marks).min(axis=1).argmax()])


def _spelled(windows: list[Floats], alphabet: str, quad: Floats, width: int) -> Text:
    seams = [-math.inf, *(_seam(*pair) for pair in pairwise(windows)), math.inf]
    glyphs: list[tuple[str, float, float]] = []
    for frames, (start, stop) in zip(windows, pairwise(seams), strict=True):
        for run in np.split(frames, np.flatnonzero(np.diff(frames[:, 1])) + 1):
            place, index = run[:, 0].mean(), int(run[0, 1])
            if 0 < index <= len(alphabet) and start <= place < stop:
                glyphs.append((alphabet[index - 1], run[:, 2].max(), min(place / width, 1)))
    chances, places = (np.array([glyph[at] for glyph in glyphs]) for at in (1, 2))
    return Text(quad, "".join(glyph[0] for glyph in glyphs), chances, places)


def _read(reader: Engine, sheet: Sheet, quads: Sequence[Floats], look: Look) -> Iterator[Text]:
    strips = [strip(reader, sheet, quad, look) for quad in quads]
    windows = [_windows(reader, pixels) for pixels in strips]
    outputs = iter(reader.run([view for each in windows for _, view in each]))
    for quad, pixels, own in zip(quads, strips, windows, strict=True):
        pairs = zip(own, islice(outputs, len(own)), strict=True)
        frames = [_frames(each, start, reader.size[0]) for (start, _), each in pairs]
        yield _spelled(frames, reader.model.entry.alphabet, quad, pixels.shape[1])


def read_lines(reader: Engine, sheet: Sheet, quads: Sequence[Floats], look: Look) -> list[Text]:
    groups = (quads[at : at + _LINES_AT_ONCE] for at in range(0, len(quads), _LINES_AT_ONCE))
    return [text for group in groups for text in _read(reader, sheet, group, look)]
