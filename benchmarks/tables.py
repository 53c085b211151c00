"""Synthetic statements through one template each, against rapidocr on the example's fixed grid."""

import time
from collections import Counter
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
from matplotlib.font_manager import FontManager, FontProperties

from appliance.document.page import Page
from appliance.document.scan import Scan
from appliance.document.templates.creation import create
from appliance.document.templates.template import Template
from appliance.document.text.transcript import transcribe
from appliance.images.encode import png
from appliance.images.file import ImageFile
from appliance.lane.inspection import ROLES, Inspection
from appliance.report import Report
from appliance.unit.home import Home
from benchmarks.peers import ocr
from engines.frame import Frame, Pixels
from engines.store import EngineStore
from export.synth.statements import Layout, Row, scanned, statement, transactions

# Development used DejaVu and Noto, and seeds below 100.
TEST_FONTS = (
    "Liberation Sans",
    "Liberation Serif",
    "Carlito",
    "Caladea",
    "Open Sans",
    "Lato",
    "Liberation Mono",
    "Roboto",
)
TEST_SEED = 100
_ROWS = (1, 60, 7, 25, 2, 45, 12, 33)
_EXAMPLE_ROWS = 4


def template_for(engines: EngineStore, layout: Layout) -> Template:
    example = statement(layout, *transactions(np.random.default_rng(0), layout, _EXAMPLE_ROWS))
    page = transcribe(engines, Page(engines, Frame(example)), 0)
    return create(page, *layout.masks(_EXAMPLE_ROWS), (), layout.locale)


def examined(engines: EngineStore, template: Template, page: Pixels) -> Report:
    scan, templates = Scan([ImageFile("page", png(page))]), {"statement": template}
    return Inspection(engines, scan, date(2030, 6, 15), templates=templates).report(
        Home().profile("demo")
    )


def changed(rng: np.random.Generator, rows: list[Row]) -> int:
    """Alters one amount, and gives its row's number."""
    row = rows[at := int(rng.integers(len(rows)))]
    name = next(name for name in ("amount", "debit", "credit") if name in row)
    row[name] = Decimal(str(row[name])) + Decimal(1).scaleb(int(rng.integers(-2, 3)))
    return at + 1


def flagged_rows(report: Report) -> set[int]:
    findings = (each for check in report.checks for each in check.findings)
    return {each.row for each in findings if each.row and each.result == "failed"}


def _on_a_fixed_grid(layout: Layout, page: Pixels, rows: list[Row]) -> int:
    """Cells that are right, given the true pitch and the page's scale."""
    read, scale, cells = ocr()(png(page)), page.shape[1] / 1794, {}
    for box, text in zip(read.boxes, read.txts, strict=True):
        x, y = box.mean(axis=0) / scale - 70
        cells[round((y - layout.top_px) / layout.pitch_px), np.searchsorted(layout.edges, x)] = text
    return sum(
        cells.get((number, layout.columns.index(name) + 1)) == layout.written(value)
        for number, row in enumerate(rows, 1)
        for name, value in row.items()
    )


def main(
    fonts: tuple[str, ...] = TEST_FONTS, seed: int = TEST_SEED, with_peer: bool = True
) -> None:
    engines, counts = Home().engines().warm(*ROLES), Counter[str]()
    for number, name in enumerate(fonts):
        rng = np.random.default_rng(seed + number)
        layout = Layout.draw(
            rng,
            Path(FontManager().findfont(FontProperties(family=[name]), fallback_to_default=False)),
        )
        template = template_for(engines, layout)
        for count in (_ROWS[number % len(_ROWS)], _ROWS[(number + 3) % len(_ROWS)]):
            fields, rows = transactions(rng, layout, count)
            forged, page = changed(rng, rows), scanned(rng, statement(layout, fields, rows))
            report = examined(engines, template, page)
            read = [{k: cell.value for k, cell in row.items()} for row in report.rows] + [
                {}
            ] * count
            errors = [
                (v, got.get(k))
                for row, got in zip(rows, read, strict=False)
                for k, v in row.items()
                if got.get(k) != v
            ]
            counts.update(
                cells=sum(map(len, rows)), pages=1, rows_counted=len(report.rows) == count
            )
            counts.update("unread" if got is None else "wrong" for _, got in errors)
            counts.update(
                flagged=forged in flagged_rows(report),
                also_flagged=len(flagged_rows(report) - {forged}),
            )
            started = time.perf_counter()
            counts.update(baseline_right=_on_a_fixed_grid(layout, page, rows) if with_peer else 0)
            times = f"{report.ms / 1000:.1f} s, rapidocr {time.perf_counter() - started:.1f} s"
            print(
                f"{name}, {layout.locale}, {count} rows: {times}; {len(errors)} errors", *errors[:4]
            )
    print(dict(counts), f"{1 - (counts['unread'] + counts['wrong']) / counts['cells']:.2%} right")


if __name__ == "__main__":
    main()
