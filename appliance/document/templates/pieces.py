"""Shares a page's words out among masks. One line may run through several."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from appliance.document.text.reading import Text
from appliance.document.text.transcript import is_level
from engines.frame import Floats

_KEYWORD = -1
# A longer value than the example's goes on past its mask, at gaps no wider than this many heights.
_WORD_GAP = 1.0


def is_within(point: Floats, box: Floats) -> bool:
    return bool(box[0, 0] <= point[0] <= box[1, 0] and box[0, 1] <= point[1] <= box[1, 1])


def bounds(quads: Iterable[Floats]) -> Floats:
    points = np.vstack(list(quads))
    return np.array([points.min(axis=0), points.max(axis=0)])


def _spread(line: Text, spans: list[tuple[int, int]], owners: list[int | None]) -> None:
    """A word that is in no mask goes with a close neighbour that is, unless it is a caption."""
    heights = (line.quad[1, 0] - line.quad[0, 0]) / line.height
    for step in (1, -1):
        for at in list(range(len(spans)))[::step][1:]:
            left, right = sorted((spans[at], spans[at - step]))
            gap = (line.places[right[0]] - line.places[left[1] - 1]) * heights
            is_caption = ":" in (line.glyphs[spans[at][0]], line.glyphs[spans[at][1] - 1])
            if (
                owners[at] is None
                and owners[at - step] != _KEYWORD
                and gap < _WORD_GAP
                and not is_caption
            ):
                owners[at] = owners[at - step]


def share_out(
    lines: Sequence[Text], keywords: Iterable[Text], boxes: Sequence[Floats]
) -> Iterator[tuple[int, Text]]:
    """Each run of words within a box, with the box's index. Keywords are in none."""
    labels = [bounds([each.quad]) for each in keywords]

    def owner(word: Text) -> int | None:
        if any(is_within(word.centre, label) for label in labels):
            return _KEYWORD
        return next((at for at, box in enumerate(boxes) if is_within(word.centre, box)), None)

    for line in filter(is_level, lines):
        spans = line.word_spans() or [(0, 0)]
        owners = [owner(line.part(*span) if span[1] else line) for span in spans]
        _spread(line, spans, owners)
        for index, group in groupby(zip(owners, spans, strict=True), key=lambda pair: pair[0]):
            own = [span for _, span in group]
            if index not in (None, _KEYWORD):
                yield index, line if len(own) == len(spans) else line.part(own[0][0], own[-1][1])


def in_bands(pieces: Iterable[tuple[int, Text]]) -> list[list[tuple[int, Text]]]:
    """Those that stand side by side, from the top down, and each band from the left."""
    bands: list[list[tuple[int, Text]]] = []
    for piece in sorted(pieces, key=lambda piece: piece[1].centre[1]):
        level = np.mean([text.centre[1] for _, text in bands[-1]]) if bands else -np.inf
        if piece[1].centre[1] - level > 0.45 * piece[1].height:
            bands.append([])
        bands[-1].append(piece)
    return [sorted(band, key=lambda piece: piece[1].centre[0]) for band in bands]
