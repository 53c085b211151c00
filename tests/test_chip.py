"""Passive authentication. Each test starts from a chip that passes, and changes one thing."""

import shutil
import subprocess
from dataclasses import replace
from datetime import date, timedelta

import pytest
from asn1crypto import cms, parser
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.chip import tlv
from appliance.chip.authentication import authenticate, chip_checks
from appliance.chip.files import ChipFiles
from appliance.chip.pki.certificates import LIST_SIGNING, SEAL_SIGNING
from appliance.chip.security_object import CONTENT_TYPE, parse_sod
from appliance.chip.trust.store import Purpose
from appliance.document.mrz.parse import check_digit, parse
from export.synth import chips
from export.synth.pki import Signer, Utopia, new_key
from export.synth.specimen import Holder
from rules.checks import Result
from tests.support import EXPIRY, TODAY, trusting

LINES = Holder(EXPIRY).mrz
DAY = timedelta(1)


@pytest.fixture(scope="module")
def store(utopia):
    return trusting(utopia.trusted())


def faults(files, store, printed=LINES, today=TODAY, verdict=Result.PASSED):
    """The checks that do not pass. `chip_clone` counts only where the chip is authentic."""
    files = ChipFiles.of(files.items(), verdict)
    found = authenticate(files, store, today)
    return {
        check.name: (check.result, check.code)
        for check in chip_checks(files, found, parse(printed, today))
        if check.result != "passed" and (found.is_authentic or check.name != "chip_clone")
    }


def signed_by(signer, chip, others=(), **groups):
    files = chip | {f"{name}.bin": data for name, data in groups.items()}
    listed = {number: files[f"DG{number}.bin"] for number in (1, 2, 15)}
    return files | {"EF_SOD.bin": chips.sod(listed, signer, TODAY, others)}


