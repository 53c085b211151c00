"""Templates, tables, `examine` and `anonymise`, on synthetic pages with PP-OCR."""

import csv
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import cv2
import numpy as np
import pytest
import zxingcpp
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from appliance.api.client import LaneError
from appliance.document.page import Page
from appliance.document.scan import Scan
from appliance.document.templates.creation import create
from appliance.document.templates.template import Mask, read_template, template_path
from appliance.document.text.transcript import transcribe
from appliance.images.encode import png
from appliance.lane.inspection import Inspection
from appliance.report import Report
from benchmarks.tables import changed, examined, flagged_rows, template_for
from bordergate.reports import as_csv
from bordergate.scratch import running_daemon
from engines.frame import Frame
from export.synth.specimen import GHOST_BOX
from export.synth.statements import Layout, scanned, statement, transactions
from rules.tactical.record import Value
from tests.support import TODAY, as_file, cli

FONT = Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf")
COLUMNS = ("date", "description", "debit", "credit", "balance")
LAYOUT = Layout("de_DE", "dd.MM.yyyy", COLUMNS, FONT, 21, 30, 320, "rows")
STORED = Path(__file__).parent / "stored/template-1.toml"
SLOW = pytest.mark.slow


def form(*lines):
    page = Image.new("RGB", (900, 640), "white")
    for row, cells in enumerate(lines):
        for x, text in zip((60, 380), cells, strict=False):
            ImageDraw.Draw(page).text(
                (x, 50 + 60 * row), text, "black", ImageFont.truetype(FONT, 26)
            )
    return np.array(page)


def certificate(name="Eriksson", born="25/04/1990", issued="30/04/1990"):
    title = ["Utopia birth certificate SPECIMEN"]
    return form(title, [f"Last name: {name}"], ["Date of birth", born], ["Date of issue", issued])


def values(rows):
    return [{name: cell.value for name, cell in row.items()} for row in rows]


def inspect(engines, home, *pages, **templates):
    scan = Scan([*map(as_file, pages)])
    return Inspection(engines, scan, TODAY, templates=templates).report(home.profile("demo"))


def results(report):
    return {check.name: (check.result, check.code) for check in report.checks}


def test_a_stored_template_reads_a_skewed_statement_and_the_changed_row_is_flagged(text_engines):
    rng = np.random.default_rng(1)
    fields, rows = transactions(rng, LAYOUT, 9)
    forged = changed(rng, rows)
    page = scanned(rng, statement(LAYOUT, fields, rows)[:900])
    report = examined(text_engines, read_template(STORED), page)
    assert values(report.rows) == rows and values([report.fields]) == [fields]
    assert flagged_rows(report) == {forged} and not report.is_sound


@SLOW
@pytest.mark.parametrize(("count", "turns"), [(1, 1), (60, 0), (3, 2)])
def test_any_number_of_rows_any_way_up(text_engines, count, turns):
    rng = np.random.default_rng(count)
    layout = replace(LAYOUT, locale="en_US", dates="MMM d, yyyy", ruling="grid")
    fields, rows = transactions(rng, layout, count)
    page = np.ascontiguousarray(np.rot90(scanned(rng, statement(layout, fields, rows)), turns))
    report = examined(text_engines, template_for(text_engines, layout), page)
    assert values(report.rows) == rows and report.is_sound


@SLOW
def test_a_table_runs_on_over_pages_and_a_cell_over_lines(text_engines, text_home):
    fields, rows = transactions(np.random.default_rng(3), LAYOUT, 5)
    first = statement(LAYOUT, fields, [rows[0], {"description": "Second line"}, rows[1]])[:430]
    second = statement(LAYOUT, fields, rows[2:])[280:700]
    pages = (np.pad(p, ((40, 300), (0, 0), (0, 0)), constant_values=252) for p in (first, second))
    report = inspect(text_engines, text_home, *pages, statement=read_template(STORED))
    rows[0]["description"] += " Second line"
    assert values(report.rows) == rows and report.is_sound


@SLOW
def test_a_template_from_one_example_through_the_command_and_the_daemon(text_home, tmp_path):
    pages = {
        "example": certificate(),
        "sound": scanned(np.random.default_rng(0), certificate("Lindqvist Sample")),
        "forged": certificate(born="25/04/1991"),
        "ambiguous": certificate(born="03/04/1990"),
    }
    for name, page in pages.items():
        (tmp_path / f"{name}.png").write_bytes(png(page))
    example, *others = (tmp_path / f"{name}.png" for name in pages)
    masks = [
        "surname=205,105,330,145",
        "birth_date:date=370,165,600,205",
        "Issue date:date=370,225,600,265",
    ]
    made = cli(text_home, "template", "create", "birth", example, *(f"--field={m}" for m in masks))
    assert made.returncode == 0
    assert "Eriksson" not in template_path(text_home.rules, "birth").read_text()
    done = cli(
        text_home, "examine", *others, "--profile", "demo", "--json", "--csv", tmp_path / "o.csv"
    )
    sound, forged, ambiguous = done.rows
    assert (done.returncode, [row["sound"] for row in done.rows]) == (1, [True, False, False])
    assert sound["fields"] == {
        "surname": "Lindqvist Sample",
        "birth_date": "1990-04-25",
        "issue_date": "1990-04-30",
    }
    [finding] = next(c for c in forged["checks"] if c["name"] == "rules.dates")["findings"]
    assert finding["rule"] == "dates.born_before_issue"
    x0, y0, x1, y1 = finding["evidence"][0]["box"]
    assert 360 < x0 < 385 and 150 < y0 < 178 and 520 < x1 < 550 and 195 < y1 < 230
    assert ambiguous["readings"]["fields"]["birth_date"]["status"] == "ambiguous"
    saved = list(csv.DictReader((tmp_path / "o.csv").read_text("utf-8-sig").splitlines()))
    assert [row["birth_date"] for row in saved] == ["1990-04-25", "1991-04-25", ""]
    with running_daemon(text_home, "--profile", "demo") as (client, _):
        report = client.examine([png(pages["forged"])])
        with pytest.raises(LaneError, match="INVALID_ARGUMENT: other: no such template"):
            client.examine([png(pages["forged"])], template="other")
    [remote] = next(c for c in report.checks if c.name == "rules.dates").findings
    assert report.fields["birth_date"].value == date(1991, 4, 25) and not report.is_sound
    assert list(remote.evidence[0].box[:4]) == finding["evidence"][0]["box"]


