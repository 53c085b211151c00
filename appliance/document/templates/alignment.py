"""Finds a template's keywords on a level page, and from them where its masks lie."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
from rapidfuzz import fuzz

from appliance.document.templates.template import Keyword, Template
from appliance.document.text.reading import Text
from engines.frame import Floats

_ALIKE = 82
_LEAST_SHARE = 0.7
_MOST_SIGHTINGS, _MOST_GUESSES = 6, 3000
# How far a keyword may lie from its place, in its own heights.
_SLACK = np.array([1.5, 0.8])


@dataclass(frozen=True, eq=False)
class Fit:
    template: Template
    scale: Floats  # along x and y
    shift: Floats
    found: dict[Keyword, Text]
    is_continuation: bool = False  # a later page, which repeats only the table's header

    def placed(self, box: Sequence[float]) -> Floats:
        """Its top left and its bottom right."""
        return np.asarray(np.reshape(box, (2, 2)) * self.scale + self.shift)

    def moved_with(self, box: Sequence[float], keywords: Sequence[Keyword]) -> Floats | None:
        """Up or down as far as these keywords have moved. None if none of them was found."""
        drops = [
            self.found[k].centre[1] - self.placed(k.box)[:, 1].mean()
            for k in keywords
            if k in self.found
        ]
        return self.placed(box) + np.array([0, np.median(drops)]) if drops else None


def sightings(text: str, lines: Sequence[Text]) -> Iterator[Text]:
    """Each piece of a line that spells this text, the best first. Its letters are as they stand."""
    wanted, scored = text.lower(), []
    for line in lines:
        glyphs = line.glyphs.lower()
        if len(glyphs) == len(line.glyphs) and len(glyphs) >= 0.75 * len(wanted):
            found = fuzz.partial_ratio_alignment(wanted, glyphs, score_cutoff=_ALIKE)
            if found and found.dest_end > found.dest_start:
                part = line.part(found.dest_start, found.dest_end)
                scored.append((found.score + 10 * len(part.glyphs) / len(glyphs), part))
    yield from (part for _, part in sorted(scored, key=lambda each: -each[0]))


def _solved(ours: Floats, theirs: Floats) -> tuple[Floats, Floats]:
    """Each axis has its own scale only where the keywords spread far enough along both."""
    a, b = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
    spreads = (a * a).sum(axis=0) + 1e-9
    scale = (a * b).sum(axis=0) / spreads
    if len(ours) < 4 or spreads.min() < 0.05 * spreads.max():
        scale = np.full(2, (a * b).sum() / spreads.sum())
    return scale, theirs.mean(axis=0) - ours.mean(axis=0) * scale


def _agreeing(
    keywords: Sequence[Keyword], seen: Mapping[Keyword, list[Text]], template: Template
) -> Fit | None:
    pairs = [(keyword, text) for keyword in keywords for text in seen[keyword]]
    if len(pairs) < 2:
        return None
    boxes = np.array([keyword.box for keyword, _ in pairs])
    ours, theirs = (boxes[:, :2] + boxes[:, 2:]) / 2, np.array([text.centre for _, text in pairs])
    heights, seen_heights = boxes[:, 3] - boxes[:, 1], np.array([text.height for _, text in pairs])

    def inliers(among: Sequence[int]) -> list[int]:
        scale, shift = _solved(ours[[*among]], theirs[[*among]])
        errors = (np.abs(ours * scale + shift - theirs) / _SLACK).max(axis=1) / seen_heights
        is_sized = (heights * scale[1] < 1.7 * seen_heights) & (
            seen_heights < 1.7 * heights * scale[1]
        )
        order = [at for at in errors.argsort()[::-1].tolist() if errors[at] < 1 and is_sized[at]]
        return list({pairs[at][0]: at for at in order}.values())

    guesses = (
        two for two in combinations(range(len(pairs)), 2) if pairs[two[0]][0] != pairs[two[1]][0]
    )
    best = max(map(inliers, islice(guesses, _MOST_GUESSES)), key=len, default=[])
    best = max(inliers(best), best, key=len) if len(best) > 1 else best
    if len(best) < max(_LEAST_SHARE * len(keywords), 2):
        return None
    return Fit(template, *_solved(ours[best], theirs[best]), dict(pairs[at] for at in best))


def align(template: Template, lines: Sequence[Text], *, may_continue: bool = False) -> Fit | None:
    """None unless most of its keywords lie as they did on the example."""
    seen = {k: list(islice(sightings(k.text, lines), _MOST_SIGHTINGS)) for k in template.keywords}
    fit = _agreeing([k for k in seen if k.place != "footer"], seen, template)
    headers = [k for k in seen if k.place == "header"]
    table = _agreeing(headers, seen, template)
    if fit is None and table:
        # The table starts wherever the text above it ends.
        above = [k for k in seen if k.place == "page"]
        fit = _agreeing(above, seen, template)
        if fit is None and may_continue:
            fit = Fit(template, table.scale, table.shift, {}, is_continuation=True)
    if fit is None:
        return None
    if table and not fit.found.keys() & table.found.keys():
        fit.found.update(table.found)
    top = max((text.centre[1] for k, text in fit.found.items() if k.place == "header"), default=0)
    for keyword in (k for k in seen if k.place == "footer"):
        x = fit.placed(keyword.box)[:, 0].mean()
        near = [
            t
            for t in seen[keyword]
            if t.centre[1] > top and abs(t.centre[0] - x) < _SLACK[0] * t.height
        ]
        if near:
            fit.found[keyword] = max(near, key=lambda text: text.centre[1])
    return fit
