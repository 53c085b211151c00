"""Where an MRZ's fields lie in its picture."""

from bisect import bisect_right

import numpy as np

from appliance.document.mrz.layouts import LAYOUTS
from appliance.document.mrz.locate import Line
from appliance.document.mrz.reading import Reading
from appliance.document.text.sheet import box_around, rectangle
from engines.frame import Floats
from rules.findings import Box


def characters(line: Line, start: float, stop: float, reach: float = 0.8) -> Floats:
    """The quadrilateral around these, `reach` characters above and below the line's axis."""
    return np.asarray(
        line.start + rectangle(start, -reach, stop, reach) @ line.axes * line.pitch_px
    )


def field_boxes(reading: Reading, page: int) -> dict[str, Box]:
    assert reading.mrz is not None
    layout = LAYOUTS[reading.mrz.format]
    boxes: dict[str, Box] = {}
    for name, span in layout.spans.items():
        row = bisect_right(layout.starts, span.start) - 1
        start, stop = (
            min(at - layout.starts[row], layout.lengths[row]) for at in (span.start, span.stop)
        )
        box = box_around(characters(reading.lines[row], start, stop), page)
        boxes |= dict.fromkeys(("surname", "given_names") if name == "name" else [name], box)
    return boxes
