"""Names, data groups and limits; and that no parser lets an exception out."""

import pytest
from asn1crypto import x509
from hypothesis import given
from hypothesis import strategies as st

from appliance.chip import tlv
from appliance.chip.errors import FaultError
from appliance.chip.files import ChipFiles
from appliance.chip.groups import ISO_19794, ISO_39794, parse_com, parse_dg2
from appliance.chip.security_object import parse_sod
from appliance.chip.trust.sources import source_of
from appliance.errors import InputError
from appliance.images.decode import decode
from appliance.images.encode import jpeg
from appliance.images.file import ImageFile
from export.synth import chips
from export.synth.travellers import holder_portrait
from tests.fuzz import targets
from tests.support import saved


@pytest.mark.parametrize(
    "names",
    [
        "EF_SOD.bin EF_COM.bin DG1.bin DG2.bin",
        "EF.SOD EF.COM EF.DG1 EF.DG2",
        "sod.der efcom.dat ef_dg01.BIN dg-2.raw",
        "EF_SOD.bin EF_COM.bin Datagroup1.bin DataGroup_2.bin",
        "011D.bin 011e.bin 0101.bin 0102.bin",
        "L898902C3_SOD.bin L898902C3_COM.bin L898902C3_DG1.bin L898902C3_DG2.bin",
    ],
)
def test_the_usual_spellings_are_known_and_other_files_passed_over(tmp_path, names):
    others = dict.fromkeys(["DG2.jpg", "._DG1.bin", "EF_CardAccess.bin", "011C.bin", "notes"], b"x")
    files = {name: bytes([n]) for n, name in enumerate(names.split())} | others | {"DG3.bin": b""}
    found = ChipFiles.read(saved(tmp_path, files)).contents
    assert found == {"SOD": b"\0", "COM": b"\1", "DG1": b"\2", "DG2": b"\3"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"readme.txt": b"x"}, "no chip files"),
        ({"DG1.bin": b"a", "EF.DG1": b"b"}, "two different files are DG1"),
        ({"DG2.bin": bytes(1_000_001)}, "DG2 is larger than 1 MB"),
        ({f"{n}_DG1.bin": b"a" for n in range(65)}, "more than 64 files"),
    ],
)
def test_an_unclear_or_oversized_folder_is_refused(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        ChipFiles.read(saved(tmp_path, files))


def test_ef_com_is_read_as_in_doc_9303s_example():
    found = parse_com(bytes.fromhex("60145F0104303130365F36063034303030305C026175"))
    assert (found.lds_version, found.groups) == ("1.6", {1, 2})


@pytest.mark.parametrize("standard", [ISO_19794, ISO_39794])
@pytest.mark.parametrize("form", ["jpeg", "jp2", "codestream"])
def test_each_kind_of_portrait_decodes(standard, form):
    pixels = holder_portrait()
    image = jpeg(pixels) if form == "jpeg" else chips.portrait_file(pixels, is_bare=form != "jp2")
    assert image.startswith(b"\xff\x4f") == (form == "codestream")
    found = parse_dg2(chips.dg2(image, standard))
    assert found.data == image
    bare = chips.element(0x7F60, chips.element(ISO_19794, image))
    assert parse_dg2(chips.element(0x75, chips.element(0x7F61, bare))).data == image
    assert decode(ImageFile("DG2", image)).size == (found.width, found.height)


def nested(depth):
    data = b""
    for _ in range(depth):
        data = chips.element(0x30, data)
    return data


@pytest.mark.parametrize("parser", [parse_sod, source_of])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (nested(5000), "nested more than 24 deep"),
        (b"\x30\x80" * 20_000, "nested more than 24 deep"),
        (chips.element(0x30, b"\x1f" + b"\xff" * 50_000), "a tag is too long"),
        (chips.element(0x30, chips.element(6, b"\xff" * 50_000)), "a value is too long"),
        (b"\x30\x88" + b"\x7f" * 8, "ends early"),
    ],
    ids=["deep", "deep and indefinite", "long tag", "long identifier", "vast length"],
)
def test_a_hostile_shape_is_refused_before_it_is_parsed(parser, data, cause):
    with pytest.raises(FaultError, match=cause):
        parser(data)


def test_nesting_within_an_extension_is_refused_too(utopia):
    certificate = x509.Certificate.load(utopia.root.der)
    [extension, *_] = certificate["tbs_certificate"]["extensions"]
    hostile = chips.element(0x30, extension["extn_id"].dump(), chips.element(4, nested(1500)))
    certificate["tbs_certificate"]["extensions"] = [x509.Extension.load(hostile)]
    with pytest.raises(FaultError, match="nested more than 24 deep"):
        source_of(certificate.dump())


def test_too_many_elements_or_bytes_are_refused():
    with pytest.raises(ValueError, match="more than 500,000 elements"):
        tlv.extent(chips.element(0x30, b"\5\0" * 500_000))
    with pytest.raises(FaultError, match="past 64 kB"):
        parse_sod(chips.element(0x77, b"\1" * 64_000))


@pytest.mark.parametrize("name", targets.TARGETS)
@given(
    st.integers(0, 9),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3))),
)
def test_a_damaged_sample_is_read_or_refused(name, which, edits):
    samples = targets.samples()[name]
    data = samples[which % len(samples)]
    for place, count, new in edits[:3]:
        at = int(place * len(data))
        data = data[:at] + new + data[at + count :]
    assert targets.run(name, data) or edits
