"""Every line of a page, each read by the recogniser that knows its script."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from appliance.document.page import Page
from appliance.document.text.levelling import level
from appliance.document.text.lines import MOST_LINES
from appliance.document.text.readers import general_readers
from appliance.document.text.reading import READER, SURE, Look, Text, read_lines
from appliance.document.text.sheet import Sheet
from appliance.errors import InputError
from engines import geometry
from engines.frame import Floats
from engines.store import EngineStore
from rules.findings import Box

_LEGIBLE, _WEAKEST_LETTER = 0.9, 0.4
_PARTLY_STRANGE, _MOSTLY_STRANGE = 0.4, 0.7


@dataclass(frozen=True, eq=False)
class Transcript:
    sheet: Sheet
    lines: list[Text]
    number: int  # of the page, from 0

    @cached_property
    def strangeness(self) -> float:
        """The share of the larger print that no reader knows. Tiny captions are often illegible."""
        level = [line for line in self.lines if is_level(line)]
        sizes = np.array([geometry.extent(line.quad) for line in level]).reshape(-1, 2)
        weights = (
            sizes[:, 0] * (sizes[:, 1] >= 0.9 * np.median(sizes[:, 1])) if level else sizes[:, 0]
        )
        return float(weights @ [merit(line) < _LEGIBLE for line in level] / (weights.sum() + 1))

    @property
    def has_unknown_script(self) -> bool:
        return self.strangeness > _PARTLY_STRANGE

    def is_legible(self, text: Text) -> bool:
        """Within another script, a word may pass for a Latin one, so more is asked there."""
        if self.strangeness > _MOSTLY_STRANGE and any(c.isalpha() for c in text.glyphs):
            return False
        if self.has_unknown_script:
            return merit(text) >= 0.97 and text.confidence >= SURE
        return merit(text) >= _LEGIBLE and text.confidence >= _WEAKEST_LETTER

    def box(self, quad: Floats) -> Box:
        return self.sheet.box(quad, self.number)


def is_level(text: Text) -> bool:
    """Unlike an overprint that runs across the page."""
    across, down = np.abs(text.quad[1] - text.quad[0])
    return bool(down < 0.2 * across)


def merit(text: Text) -> float:
    """A reader passes over what it does not know, so a bare stretch counts against it."""
    if not text.glyphs.strip():
        return 0
    width, height = geometry.extent(text.quad)
    gaps = np.diff([0, *text.places, 1]) * width / height
    unread = np.clip(gaps - 1.2, 0, None).sum() * height / width
    inked = text.chances[[glyph != " " for glyph in text.glyphs]]
    return float(inked.mean() * (1 - unread))


def transcribe(engines: EngineStore, page: Page, number: int) -> Transcript:
    engines.warm(READER)
    sheet, quads = level(engines, page)
    if len(quads) > MOST_LINES:
        raise InputError(f"page {number + 1} has more than {MOST_LINES} pieces of text.")
    # That has a reader of its own, which is far quicker and counts fillers right.
    quads = [quad for quad in quads if not page.is_in_the_mrz(sheet.in_frame(quad.mean(axis=0)))]
    lines = read_lines(engines[READER], sheet, quads, Look())
    for role in general_readers(engines)[1:]:
        others = read_lines(engines[role], sheet, quads, Look())
        lines = [max(pair, key=merit) for pair in zip(lines, others, strict=True)]
    return Transcript(sheet, lines, number)
