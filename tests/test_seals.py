"""Visible digital seals: their format, their signers, and the page that they are on."""

from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.chip.pki.certificates import SEAL_SIGNING
from appliance.chip.seals import check_seals
from appliance.document.barcodes.seal import parse_seal
from appliance.document.mrz.parse import parse
from export.synth import barcodes
from export.synth.pki import Utopia
from export.synth.specimen import Holder
from tests.support import EXPIRY, TODAY, trusting

HOLDER = Holder(EXPIRY)
TEXT = "".join(HOLDER.mrz)


@pytest.fixture(scope="module")
def store(utopia):
    return trusting(utopia.trusted())


@pytest.fixture(scope="module")
def seal(utopia):
    return barcodes.seal({2: TEXT}, utopia.seal_signer, TODAY)


def outcome(seals, store, lines=HOLDER.mrz):
    [check] = check_seals(seals, store, parse(lines, TODAY), TODAY)
    return check.result, check.code


def test_c40_is_as_in_doc_9303s_examples():
    assert (barcodes.c40("XK<CD").hex(), barcodes.c40("XKCD").hex()) == ("eb0466a9", "eb11fe45")


@given(st.text("AZ09", max_size=200))
def test_text_of_any_length_comes_back(utopia, text):
    found = parse_seal(barcodes.seal({3: text}, utopia.seal_signer, TODAY, "fb06"), TODAY)
    assert found.features == {"passport_number": text}
    assert (found.signer, found.certificate, found.issue_date) == ("UTSP", 0x5B, TODAY)


def test_no_changed_bit_of_a_seal_passes(seal, store):
    assert outcome([seal], store) == ("passed", "ok")
    number = int.from_bytes(seal)
    for bit in range(8 * len(seal)):
        assert outcome([(number ^ 1 << bit).to_bytes(len(seal))], store)[0] != "passed", bit


def test_a_seal_that_differs_from_the_page_fails_whoever_signed_it(seal, store):
    other = replace(HOLDER, given_names="ANNE MARIA").mrz
    assert outcome([seal], store, other) == ("failed", "differs_from_mrz")
    assert outcome([seal], trusting()) == ("undetermined", "unknown_signer")
    assert outcome([seal], trusting(), other) == ("failed", "differs_from_mrz")


def test_the_worst_of_several_seals_counts(seal, store):
    forged = barcodes.seal({2: TEXT}, Utopia(TODAY).seal_signer, TODAY)
    assert outcome([seal, forged], store) == ("failed", "bad_signature")


@pytest.mark.parametrize(
    ("terms", "state", "code"),
    [
        ({}, "UTO", "ok"),
        ({"valid_until": TODAY - timedelta(1)}, "UTO", "signer_expired"),
        ({"document_types": ["V"]}, "UTO", "wrong_document_type"),
        ({"country": "XA"}, "UTO", "wrong_country"),
        ({"country": "AQ"}, "ATA", "wrong_country"),
    ],
)
def test_the_signer_is_held_to_its_certificate(utopia, terms, state, code):
    signer = utopia.root.certify(utopia.terms("SP", usage=SEAL_SIGNING, serial=0x1234, **terms))
    seal = barcodes.seal({2: TEXT}, signer, TODAY, state=state)
    assert outcome([seal], trusting(signer.der))[1] == code


@pytest.mark.parametrize("revoked", ["seal_signer", "root"])
def test_a_revoked_signer_fails(utopia, seal, store, revoked):
    store = trusting(utopia.root.crl(TODAY, [getattr(utopia, revoked)], 2), held=store)
    assert outcome([seal], store) == ("failed", "revoked")


def test_a_visa_is_compared_with_its_sticker_or_with_the_passport_that_it_names(utopia, store):
    visa = ["V<" + HOLDER.mrz[0][2:], "1234567XY7" + HOLDER.mrz[1][10:28] + "ANY".ljust(16, "<")]
    features = {1: "".join(visa)[:72], 5: HOLDER.number}
    seal = barcodes.seal(features, utopia.seal_signer, TODAY, "5d01")
    assert outcome([seal], store, visa) == outcome([seal], store) == ("passed", "ok")
    for other in ({"number": "L898902C4"}, {"birth": TODAY}, {"surname": "SPECIMENS"}):
        assert outcome([seal], store, replace(HOLDER, **other).mrz) == (
            "failed",
            "differs_from_mrz",
        )
    [late] = check_seals([seal], store, parse(HOLDER.mrz, TODAY), EXPIRY + timedelta(1))
    assert (late.result, late.code) == ("undetermined", "sticker_expired")


def test_a_seal_that_names_no_document_vouches_for_none(utopia, store):
    seal = barcodes.seal({1: "SPECIMEN"}, utopia.seal_signer, TODAY, "fc04")
    assert outcome([seal], store) == ("undetermined", "nothing_to_compare")
