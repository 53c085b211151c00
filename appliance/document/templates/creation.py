"""Makes a template from one example, and the boxes in which its values lie."""

from collections.abc import Iterator, Sequence

import numpy as np

from appliance.document.printed.captions import has_caption_word
from appliance.document.templates.alignment import sightings
from appliance.document.templates.pieces import bounds, is_within
from appliance.document.templates.template import Keyword, Mask, Place, Rect, Template
from appliance.document.text.reading import Text, in_reading_order
from appliance.document.text.transcript import Transcript, is_level
from appliance.errors import InputError
from appliance.values.spelling import convention
from engines import geometry
from engines.frame import Floats

# In heights of a line: how far a label may be from its mask, to the side and above.
_BESIDE, _ABOVE = 18, 1.6
_TITLE_HEIGHTS = 1.2


def _rect(box: Floats) -> Rect:
    x0, y0, x1, y1 = box.ravel().round(1).tolist()
    return x0, y0, x1, y1


def _on_sheet(page: Transcript, mask: Mask) -> Mask:
    """By the middles of its sides, so that a box on a skewed example does not swell."""
    x0, y0, x1, y1 = mask.box
    width, height = page.sheet.frame.size
    if x0 >= width or y0 >= height:
        raise InputError(
            f"the box of `{mask.name}` is outside the example, which is {width}×{height} pixels."
        )
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    middles = np.array([[x0, y], [x1, y], [x, y0], [x, y1]])
    on_sheet = geometry.apply(np.linalg.inv(page.sheet.transform), middles)
    return mask.model_copy(update={"box": _rect(bounds([on_sheet]))})


def _corners(mask: Mask) -> Floats:
    return np.reshape(mask.box, (2, 2))


def _labels(page: Transcript, masks: Sequence[Mask]) -> Iterator[Text]:
    """Each run of clear words, with no digit, that lies outside every mask."""
    for line in filter(is_level, page.lines):
        run: list[tuple[int, int]] = []
        for span in [*line.word_spans(), None]:
            word = line.part(*span) if span else None
            is_free = word and not any(is_within(word.centre, _corners(mask)) for mask in masks)
            if span and word and is_free and not any(map(str.isdigit, word.glyphs)):
                run.append(span)
                continue
            if (
                run
                and page.is_legible(label := line.part(run[0][0], run[-1][1]))
                and sum(map(str.isalpha, label.glyphs)) > 1
            ):
                yield label
            run = []


def _distance(label: Text, mask: Mask, is_beside: bool, is_right_to_left: bool) -> float:
    """As a share of how far a label may be. Infinite if it is not before the mask, or over it."""
    (x0, _), (x1, y1) = bounds([label.quad])
    left, top, right, bottom = mask.box
    if is_beside:
        gap = x0 - right if is_right_to_left else left - x1
        is_in_line = top < label.centre[1] < bottom and gap > -label.height
        return max(gap, 0) / label.height / _BESIDE if is_in_line else np.inf
    is_over = x0 < right and left < x1 and label.centre[1] < top
    return max(top - y1, 0) / label.height / _ABOVE if is_over else np.inf


def _may_be_a_name(label: Text) -> bool:
    """As the line over an address is. No template should hold that."""
    return (
        " " in label.text
        and label.text.istitle()
        and ":" not in label.text
        and not has_caption_word(label.text)
    )


def _label_of(
    mask: Mask, labels: Sequence[Text], sides: Sequence[bool], is_right_to_left: bool
) -> Text | None:
    distances = {
        label: min(
            _distance(label, mask, is_beside, is_right_to_left)
            for is_beside in ([True] if True in sides and _may_be_a_name(label) else sides)
        )
        for label in labels
    }
    return min(
        (label for label in labels if distances[label] < 1), key=distances.__getitem__, default=None
    )


def _header_of(column: Mask, labels: Sequence[Text]) -> Text | None:
    """Close headers are often found as one line, so only the words over the column are taken."""
    if label := _label_of(column, labels, [False], False):
        over = [
            s
            for s in label.word_spans()
            if column.box[0] < label.part(*s).centre[0] < column.box[2]
        ]
        return label.part(over[0][0], over[-1][1]) if over else label
    return None


def _named(page: Transcript, words: Sequence[str]) -> Iterator[Text]:
    for word in words:
        if not (seen := next(sightings(in_reading_order(word), page.lines), None)):
            raise InputError(f"the keyword `{word}` was not found on the example.")
        yield seen


def create(
    page: Transcript,
    fields: Sequence[Mask],
    columns: Sequence[Mask],
    words: Sequence[str],
    locale: str,
) -> Template:
    """With no `words`, its keywords are the masks' labels and the title. No value is kept."""
    fields, columns = ([_on_sheet(page, mask) for mask in masks] for masks in (fields, columns))
    labels = list(_labels(page, [*fields, *columns]))
    is_right_to_left = convention(locale).script in ("Arab", "Hebr")
    headers = {column.name: _header_of(column, labels) for column in columns}
    if lacking := [name for name, header in headers.items() if header is None]:
        raise InputError(
            f"no header was read over the column `{lacking[0]}`. Start its box just under one."
        )
    table_top = min((column.box[1] for column in columns), default=np.inf)
    own = {mask.name: _label_of(mask, labels, [True, False], is_right_to_left) for mask in fields}
    usual = np.median([line.height for line in page.lines])
    titles = [t for t in labels if t.height > _TITLE_HEIGHTS * usual and t.centre[1] < table_top]
    chosen = list(_named(page, words)) or [*titles[:1], *filter(None, own.values())]
    chosen += [label for label in own.values() if label and label.centre[1] > table_top]
    keywords: dict[Rect, Keyword] = {}
    for text in (*chosen, *filter(None, headers.values())):
        place: Place = (
            "header"
            if text in headers.values()
            else "footer"
            if text.centre[1] > table_top
            else "page"
        )
        box = _rect(bounds([text.quad]))
        keywords[box] = Keyword(text=text.glyphs.strip(), box=box, place=place)
    for at, mask in enumerate(fields):
        if mask.box[1] > table_top:
            if not (label := own[mask.name]):
                raise InputError(
                    f"`{mask.name}` lies under the table, and has no label to move with."
                )
            fields[at] = mask.model_copy(update={"keyword": label.glyphs.strip()})
    return Template(locale=locale, keywords=list(keywords.values()), fields=fields, columns=columns)
