"""A chip's files, as a passport reader would hand them over."""

import hashlib
import io
import struct
from collections.abc import Mapping, Sequence
from datetime import date

from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from PIL import Image

from appliance.chip.groups import GROUP_TAGS, ISO_19794, ISO_39794, PATH_TO_IMAGE
from appliance.chip.security_object import CONTENT_TYPE, LdsSecurityObject
from engines.frame import Pixels
from export.synth.pki import Signer, new_key

_PORTRAIT_SIZE = (413, 531)


def length(size: int) -> bytes:
    digits = size.to_bytes((size.bit_length() + 7) // 8)
    return bytes([size]) if size < 0x80 else bytes([0x80 + len(digits)]) + digits


def element(tag: int, *parts: bytes) -> bytes:
    value = b"".join(parts)
    return tag.to_bytes(1 + (tag > 0xFF)) + length(len(value)) + value


def portrait_file(pixels: Pixels, *, is_bare: bool = False) -> bytes:
    """JPEG 2000 of about 16 kB, as most chips hold; bare, it is a codestream with no wrapper."""
    file, picture = io.BytesIO(), Image.fromarray(pixels).resize(_PORTRAIT_SIZE)
    picture.save(file, "JPEG2000", quality_layers=[40], irreversible=True, mct=1, no_jp2=is_bare)
    return file.getvalue()


def dg1(lines: Sequence[str]) -> bytes:
    return element(0x61, element(0x5F1F, "".join(lines).encode()))


def _record_19794(image: bytes) -> bytes:
    eyes = bytes([1, 0xC1, 0, 0, 0, 0, 0, 0, 1, 0xC2, 0, 0, 0, 0, 0, 0])
    about = struct.pack(">BBHHBBHH", 1, image[:2] != b"\xff\xd8", *_PORTRAIT_SIZE, 1, 2, 0, 0)
    face = struct.pack(">IH14x", 20 + len(eyes + about + image), 2) + eyes + about + image
    return b"FAC\x00010\x00" + struct.pack(">IH", 14 + len(face), 1) + face


def dg2(image: bytes, standard: int = ISO_19794) -> bytes:
    """By 39794-5, it has only the elements that lead to the image."""
    block = _record_19794(image) if standard == ISO_19794 else image
    for tag in reversed(PATH_TO_IMAGE) if standard == ISO_39794 else ():
        block = element(tag, block)
    kind = b"\0\x08" if standard == ISO_19794 else b"\0\x2a"
    header = element(0xA1, element(0x87, b"\1\1"), element(0x88, kind))
    template = element(0x7F60, header, element(standard, block))
    return element(0x75, element(0x7F61, element(0x02, b"\1"), template))


def com(numbers: Sequence[int]) -> bytes:
    tags = bytes(GROUP_TAGS[number - 1] for number in numbers)
    return element(0x60, element(0x5F01, b"0107"), element(0x5F36, b"040000"), element(0x5C, tags))


def sod(
    groups: Mapping[int, bytes], signer: Signer, day: date, others: Sequence[Signer] = ()
) -> bytes:
    hashes = [{"number": n, "hash": hashlib.sha256(data).digest()} for n, data in groups.items()]
    content = {"version": 0, "algorithm": {"algorithm": "sha256"}, "hashes": hashes}
    signed = signer.signed_data(CONTENT_TYPE, LdsSecurityObject(content).dump(), day, others)
    return element(0x77, signed)


def chip_files(lines: Sequence[str], face: bytes, signer: Signer, day: date) -> dict[str, bytes]:
    """`face` is DG2. DG15 holds a key for active authentication."""
    key = new_key().public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    groups = {1: dg1(lines), 2: face, 15: element(0x6F, key)}
    named = {f"DG{number}.bin": data for number, data in groups.items()}
    return named | {"EF_COM.bin": com(list(groups)), "EF_SOD.bin": sod(groups, signer, day)}