@SLOW
def test_a_row_with_no_date_is_a_row_and_a_parent_must_be_older(text_engines, text_home):
    page = Image.fromarray(
        form(
            ["Utopia SPECIMEN"],
            ["Name", "Relation"],
            *(["Jo Sample", r] for r in ("Father", "Mother", "Son")),
        )
    )
    for y, text in ((110, "Born"), (170, "25/04/1995"), (290, "25/04/1990")):
        ImageDraw.Draw(page).text((640, y), text, "black", ImageFont.truetype(FONT, 26))
    edges = {"name": (50, 360), "relation": (360, 620), "birth_date": (620, 880)}
    columns = [
        Mask(name=n, type="date" if "date" in n else "text", box=(a, 150, b, 330))
        for n, (a, b) in edges.items()
    ]
    example = transcribe(text_engines, Page(text_engines, Frame(np.array(page))), 0)
    report = inspect(
        text_engines, text_home, np.array(page), family=create(example, [], columns, (), "en_GB")
    )
    assert [row["relation"].value for row in report.rows] == ["Father", "Mother", "Son"]
    assert flagged_rows(report) == {3}


def test_a_script_with_no_model_is_not_supported_and_gives_no_text(text_engines, text_home):
    words = [
        "Свидетельство о рождении",
        "Фамилия Образцова",
        "Место рождения Утопия",
        "Дата выдачи",
    ]
    report = inspect(text_engines, text_home, form(*([each] for each in words)))
    assert results(report)["text"] == ("not_supported", "unknown_script")
    assert report.lines == () and not report.is_sound


@SLOW
def test_a_field_whose_script_has_no_reader_is_not_supported(text_engines, text_home):
    page = statement(LAYOUT, *transactions(np.random.default_rng(0), LAYOUT, 1))[:700]
    template = read_template(STORED).model_copy(update={"locale": "th_TH"})
    report = inspect(text_engines, text_home, page, statement=template)
    assert results(report)["template"] == ("not_supported", "not_supported")
    assert {value.value for value in report.fields.values()} == {None}


def test_with_no_text_pack_the_other_checks_still_run(engines, home, page):
    report = inspect(engines, home, page)
    assert results(report)["mrz"] == ("passed", "ok") and not report.is_sound
    assert (
        results(report)["text"]
        == results(report)["printed_vs_mrz"]
        == ("not_supported", "no_model")
    )


def test_text_stays_text_in_a_spreadsheet():
    fields = {"holder": Value("=1+1"), "total": Value(Decimal("-5.10"))}
    text = as_csv([(Path("@a.png"), Report(True, (), None, fields, (), (), (), 0))])
    [row] = csv.DictReader(text.splitlines())
    assert (row["path"], row["holder"], row["total"]) == ("'@a.png", "'=1+1", "-5.10")


@SLOW
def test_an_anonymised_page_has_no_face_code_signature_value_or_metadata(
    text_home, text_engines, face_pack, page, tmp_path
):
    sheet = np.pad(page, ((0, 300), (0, 0), (0, 0)), constant_values=250)
    code = np.asarray(
        zxingcpp.create_barcode("L898902C3", zxingcpp.BarcodeFormat.QRCode).to_image(6)
    )
    sheet[920 : 920 + len(code), 100 : 100 + len(code)] = code[..., None]
    scrawl = np.column_stack([np.arange(600, 900, 5), 1020 + 40 * np.sin(np.arange(60))])
    cv2.polylines(sheet, [scrawl.astype(np.int32)], False, (20, 30, 120), 2)
    (exif := Image.Exif())[315] = "Anna Maria"
    Image.fromarray(sheet).save(tmp_path / "anna.jpg", exif=exif, quality=95)
    before = inspect(text_engines, text_home, sheet)
    assert {each.kind for each in before.details} == {"face", "barcode"}
    [row] = cli(
        text_home, "anonymise", tmp_path / "anna.jpg", "--out", tmp_path / "o", "--json"
    ).rows
    with Image.open(row["written"][0]) as written:
        pixels, metadata = np.asarray(written), written.info
    after = inspect(text_engines, text_home, pixels)
    assert not metadata and not after.details and not after.fields
    seen = transcribe(text_engines, Page(text_engines, Frame(pixels)), 0)
    kept = " ".join(line.text for line in seen.lines)
    assert "Surname" in kept and not any(word in kept for word in ("ANNA", "898", "1974", "2034"))
    assert not pixels[980:1060, 610:890].any()
    assert not pixels[
        GHOST_BOX[1] + 70 : GHOST_BOX[3] - 70, GHOST_BOX[0] + 50 : GHOST_BOX[2] - 50
    ].any()
