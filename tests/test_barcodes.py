"""Boarding passes and driving licences, from pictures and from a scanner's text."""

import io
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from appliance.document.barcodes.boarding_pass import parse_boarding_pass
from appliance.document.barcodes.find import EVERY_FORMAT, codes_in
from appliance.document.barcodes.licence import parse_licence
from appliance.document.barcodes.payloads import passes_among, scanned
from appliance.document.mrz.parse import parse
from appliance.errors import InputError
from appliance.images.encode import png
from appliance.images.file import ImageFile
from appliance.unit.home import Home
from export.synth import barcodes
from export.synth.specimen import Holder
from rules.pass_checks import check_boarding_pass, is_named
from tests.fuzz.targets import LICENCE
from tests.support import EXPIRY, TODAY, cli, saved

HOLDER = Holder(EXPIRY)
PASS = barcodes.boarding_pass("SPECIMEN/ANNA MS", TODAY)


@given(st.dates(date(2020, 1, 1), date(2060, 1, 1)), st.integers(0, 170), st.booleans(), st.data())
def test_each_leg_gets_its_year_across_any_new_year(issued, ahead, has_issue_date, data):
    days = [issued + timedelta(ahead + extra) for extra in (0, 1, 10)]
    text = barcodes.boarding_pass("SPECIMEN/ANNA", *days, issued=issued if has_issue_date else None)
    found = parse_boarding_pass(text, data.draw(st.dates(issued, days[-1])))
    assert [leg.date for leg in found.legs] == days


def test_a_letter_with_a_longer_capital_shifts_no_field():
    [leg] = parse_boarding_pass(barcodes.boarding_pass("WEIß/ANNA", TODAY), TODAY).legs
    assert (leg.origin, leg.date) == ("UTA", TODAY)


def test_last_years_pass_for_this_day_is_not_for_today():
    then, mrz = TODAY.replace(year=TODAY.year - 1), parse(HOLDER.mrz, TODAY)

    def code(*days, issued):
        text = barcodes.boarding_pass("SPECIMEN/ANNA", *days, issued=issued)
        return check_boarding_pass([parse_boarding_pass(text, TODAY)], mrz, TODAY).code

    assert code(TODAY - timedelta(1), TODAY, issued=TODAY - timedelta(2)) == "ok"
    assert code(then, issued=then) == code(TODAY + timedelta(1), issued=TODAY) == "another_day"


@pytest.mark.parametrize(
    ("surname", "given", "theirs", "others"),
    [
        (
            "SPECIMEN",
            "ANNA MARIA",
            "SPECIMEN/ANNA|SPECIMEN/ANNAMARIA|SPECIMEN/ANNA MARIA|SPECIMEN/ANNAMRS|SPECIMEN/ANNA M"
            "|SPECIMEN/MS ANNA|SPECIMEN/ANNA DR MRS|SPECIMEN/ANNAMARIAMR|SPECIMEN JR/ANNA",
            "SPECIMEN/ANN|SPECIMEN/ANNE|SPECIMEN/MARIA|SPECIMEN/MRS|SPECIMEN/|SPECIMEN|SPECIME/ANNA"
            "|SPECIMENS/ANNA|SPECIMEN/ANNABEL|SPECIMEN/A|SPECIMEN/ANNA ROSA|ANNA/SPECIMEN|/",
        ),
        (
            "VAN DER SPECIMEN",
            "MAXIMILIANA",
            "VANDERSPECIMEN/MAXIM|VAN DER SPECIMEN/MAX|VAN-DER-SPECIMEN/MAX|VANDERSPECIMEN/MAXMR",
            "VANDERSPECIMEN/MAX|VANDERSPECIMEN/MMISS|VANDERSPECIMEN/MORIZ|VAN/MAXIMILIANA",
        ),
        (
            "SPECIMEN OF THE LONGEST KIND",
            "ANASTASIA MARIA",
            "SPECIMENOFTHELONGE/A|SPECIMEN OF THE LO/A|SPECIMENOFTHELONGEST",
            "SPECIMENOFTHELONGE/B|SPECIMENOFTHE/ANASTA",
        ),
        ("SPECIMENSSON", "DANIEL", "SPECIMENSSON/DANIELM", "SPECIMENSSON/DANIELA"),
        (
            "SPECIMEN",
            "",
            "SPECIMEN/FNU|LNU/SPECIMEN MR|SPECIMEN/MR|SPECIMEN|SPECIMEN/SPECIMEN",
            "SPECIMEN/ANNA",
        ),
    ],
)
def test_a_name_may_be_cut_or_titled_and_not_otherwise_differ(surname, given, theirs, others):
    mrz = parse(replace(HOLDER, surname=surname, given_names=given).mrz, TODAY)
    assert [name for name in theirs.split("|") if not is_named(name, mrz)] == []
    assert [name for name in others.split("|") if is_named(name, mrz)] == []


