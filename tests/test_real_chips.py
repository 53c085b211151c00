"""Public chips, master lists, seals and barcodes, against what their READMEs state."""

from collections import Counter
from datetime import date

import pytest

from appliance.chip.errors import FaultError
from appliance.chip.groups import parse_dg2
from appliance.chip.pki.certificates import parse_certificate
from appliance.chip.pki.keys import public_key
from appliance.chip.trust.changes import RefusalError
from appliance.chip.trust.sources import listed_certificates, source_of
from appliance.chip.trust.store import Purpose
from appliance.images.decode import decode
from appliance.images.file import ImageFile
from appliance.unit.home import Home
from benchmarks.data import rows
from tests.support import cli, saved, trusting

DAY = date(2026, 12, 1)
GERMAN, DUTCH = "DE_ML_2026-05-28-08-28-45.ml", "NL_ML_2026-07-22.ml"


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture(scope="module")
def signed(data):
    return data / "chip_and_seals"


@pytest.fixture(scope="module")
def lists(signed):
    return {path.name: path.read_bytes() for path in (signed / "csca-master-lists").iterdir()}


@pytest.mark.parametrize(
    ("name", "root", "count", "countries"),
    [(GERMAN, "DE_ROOT_CA_CSCA07.cer", 588, 112), (DUTCH, "NL_ROOT_CA.cer", 411, 129)],
)
def test_every_listed_certificate_loads_with_a_usable_key(lists, name, root, count, countries):
    store = trusting(lists[name], root=parse_certificate(lists[root]), today=DAY)
    held = [e.certificate for e in store.contents.entries if e.master_list]
    assert (len(held), len({each.country for each in held})) == (count, countries)
    assert all(each.key for each in held)
    verified = Counter(
        any(each.signature.is_by(issuer.key) for issuer in issuers)
        for each in held
        if (issuers := store.issuers(each.issuer_key_id, each.issuer, Purpose.COUNTRY_SIGNER))
        and (each.issuer_key_id or each.issuer == each.subject)
    )
    assert verified[False] == 0
    assert verified[True] > 0.9 * count


def test_the_older_german_list_needs_the_older_key_and_never_replaces_the_newer(lists):
    older, root = (
        lists["DE_ML_2024-08-07-07-38-24.ml"],
        parse_certificate(lists["DE_ROOT_CA_CSCA07.cer"]),
    )
    with pytest.raises(RefusalError, match="The name is right"):
        trusting(older, root=root, today=DAY)
    [first], [second] = source_of(older).items, source_of(lists[GERMAN]).items
    earlier = next(c for c in listed_certificates(second) if c.key_id == first.signer.issuer_key_id)
    store = trusting(older, root=earlier, today=DAY)
    assert sum(each.master_list == "DE" for each in store.contents.entries) == 541
    store = trusting(lists[GERMAN], root=root, today=DAY, held=store)
    assert sum(each.master_list == "DE" for each in store.contents.entries) == 588
    with pytest.raises(RefusalError, match="An older list never"):
        trusting(older, root=earlier, today=DAY, held=store)


def test_a_spelled_out_curve_with_any_number_changed_is_refused(lists):
    info = parse_certificate(lists["DE_ROOT_CA_CSCA07.cer"]).key_info
    assert public_key(info).curve.name == "brainpoolP512r1"
    # Within the prime, a, b, the generator and the order.
    for at in (60, 130, 200, 290, 400):
        with pytest.raises(FaultError):
            public_key(info[:at] + bytes([info[at] ^ 2]) + info[at + 1 :])


def test_the_specimen_chips_are_sound_and_never_pass(home, signed, tmp_path):
    old, new = signed / "bsi-2008", signed / "bsi-tr03105-5"
    files = {path.name: path.read_bytes() for path in new.iterdir()}
    mixed = saved(tmp_path / "mixed", files | {"DG1.bin": (old / "DG1.bin").read_bytes()})
    done = cli(home, "chip", old, new, mixed, "--today", DAY, "--json")
    assert done.returncode == 1
    assert [[check["result"] for check in row["checks"][:3]] for row in done.rows] == [
        *[["passed", "passed", "undetermined"]] * 2,
        ["passed", "failed", "undetermined"],
    ]
    for row, listed in zip(done.rows, ([1, 2, 3, 14], [1, 2, 3, 4, 14]), strict=False):
        assert row["groups"] == {"given": [1, 2, 14, 15], "in_sod": listed, "in_com": listed}
        assert "not trusted: DG15" in row["checks"][1]["reason"]
        assert (row["lds_version"], row["fields"]["issuing_state"]) == ("1.7", "D")
    assert "expired on 2014-12-11" in done.rows[1]["checks"][2]["reason"]
    assert [row["lines"][1] for row in done.rows[:2]] == [
        "C11T002JM4D<<9608122F1310317<<<<<<<<<<<<<<<6",
        "C11T002JM4D<<9608122F2310314<<<<<<<<<<<<<<<4",
    ]


