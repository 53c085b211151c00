"""Each parser of untrusted bytes, with synthetic samples. Only its own refusal may escape one."""

from contextlib import suppress
from datetime import date
from functools import cache

import numpy as np

from appliance.chip.authentication import authenticate, chip_checks
from appliance.chip.errors import FaultError
from appliance.chip.files import ChipFiles
from appliance.chip.groups import ISO_39794, parse_com, parse_dg1, parse_dg2
from appliance.chip.seals import check_seals
from appliance.chip.trust.changes import RefusalError, imported
from appliance.chip.trust.coverage import holdings
from appliance.chip.trust.sources import listed_certificates, source_of
from appliance.chip.trust.store import Contents, TrustStore
from appliance.document.barcodes.boarding_pass import parse_boarding_pass
from appliance.document.barcodes.licence import parse_licence
from appliance.document.barcodes.payloads import scanned
from appliance.document.mrz.compare import differences
from appliance.document.mrz.parse import parse
from appliance.document.mrz.text import split_text
from appliance.errors import InputError
from appliance.images.encode import jpeg
from export.synth import barcodes, chips
from export.synth.pki import Utopia, new_key
from export.synth.specimen import Holder
from rules.pass_checks import check_boarding_pass

TODAY = date(2030, 6, 15)
LINES = Holder(date(2034, 3, 1)).mrz
MRZ = parse(LINES, TODAY)
LICENCE = (
    "@\n\x1e\rANSI 999999100002DL00410120ZU01610008DLDAQS1234567\nDCSSPECIMEN\nDACANNA\nDADMARIA\n"
    "DBB08121974\nDBA03012034\nDBC2\nDAJUT\nDCGUTO\rZUZUA01\r"
)


@cache
def world():
    utopia = Utopia(TODAY)
    store = TrustStore(imported(Contents(), source_of(utopia.trusted()).items, TODAY))
    return utopia, store, chips.chip_files(LINES, b"\x75\0", utopia.document_signer, TODAY)


def security_object(data):
    _, store, genuine = world()
    files = ChipFiles.of((genuine | {"EF_SOD.bin": data}).items(), None)
    chip_checks(files, authenticate(files, store, TODAY), MRZ)


def trust_file(data):
    _, store, _ = world()
    items = source_of(data).items
    # A changed list fails its signature, and its content would never be reached.
    for item in items:
        if hasattr(item, "content"):
            listed_certificates(item)
    held = imported(store.contents, items, TODAY)
    holdings(TrustStore(Contents.model_validate_json(held.model_dump_json())), TODAY)


def mrz(data):
    with suppress(InputError):
        parse(split_text(data.decode(errors="replace")), TODAY)
    differences(MRZ, parse_dg1(data, TODAY))


def boarding_pass(data):
    check_boarding_pass([parse_boarding_pass(data.decode("latin-1"), TODAY)], MRZ, TODAY)


TARGETS = {
    "security_object": security_object,
    "com": parse_com,
    "mrz": mrz,
    "dg2": parse_dg2,
    "trust_file": trust_file,
    "seal": lambda data: check_seals([data], world()[1], MRZ, TODAY),
    "boarding_pass": boarding_pass,
    "licence": lambda data: parse_licence(data.decode("latin-1")),
    "scanned_text": scanned,
}


def run(name, data):
    """Whether the parser took it."""
    try:
        TARGETS[name](data)
    except (FaultError, InputError, RefusalError):
        return False
    return True


@cache
def samples():
    utopia, _, genuine = world()
    by_rsa = utopia.root.certify(utopia.terms("DS"), new_key("RSA2048"))
    grey = np.full((8, 8, 3), 128, np.uint8)
    seal = barcodes.seal({2: "".join(LINES), 3: "L898902C3"}, utopia.seal_signer, TODAY, "fb06")
    ticket = barcodes.boarding_pass("SPECIMEN/ANNA MS", TODAY, TODAY, issued=TODAY)
    return {
        "security_object": [genuine["EF_SOD.bin"], chips.sod({1: b"", 2: b""}, by_rsa, TODAY)],
        "com": [genuine["EF_COM.bin"]],
        "mrz": [genuine["DG1.bin"]],
        "dg2": [chips.dg2(jpeg(grey)), chips.dg2(chips.portrait_file(grey), ISO_39794)],
        "trust_file": [
            *(utopia.root.der, utopia.seal_signer.der, utopia.trusted()),
            utopia.root.crl(TODAY, [by_rsa], 2),
        ],
        "seal": [seal],
        "boarding_pass": [ticket.encode()],
        "licence": [LICENCE.encode()],
        "scanned_text": [seal, seal.hex().encode(), ticket.encode("utf-16"), LICENCE.encode()],
    }