@pytest.mark.parametrize(
    "data",
    [
        PASS.lower().encode(),
        f"]L2{PASS}\r\n".encode(),
        f"\2{PASS}\3".encode(),
        f"My pass\n\n  {PASS}\n".encode("utf-8-sig"),
        f"{PASS}\r\n".encode("utf-16"),
    ],
)
def test_a_scanners_text_is_read_as_it_comes(data):
    [found] = passes_among(scanned(data), TODAY)
    assert (found.name, found.legs[0].date) == ("SPECIMEN/ANNA MS", TODAY)


@pytest.mark.parametrize("symbology", ["PDF417", "Aztec", "QRCode", "DataMatrix"])
@pytest.mark.parametrize("form", ["png", "sideways", "askew", "negative", "pdf"])
def test_each_symbology_is_found_as_phones_and_printers_show_it(symbology, form):
    pixels = np.pad(barcodes.symbol(PASS.encode(), symbology), [(60,), (60,), (0,)], "maximum")
    askew = np.asarray(Image.fromarray(pixels).rotate(28, Image.Resampling.BICUBIC, expand=True))
    pixels = {"sideways": np.rot90(pixels), "askew": askew, "negative": 255 - pixels}.get(
        form, pixels
    )
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PDF" if form == "pdf" else "PNG")
    [code], _ = codes_in(ImageFile("pass", file.getvalue()), EVERY_FORMAT)
    assert (code.symbology, code.kind, code.text) == (symbology, "BCBP", PASS)


@pytest.mark.parametrize(
    "text",
    [
        LICENCE,
        LICENCE.replace("\x1e", "").replace("\n", "\r\n"),
        LICENCE.replace("DL00410120", "DL00390001"),
        LICENCE.replace("08121974", "19740812").replace("03012034", "20340301"),
        "@\n\x1e\rAAMVA9999990101DL00290099DLDAQS1234567\nDAASPECIMEN,ANNA,MARIA\nDBB19740812\n"
        "DBA20340301\nDBCF\r",
    ],
    ids=["2020", "typed by a scanner", "wrong offsets", "Canadian dates", "2000"],
)
def test_a_licence_is_read_in_each_of_its_forms(text):
    [code] = scanned(text.encode())
    fields = parse_licence(code.text)
    names = "document_number", "surname", "given_names", "birth_date", "expiry_date", "sex"
    expected = ["S1234567", "SPECIMEN", "ANNA MARIA", "1974-08-12", "2034-03-01", "F"]
    assert [fields[name] for name in names] == expected


def test_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match="past 64 kB"):
        scanned(b"M" * 64_001)


def test_the_command_reads_each_kind_and_names_what_it_cannot(tmp_path, utopia):
    home, seal = (
        Home(tmp_path / "home"),
        barcodes.seal({2: "".join(HOLDER.mrz)}, utopia.seal_signer, TODAY),
    )
    files = {
        "pass.txt": PASS.encode(),
        "licence.png": png(barcodes.symbol(LICENCE.encode(), "PDF417")),
        "seal.bin": seal,
        "other.png": png(barcodes.symbol(b"[red]SPECIMEN\x1b[2J", "QRCode")),
        "squeezed.txt": " ".join(PASS.split()).encode(),
        "blank.png": png(np.full((50, 50, 3), 255, np.uint8)),
        "letter.txt": b"Dear traveller",
    }
    saved(tmp_path, files | {"utopia.pem": utopia.trusted()})
    cli(home, "trust", "import", tmp_path / "utopia.pem")
    paths = [tmp_path / name for name in files]
    done = cli(home, "barcode", *paths, "--today", TODAY, "--mrz", "|".join(HOLDER.mrz), "--json")
    codes = [row["codes"][0] for row in done.rows[:5]]
    assert [each["kind"] for each in codes] == ["BCBP", "AAMVA", "VDS", "other", "BCBP"]
    outcomes = [[check["code"] for check in each["checks"]] for each in codes]
    assert outcomes == [["ok"], [], ["ok"], [], ["malformed"]]
    assert codes[0]["fields"]["legs"][0]["date"] == str(TODAY)
    assert (done.rows[5]["codes"], done.returncode) == ([], 2)
    assert "not an image, nor the text" in done.rows[6]["error"]
    shown = cli(home, "barcode", *paths[:4], "--today", TODAY)
    assert (shown.returncode, "[red]SPECIMEN\\x1b[2J" in shown.stdout) == (0, True)
    assert cli(home, "barcode", "--text", seal.hex(), "--today", TODAY).returncode == 0
