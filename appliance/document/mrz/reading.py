"""Characters and their probabilities to an MRZ, or to the reason for declining."""

from dataclasses import dataclass
from datetime import date
from itertools import islice, product

import numpy as np

from appliance.document.mrz.layouts import ALPHABET, FILLER, LAYOUTS, SEXES, Layout, layout_of
from appliance.document.mrz.locate import Line
from appliance.document.mrz.parse import parse, wrap
from appliance.document.mrz.strip import BLANK, Strip
from engines.frame import Floats
from rules.facts import Gap, Mrz

# At 5.5 pixels a character and below, names have been misread with confidence.
SMALLEST_PITCH_PX = 6
# No check digit covers names, states or sex, so each of their characters must be this sure.
_SURE = 0.9
_PLAUSIBLE = 0.5
_MOST_DOUBTFUL = 3
_FIRST_LETTERS = "".join({letter for layout in LAYOUTS for letter in layout.first_letters})
# Twins that the format tells apart wherever it allows only digits or only letters.
_TWINS = [(ALPHABET.index(digit), ALPHABET.index(letter)) for digit, letter in ("0O", "1I")]


@dataclass(frozen=True, eq=False)
class Reading:
    """`mrz` is the best guess. It is to be believed only where there is no `gap`."""

    gap: Gap | None
    mrz: Mrz | None = None
    lines: tuple[Line, ...] = ()
    confidence: float = 0
    repairs: tuple[str, ...] = ()

    @property
    def fact(self) -> Mrz | Gap:
        return self.gap or self.mrz or Gap.NO_MRZ

    @property
    def valid(self) -> bool:
        return self.gap is None and self.mrz is not None and not self.mrz.wrong_check_digits

    @property
    def merit(self) -> tuple[bool, bool, bool, bool, float]:
        return self.valid, self.gap is None, bool(self.mrz), bool(self.lines), self.confidence


def _spell(probabilities: Floats) -> str:
    return "".join(ALPHABET[index] for index in probabilities[:, :BLANK].argmax(axis=1))


def _padding(probabilities: Floats, name: range) -> list[int]:
    """No name goes on after three fillers."""
    is_filler = probabilities[:, ALPHABET.index(FILLER)] >= _SURE
    return next((list(range(at, name.stop)) for at in name[3:] if is_filler[at - 3 : at].all()), [])


def _apply_grammar(probabilities: Floats, layout: Layout) -> Floats:
    merged = probabilities.copy()
    digits, letters = list(layout.digit_positions), list(layout.letter_positions)
    for digit, letter in _TWINS:
        for positions, allowed, barred in ((digits, digit, letter), (letters, letter, digit)):
            merged[positions, allowed] += merged[positions, barred]
            merged[positions, barred] = 0
    # Where only a few unlike characters may stand, a plausible one need only beat the others.
    narrow = {0: _FIRST_LETTERS, layout.spans["sex"].start: SEXES}
    narrow |= dict.fromkeys(_padding(merged, layout.spans.get("name", range(0))), FILLER)
    for at, letters_allowed in narrow.items():
        legal = [ALPHABET.index(letter) for letter in letters_allowed]
        if merged[at, legal].max() >= _PLAUSIBLE:
            merged[at] *= np.isin(np.arange(merged.shape[1]), legal) / merged[at, legal].sum()
    return merged


def _is_settled(mrz: Mrz, probabilities: Floats, today: date) -> bool:
    """Every character is sure, or else the check digits rule out each rival reading."""
    characters = probabilities[:, :BLANK]
    best = characters.max(axis=1)
    doubtful = np.flatnonzero(best < _SURE)
    if not len(doubtful):
        return True
    if mrz.wrong_check_digits or best.min() < _PLAUSIBLE or len(doubtful) > _MOST_DOUBTFUL:
        return False
    text, length = list("".join(mrz.lines)), len(mrz.lines[0])
    choices = [
        np.argsort(-characters[at])[: 2 + (np.sort(characters[at])[-3] > 0.01)] for at in doubtful
    ]
    for rival in islice(product(*choices), 1, None):
        for at, index in zip(doubtful, rival, strict=True):
            text[at] = ALPHABET[index]
        if not parse(wrap("".join(text), length), today).wrong_check_digits:
            return False
    return True


def interpret(strips: list[Strip], today: date) -> Reading:
    lines = tuple(strip.line for strip in strips)
    seen = [_spell(strip.probabilities) for strip in strips]
    layout = layout_of(seen)
    if layout is None:
        return Reading(Gap.MRZ_UNREADABLE, lines=lines)
    probabilities = _apply_grammar(np.vstack([strip.probabilities for strip in strips]), layout)
    text = _spell(probabilities)
    mrz = parse(wrap(text, layout.length), today)
    repairs = tuple(
        f"line {at // layout.length + 1}, character {at % layout.length + 1}: {was} taken as {now}"
        for at, (was, now) in enumerate(zip("".join(seen), text, strict=True))
        if was != now
    )
    # The first 36 characters of a 44-character zone can pass for a whole zone.
    may_go_on = layout.length == 36 and not any(strip.ends_in_margin for strip in strips)
    gap = None if _is_settled(mrz, probabilities, today) and not may_go_on else Gap.MRZ_UNREADABLE
    if min(line.pitch_px for line in lines) < SMALLEST_PITCH_PX:
        gap = Gap.MRZ_TOO_SMALL
    return Reading(gap, mrz, lines, float(probabilities[:, :BLANK].max(axis=1).min()), repairs)