@pytest.mark.parametrize(
    ("name", "offset"),
    [
        ("bsi-2008/DG2.bin", 84),
        ("bsi-tr03105-5/DG2.bin", 84),
        ("icao-39794-5-silver/DG2_mandatory_fields.bin", 76),
        ("icao-39794-5-silver/DG2_all_fields.bin", 111),
    ],
)
def test_the_portraits_are_found_and_decode(signed, name, offset):
    image = parse_dg2(data := (signed / name).read_bytes())
    assert (data.index(image.data), image.format) == (offset, "JPEG 2000")
    assert decode(ImageFile(name, image.data)).pixels.shape == (531, 413, 3)


SEALS = {
    "visa_224bitSig": ("valid", "signer_expired", {"DENT", "ARTHUR PHILIP", "47110815P"}),
    "addressStickerId": ("valid", "signer_expired", {"T2000AK47"}),
    "emergenyTravelDoc": ("valid", "ok", {"SUPAMANN", "MARY"}),
    "residentPermit": ("valid", "ok", {"RESIDORCE", "ROLAND", "UFO001979"}),
    "supplementSheet": ("valid", "ok", {"PA0000005"}),
    "addressStickerPassport": ("valid", "ok", {"PA5500K11"}),
    "permanentResidencePermit": ("valid", "wrong_country", {"D", "UTTS"}),
    "arrivalAttestationV02": ("unknown_signer", "unknown_signer", {"DETS", "4F"}),
    "socialInsurance": ("unknown_signer", "unknown_signer", {"27", "Perschweiß"}),
}


def test_each_seal_gives_its_result(home, signed):
    assert cli(home, "trust", "import", *signed.glob("vds/*.crt")).returncode == 0
    paths = [signed / f"vds/{name}.bin" for name in SEALS]
    done = cli(home, "barcode", *paths, "--today", DAY, "--json")
    for row, (signature, code, values) in zip(done.rows, SEALS.values(), strict=True):
        [found] = row["codes"]
        assert (found["fields"]["signature"], found["checks"][0]["code"]) == (signature, code)
        assert values < set(map(str, found["fields"].values()))


def test_each_sample_pass_gives_its_legs(home, signed):
    [row] = cli(home, "barcode", signed / "bcbp/samples.txt", "--today", DAY, "--json").rows
    passes = [code["fields"] for code in row["codes"]]
    assert {each["name"] for each in passes} == {"DESMARAIS/LUC"}
    assert [[(leg["flight"], leg["date"]) for leg in each["legs"]] for each in passes] == [
        [("0834", "2026-08-14")],
        [("", "2026-08-14")],
        [("0834", "2026-08-14"), ("3664", "2026-08-15")],
        [("", None), ("0834", "2026-08-14")],
        [("", "2020-08-13")],
        [("0834", "2022-01-01")],
    ]
    names = "booking", "origin", "destination", "carrier", "seat"
    assert [passes[0]["legs"][0][name] for name in names] == ["ABC123", "YUL", "FRA", "AC", "001A"]


def test_every_row_of_barcodes_csv_is_read(home, data):
    wanted = rows(data / "documents/barcodes.csv")
    done = cli(home, "barcode", *(data / "documents" / each["path"] for each in wanted), "--json")
    for row, each in zip(done.rows, wanted, strict=True):
        [code] = row["codes"]
        assert (code["symbology"], code["payload_hex"]) == (each["symbology"], each["payload_hex"])
        assert code["kind"] == each["kind"].replace("on-specimen", "other")
        assert code["fields"].get("surname") or code["kind"] == "other"
