"""Seals and boarding passes of Utopia, and pictures of barcodes."""

from collections.abc import Mapping
from datetime import date

import cv2
import numpy as np
import zxingcpp
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature

from appliance.document.barcodes.seal import C40, SIGNATURE_TAG, SINGLE_CHARACTER
from engines.frame import Pixels
from export.synth.chips import element
from export.synth.pki import Signer


def c40(text: str) -> bytes:
    text, data = text.replace("<", " "), b""
    for at in range(0, len(text), 3):
        if len(three := text[at : at + 3]) == 1:
            return data + bytes([SINGLE_CHARACTER, ord(three) + 1])
        first, second, third = map(C40.index, three.ljust(3, "\0"))
        data += (1600 * first + 40 * second + third + 1).to_bytes(2)
    return data


def seal(
    features: Mapping[int, str],
    signer: Signer,
    day: date,
    profile: str = "5e03",
    state: str = "UTO",
) -> bytes:
    """Of version 4, with text for every feature. The signer has a 256-bit curve."""
    name = "".join(str(each.value) for each in signer.certificate.subject)
    reference = f"{signer.certificate.serial_number:X}"
    message = b"\xdc\3" + c40(state.ljust(3)) + c40(f"{name}{len(reference):02X}{reference}")
    message += 2 * int(f"{day:%m%d%Y}").to_bytes(3) + bytes.fromhex(profile)
    message += b"".join(element(tag, c40(text)) for tag, text in features.items())
    r, s = decode_dss_signature(signer.sign(message))
    return message + element(SIGNATURE_TAG, r.to_bytes(32), s.to_bytes(32))


def boarding_pass(name: str, *days: date, issued: date | None = None) -> str:
    """A leg on each day."""
    unique = f">6070WW{issued.year % 10}{issued:%j}00" if issued else ""
    legs = (
        f"SPECMN UTAUTBUT {number:04} {day:%j}Y012A0001 1{len(rest):02X}{rest}"
        for number, day in enumerate(days, 1)
        for rest in [unique if number == 1 else ""]
    )
    return f"M{len(days)}{name:20.20}E{''.join(legs)}"


def symbol(payload: bytes, symbology: str = "DataMatrix", module_px: int = 4) -> Pixels:
    shape = {"force_square": True} if symbology == "DataMatrix" else {}
    made = zxingcpp.create_barcode(payload, zxingcpp.barcode_format_from_str(symbology), **shape)
    return cv2.cvtColor(np.asarray(made.to_image(module_px)), cv2.COLOR_GRAY2RGB)
