"""Chooses the template that fits a document, and reads its fields and its table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from appliance.document.templates.alignment import Fit, align
from appliance.document.templates.cells import Cells
from appliance.document.templates.pieces import bounds, share_out
from appliance.document.templates.tables import read_rows
from appliance.document.templates.template import Mask, Template
from appliance.document.text.reading import Text
from appliance.document.text.sheet import rectangle
from appliance.document.text.transcript import Transcript
from appliance.values.spelling import convention
from engines.frame import Floats
from engines.store import EngineStore
from rules.findings import Box
from rules.tactical.record import Value


@dataclass(eq=False)
class Extraction:
    name: str
    template: Template
    fits: dict[int, Fit]  # by the page's number
    fields: dict[str, Value] = field(default_factory=dict)
    rows: list[dict[str, Value]] = field(default_factory=list)
    signatures: list[Box] = field(default_factory=list)


def field_boxes(fit: Fit) -> dict[Mask, Floats]:
    """Of those that are on this page."""
    boxes = {}
    for mask in fit.template.fields:
        footers = [
            k for k in fit.template.keywords if (k.place, k.text) == ("footer", mask.keyword)
        ]
        if footers:
            boxes[mask] = fit.moved_with(mask.box, footers)
        elif not fit.is_continuation:
            boxes[mask] = fit.placed(mask.box)
    return {mask: box for mask, box in boxes.items() if box is not None}


def best_fit(templates: Mapping[str, Template], pages: Sequence[Transcript]) -> Extraction | None:
    """The template with the most keywords in their places, less those that are not."""
    best, most = None, 0
    for name, template in templates.items():
        fits: dict[int, Fit] = {}
        for page in pages:
            if fit := align(template, page.lines, may_continue=bool(fits)):
                fits[page.number] = fit
        count = max(
            (2 * len(fit.found) - len(template.keywords) for fit in fits.values()), default=0
        )
        if fits and (best is None or count > most):
            best, most = Extraction(name, template, fits), count
    return best


def _doubted(value: Value, own: Sequence[Text], bare: Mapping[Mask, Floats]) -> Value:
    """A text that runs into an empty mask may hold that one's value, and one may go on below."""
    (left, top), (right, bottom) = bounds(each.quad for each in own)
    for mask, ((x0, y0), (x1, y1)) in bare.items():
        if min(right, x1) - max(left, x0) > own[0].height and y0 < (top + bottom) / 2 < y1:
            return Value(None, value.text, value.box, "ambiguous", f"it runs into {mask.name}")
    if isinstance(value.value, str) and value.value.endswith((",", "-")):
        return Value(None, value.text, value.box, "ambiguous", "it seems to go on below its mask")
    return value


def _read_fields(found: Extraction, fit: Fit, cells: Cells) -> None:
    boxes = field_boxes(fit)
    pieces: dict[int, list[Text]] = defaultdict(list)
    for index, text in share_out(cells.page.lines, fit.found.values(), list(boxes.values())):
        pieces[index].append(text)
    bare = {mask: box for at, (mask, box) in enumerate(boxes.items()) if not pieces[at]}
    for index, (mask, box) in enumerate(boxes.items()):
        if mask.type == "signature":
            found.signatures.append(cells.page.box(rectangle(*box.ravel())))
        elif mask.keyword or mask.name not in found.fields:
            place = cells.page.box(rectangle(*box.ravel()))
            value = cells.value(mask, pieces[index], box) or Value(None, "", place, "empty")
            found.fields[mask.name] = (
                _doubted(value, pieces[index], bare) if pieces[index] else value
            )


def extract(
    engines: EngineStore,
    templates: Mapping[str, Template],
    pages: Sequence[Transcript],
    today: date,
) -> Extraction | None:
    if (found := best_fit(templates, pages)) is None:
        return None
    for number, fit in found.fits.items():
        cells = Cells(engines, pages[number], convention(found.template.locale), today)
        _read_fields(found, fit, cells)
        found.rows += read_rows(fit, cells)
    lost = Value(None, status="unreadable", note="its keyword was not found")
    found.fields = {
        m.name: found.fields.get(m.name, lost)
        for m in found.template.fields
        if m.type != "signature"
    }
    return found