def flipped(data, bit):
    return data[: bit // 8] + bytes([data[bit // 8] ^ 1 << bit % 8]) + data[bit // 8 + 1 :]


def test_a_genuine_chip_passes_every_check(chip, store):
    assert faults(chip, store) == {}


@pytest.mark.parametrize("kind", ["RSA2048", "SECP256R1", "SECP521R1", "BrainpoolP320R1"])
def test_each_kind_of_key_signs_chips_and_certificates(chip, kind):
    state = Utopia(TODAY, new_key(kind))
    signer = state.root.certify(state.terms("DS"), new_key(kind))
    assert faults(signed_by(signer, chip), trusting(state.trusted())) == {}


@given(st.sampled_from(["DG1.bin", "DG2.bin", "DG15.bin"]), st.integers(0, 2**32))
@settings(max_examples=300)
def test_no_changed_bit_of_a_data_group_passes(chip, store, name, bit):
    changed = chip | {name: flipped(chip[name], bit % (8 * len(chip[name])))}
    assert faults(changed, store)["chip_hashes"] == ("failed", "hash_mismatch")


@pytest.mark.parametrize("step", [23, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", ["BrainpoolP256R1", "RSA2048"])
def test_no_changed_bit_of_a_signed_part_of_the_sod_passes(utopia, chip, store, kind, step):
    signer = utopia.root.certify(utopia.terms("DS"), new_key(kind))
    files = signed_by(signer, chip)
    assert faults(files, store) == {}
    sod = files["EF_SOD.bin"]
    signed, certificate = parse_sod(sod).signed, signer.certificate
    parts = signed.content, signed.signature.message[1:], signed.signature.value
    for part in (*parts, certificate.tbs_certificate_bytes, certificate.signature):
        start = 8 * sod.index(part)
        for bit in range(start, start + 8 * len(part), step):
            changed = ChipFiles.of((files | {"EF_SOD.bin": flipped(sod, bit)}).items(), None)
            assert not authenticate(changed, store, TODAY).is_authentic, bit


def test_a_forger_who_mends_the_hash_breaks_the_signature(utopia, chip, store):
    forged = signed_by(utopia.document_signer, chip, DG2=b"\x75\0")
    old, new = (parse_sod(each["EF_SOD.bin"]).hashes[2] for each in (chip, forged))
    forged["EF_SOD.bin"] = chip["EF_SOD.bin"].replace(old, new)
    assert faults(forged, store) == {"chip_signature": ("failed", "bad_signature")}


@given(st.integers(1, 300), st.sampled_from(["self_signed", "revoked", "expired", "foreign"]))
@settings(max_examples=40)
def test_no_unfit_signer_passes(utopia, chip, store, days, unfitness):
    terms, span = utopia.terms("DS", serial=days), timedelta(days)
    assert faults(signed_by(utopia.root.certify(terms), chip), store) == {}
    if unfitness == "self_signed":
        signer, code = Signer.self_signed(terms), "self_signed"
    elif unfitness == "revoked":
        signer, code = utopia.root.certify(terms), "revoked"
        store = trusting(utopia.root.der, utopia.root.crl(TODAY - span, [signer]))
    elif unfitness == "expired":
        signer = utopia.root.certify(replace(terms, valid_until=TODAY - span))
        code = "signer_expired"
    else:
        # Its certificate claims Utopia, and another trusted country signed it.
        other = Utopia(TODAY, country="XA")
        signer, code = other.root.certify(terms), "wrong_country"
        store = trusting(other.trusted(), held=store)
    assert faults(signed_by(signer, chip), store)["chip_chain"] == ("failed", code)


@pytest.mark.parametrize(
    ("terms", "code"),
    [
        ({"valid_from": TODAY, "valid_until": TODAY}, None),
        ({"valid_from": TODAY + DAY}, "signer_not_yet_valid"),
        ({"country": "ut"}, None),
        ({"country": "XA"}, "wrong_country"),
        ({"is_ca": True}, "wrong_purpose"),
        ({"usage": LIST_SIGNING}, "wrong_purpose"),
        ({"usage": SEAL_SIGNING}, "wrong_purpose"),
        ({"usage": "1.3.6.1.5.5.7.3.1"}, "wrong_purpose"),
        ({"document_types": ["ID", "P"]}, None),
        ({"document_types": ["PP"]}, None),
        ({"document_types": ["PD"]}, "wrong_document_type"),
        ({"document_types": ["I"]}, "wrong_document_type"),
    ],
)
def test_the_signer_is_held_to_its_certificate(utopia, chip, store, terms, code):
    files = signed_by(utopia.root.certify(utopia.terms("DS", **terms)), chip)
    assert faults(files, store) == ({"chip_chain": ("failed", code)} if code else {})


def test_an_expired_country_signer_anchors_nothing(utopia, chip):
    old = Signer.self_signed(utopia.terms("Old", is_ca=True, valid_until=TODAY - DAY))
    files, store = (
        signed_by(old.certify(utopia.terms("DS")), chip),
        trusting(old.der, old.crl(TODAY)),
    )
    assert faults(files, store, today=TODAY - DAY) == {}
    assert faults(files, store) == {"chip_chain": ("failed", "signer_expired")}


def test_only_a_country_signer_from_the_store_anchors_a_chip(utopia, chip, store):
    unknown = ("undetermined", "unknown_country_signer")
    assert faults(chip, trusting())["chip_chain"] == unknown
    as_root = trusting(utopia.root.der, purpose=Purpose.LIST_ROOT)
    assert faults(chip, as_root)["chip_chain"] == unknown
    forger = Utopia(TODAY)
    with_its_own = signed_by(forger.document_signer, chip, [forger.root])
    assert faults(with_its_own, store)["chip_chain"] == unknown
    by_a_seal_signer = signed_by(utopia.seal_signer.certify(utopia.terms("DS")), chip)
    assert faults(by_a_seal_signer, store)["chip_chain"] == unknown


def test_a_listed_certificate_that_is_no_ca_anchors_nothing(utopia, chip):
    listed = utopia.list_signer.master_list([utopia.document_signer], TODAY)
    store = trusting(listed, held=trusting(utopia.root.der, purpose=Purpose.LIST_ROOT))
    files = signed_by(utopia.document_signer.certify(utopia.terms("Below")), chip)
    assert faults(files, store)["chip_chain"] == ("undetermined", "unknown_country_signer")


def test_a_missing_or_stale_crl_is_a_check_of_its_own(utopia, chip):
    assert faults(chip, trusting(utopia.root.der)) == {
        "chip_revocation": ("undetermined", "no_crl")
    }
    store = trusting(utopia.root.der, utopia.root.crl(TODAY - 91 * DAY))
    assert faults(chip, store) == {"chip_revocation": ("undetermined", "stale_crl")}


@pytest.mark.parametrize("is_linked", [True, False])
@pytest.mark.parametrize(("country", "state"), [("UT", "UTO"), ("CN", "CHN")])
def test_a_crl_under_a_new_key_and_name_revokes_what_the_old_signed(country, state, is_linked):
    """But in China, where an issuer that no link joins is another."""
    old = Utopia(TODAY, country=country)
    terms = old.terms("Renamed", is_ca=True)
    new = old.root.certify(terms) if is_linked else Signer.self_signed(terms)
    lines = [LINES[0].replace("UTO", state), LINES[1]]
    files, store = (
        chips.chip_files(lines, b"\x75\0", old.document_signer, TODAY),
        trusting(old.trusted(), new.der),
    )
    assert faults(files, store, lines) == {}
    store = trusting(new.crl(TODAY, [old.document_signer]), held=store)
    is_revoked = faults(files, store, lines).get("chip_chain") == ("failed", "revoked")
    assert is_revoked == (is_linked or country == "UT")


def test_a_stored_seal_signer_signs_no_chip(utopia, chip, store):
    signer = utopia.root.certify(utopia.terms("SP"))
    assert faults(files := signed_by(signer, chip), store) == {}
    assert faults(files, trusting(signer.der, held=store)) == {
        "chip_chain": ("failed", "wrong_purpose")
    }


def test_issuers_slips_in_the_unsigned_parts_are_borne(chip, store):
    sod = chip["EF_SOD.bin"]
    at = sod.rindex(b"SPECIMEN CSCA")
    misnamed = sod[:at] + b"X" + sod[at + 1 :]
    version_1 = sod.replace(b"\2\1\3", b"\2\1\1", 1)
    for data in (misnamed, version_1):
        assert faults(chip | {"EF_SOD.bin": data}, store) == {}
    odd = chip | {"EF_COM.bin": chip["EF_COM.bin"].replace(b"0107", b"V1.7")}
    assert faults(odd, store, verdict=None) == {"chip_clone": ("not_supported", "not_given")}


def test_a_revoked_country_signer_anchors_nothing(utopia, chip):
    store = trusting(utopia.root.der, utopia.root.crl(TODAY, [utopia.root]))
    assert faults(chip, store) == {"chip_chain": ("failed", "revoked")}


@pytest.mark.parametrize(
    ("name", "check"),
    [("EF_SOD.bin", "chip_signature"), ("DG1.bin", "chip_hashes"), ("DG2.bin", "chip_hashes")],
)
def test_each_needed_file_must_be_there(chip, store, name, check):
    assert faults(chip | {name: b""}, store)[check] == ("failed", "missing_file")


@pytest.mark.parametrize("listed", [1, 2])
def test_dg1_and_dg2_must_be_listed(utopia, chip, store, listed):
    sod = chips.sod({listed: chip[f"DG{listed}.bin"]}, utopia.document_signer, TODAY)
    assert faults(chip | {"EF_SOD.bin": sod}, store) == {
        "chip_hashes": ("failed", "unlisted_group")
    }


def test_a_readers_padding_and_a_stripped_tag_change_nothing_but_other_bytes_do(chip, store):
    for blank in (b"\0", b"\xff"):
        assert faults({name: data + blank * 300 for name, data in chip.items()}, store) == {}
    assert faults(chip | {"EF_SOD.bin": tlv.descend(chip["EF_SOD.bin"], 0x77)}, store) == {}
    longer = chip | {"DG2.bin": chip["DG2.bin"] + b"\0\1"}
    assert faults(longer, store) == {"chip_hashes": ("failed", "hash_mismatch")}


def resigned(chip, algorithm, sign, **changes):
    """With its attributes in reverse, which is not DER's order."""
    outer = cms.ContentInfo.load(tlv.descend(chip["EF_SOD.bin"], 0x77))
    info = outer["content"]["signer_infos"][0]
    ordered = info["signed_attrs"].contents
    reverse = b"".join(each.dump() for each in list(info["signed_attrs"])[::-1])
    info["signature"] = sign(parser.emit(0, 1, 17, reverse))
    info["signature_algorithm"] = {"algorithm": algorithm}
    for name, value in changes.items():
        info[name] = value
    return chip | {"EF_SOD.bin": outer.dump(force=True).replace(ordered, reverse)}


def test_the_signature_is_verified_as_the_signer_info_declares(utopia, chip, store):
    signer, bad = utopia.document_signer, {"chip_signature": ("failed", "bad_signature")}

    def plain(message):
        return b"".join(each.to_bytes(32) for each in decode_dss_signature(signer.sign(message)))

    assert faults(resigned(chip, "0.4.0.127.0.7.1.1.4.1.3", plain), store) == {}
    assert faults(resigned(chip, "1.2.840.10045.2.1", signer.sign), store) == {}
    assert faults(resigned(chip, "sha256_ecdsa", plain), store) == bad
    assert faults(resigned(chip, "sha384_ecdsa", signer.sign), store) == bad
    assert faults(resigned(chip, "sha256_rsa", signer.sign), store) == bad
    unsupported = {"chip_signature": ("undetermined", "unsupported_algorithm")}
    assert faults(resigned(chip, "md5_rsa", signer.sign), store) == unsupported

    by_rsa = utopia.root.certify(utopia.terms("DS"), new_key("RSA2048"))

    def pkcs1(message):
        return by_rsa.key.sign(message, padding.PKCS1v15(), hashes.SHA256())

    files = signed_by(by_rsa, chip)
    for name in ("sha256_rsa", "rsassa_pkcs1v15"):
        assert faults(resigned(files, name, pkcs1), store) == {}
    assert faults(resigned(files, "sha256_rsa", by_rsa.sign), store) == bad
    weak = signed_by(utopia.root.certify(utopia.terms("DS"), new_key("RSA1024")), chip)
    assert faults(weak, store) == unsupported


@pytest.mark.skipif(not shutil.which("openssl"), reason="no openssl command")
@pytest.mark.parametrize("options", ["", "-stream -keyid -md sha512"])
def test_a_chip_that_openssl_signed_with_spelled_out_curves_passes(chip, tmp_path, options):
    def openssl(line):
        subprocess.run(["openssl", *line.split()], cwd=tmp_path, check=True, capture_output=True)

    for name, curve in (("ca", "brainpoolP384r1"), ("ds", "prime256v1")):
        openssl(f"ecparam -genkey -noout -name {curve} -param_enc explicit -out {name}.key")
    openssl("req -x509 -key ca.key -subj /C=UT/CN=CA -out ca.pem -addext keyUsage=keyCertSign")
    openssl("req -new -key ds.key -subj /C=UT/CN=DS -out ds.csr")
    (tmp_path / "ds.cnf").write_text("subjectKeyIdentifier=hash\nauthorityKeyIdentifier=none")
    openssl("x509 -req -in ds.csr -CA ca.pem -CAkey ca.key -extfile ds.cnf -out ds.pem")
    (tmp_path / "lds").write_bytes(parse_sod(chip["EF_SOD.bin"]).signed.content)
    openssl(
        f"cms -sign -binary -nodetach -in lds -econtent_type {CONTENT_TYPE} -signer ds.pem "
        f"-inkey ds.key -outform der -out sod {options}"
    )
    files = chip | {"EF_SOD.bin": chips.element(0x77, (tmp_path / "sod").read_bytes())}
    found = faults(files, trusting((tmp_path / "ca.pem").read_bytes()), today=date.today() + DAY)
    assert found == {"chip_revocation": ("undetermined", "no_crl")}


def rewritten(at, text):
    """The second line, with its check digits made good."""
    line = LINES[1][:at] + text + LINES[1][at + len(text) :]
    for start, end in ((0, 9), (13, 19), (21, 27), (28, 42)):
        line = line[:end] + check_digit(line[start:end]) + line[end + 1 :]
    return [LINES[0], line[:43] + check_digit(line[:10] + line[13:20] + line[21:43])]


@pytest.mark.parametrize(
    ("printed", "fault"),
    [
        (rewritten(15, "<<<<"), None),
        (rewritten(13, "75<<<<"), ("failed", "differs_from_mrz")),
        (rewritten(0, "M"), ("failed", "differs_from_mrz")),
        (rewritten(21, "35"), ("failed", "differs_from_mrz")),
        (
            [LINES[0].replace("ANNA<MARIA<", "ANNA<<MARIA"), LINES[1]],
            ("failed", "differs_from_mrz"),
        ),
        (rewritten(28, "ZE184226B"), ("undetermined", "optional_data_differs")),
    ],
)
def test_dg1_is_compared_with_the_page(chip, store, printed, fault):
    assert faults(chip, store, printed) == ({"chip_vs_mrz": fault} if fault else {})


def test_the_overflow_of_a_long_number_is_not_optional_data(utopia, chip, store):
    def card(tail):
        first = f"I<UTOD23145890<{tail}{check_digit('D23145890' + tail)}".ljust(30, "<")
        return [first, "7408122F3403014UTO<<<<<<<<<<<0", "SPECIMEN<<ANNA".ljust(30, "<")]

    files = signed_by(utopia.root.certify(utopia.terms("DS")), chip, DG1=chips.dg1(card("734")))
    assert faults(files, store, card("734")) == {}
    assert faults(files, store, card("735")) == {"chip_vs_mrz": ("failed", "differs_from_mrz")}


def test_the_readers_verdict_counts_only_with_a_signed_key(utopia, chip, store):
    def clone(files, verdict):
        return faults(files, store, verdict=verdict)["chip_clone"]

    assert clone(chip, None) == ("not_supported", "not_given")
    for change in ({"DG15.bin": b""}, {"DG14.bin": b"\x6e\0"}):
        assert clone(chip | change, Result.PASSED) == ("undetermined", "key_not_signed")
    assert clone(chip, Result.FAILED) == ("failed", "cloned")
    assert clone(chip | {"EF_COM.bin": chips.com([1, 2])}, None) == ("failed", "key_hidden")
    keyless = chips.sod({n: chip[f"DG{n}.bin"] for n in (1, 2)}, utopia.document_signer, TODAY)
    assert clone(chip | {"EF_SOD.bin": keyless}, Result.PASSED) == (
        "undetermined",
        "key_not_signed",
    )
