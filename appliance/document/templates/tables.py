"""Finds a table's rows, however many there are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from appliance.document.templates.alignment import Fit
from appliance.document.templates.cells import Cells
from appliance.document.templates.pieces import bounds, in_bands, share_out
from appliance.document.templates.template import Mask
from appliance.document.text.reading import Text
from engines.frame import Floats
from rules.tactical.record import Value

Row = dict[int, list[Text]]  # by the column's index
# In heights of a line: how far below it a cell's next line lies at most, and the next row.
_NEXT_LINE, _NEXT_ROW = 1.45, 4.5


def column_boxes(fit: Fit, page_height: float) -> list[Floats]:
    """From under the header, down to the first footer or the page's end."""
    headers = [each for each in fit.template.keywords if each.place == "header"]
    footers = [bounds([text.quad])[0, 1] for k, text in fit.found.items() if k.place == "footer"]
    boxes = []
    for column in fit.template.columns:
        box = fit.moved_with(column.box, headers)
        box = fit.placed(column.box) if box is None else box
        box[1, 1] = min(footers, default=page_height)
        boxes.append(box)
    return boxes


def _level(row: Row, pick: int) -> float:
    return float(sorted(text.centre[1] for texts in row.values() for text in texts)[pick])


def _bands(fit: Fit, lines: Sequence[Text], boxes: list[Floats]) -> Iterator[Row]:
    for band in in_bands(share_out(lines, fit.found.values(), boxes)):
        row: Row = defaultdict(list)
        for index, text in band:
            row[index].append(text)
        yield row


def _starts_a_row(band: Row, columns: Sequence[Mask]) -> bool:
    """A cell's second line has no date or amount beside it, and no first cell."""
    typed = [at for at, column in enumerate(columns) if column.type in ("date", "amount")]
    if not typed:
        return 0 in band and len(band) > len(columns) / 2
    figures = ("".join(text.glyphs for text in band[at]) for at in typed if at in band)
    return any(not text.strip() or sum(map(str.isdigit, text)) >= len(text) / 4 for text in figures)


def _rows(bands: list[Row], columns: Sequence[Mask], top: float) -> list[Row]:
    """The table ends at the first wide gap. A line that starts no row joins the nearest."""
    height = float(np.median([text.height for band in bands for [text, *_] in band.values()]))
    levels = [top, *(_level(band, 0) for band in bands)]
    starts = [at for at, band in enumerate(bands) if _starts_a_row(band, columns)]
    pitch = np.median(np.diff([levels[at + 1] for at in starts])) if len(starts) > 2 else 0
    gaps = np.diff(levels)
    end = next(
        (at for at, gap in enumerate(gaps) if gap > max(_NEXT_ROW * height, 2.5 * pitch)),
        len(bands),
    )
    # A row may lack its date. It then fills every other column, and keeps a row's distance.
    worded = {at for at, column in enumerate(columns) if column.type == "text"}
    apart = 0.9 * min((gaps[at] for at in starts if at), default=np.inf)
    starts += [
        at
        for at, band in enumerate(bands)
        if len(worded) > 1 and worded <= {*band} and gaps[at] > apart
    ]
    rows = {at: bands[at] for at in sorted(starts) if at < end}
    owner = None
    for at in range(end):
        if at in rows:
            owner = rows[at]
            continue
        leads = at + 1 in rows and gaps[at + 1] < 0.75 * min(gaps[at], _NEXT_LINE * height)
        is_wrapped = gaps[at] < _NEXT_LINE * height or any(later > at for later in rows)
        owner = rows[at + 1] if leads else owner if is_wrapped else None
        if owner is not None:
            for index, texts in bands[at].items():
                owner[index] += texts
    return list(rows.values())


def read_rows(fit: Fit, cells: Cells) -> list[dict[str, Value]]:
    """An empty cell is left out."""
    columns, boxes = fit.template.columns, column_boxes(fit, cells.page.sheet.size[1])
    if not (bands := list(_bands(fit, cells.page.lines, boxes))):
        return []
    rows = []
    for row in _rows(bands, columns, min(box[0, 1] for box in boxes)):
        level = bounds(text.quad for texts in row.values() for text in texts)[:, 1]
        places = (np.column_stack([box[:, 0], level]) for box in boxes)
        values = {
            column.name: cells.value(column, row[at], place)
            for at, (column, place) in enumerate(zip(columns, places, strict=True))
            if column.type != "signature" and row.get(at)
        }
        rows.append({name: value for name, value in values.items() if value})
    return [row for row in rows if row]
