"""EF.COM, DG1 and DG2 (Doc 9303 part 10). Each parser raises FaultError."""

import io
from dataclasses import dataclass, field
from datetime import date

from PIL import Jpeg2KImagePlugin, JpegImagePlugin

from appliance.chip import tlv
from appliance.chip.errors import parsing
from appliance.document.mrz.layouts import LINE_LENGTHS, UNREAD
from appliance.document.mrz.parse import parse
from appliance.errors import InputError
from rules.facts import Mrz

# Of DG1 to DG16.
GROUP_TAGS = bytes([0x61, 0x75, 0x63, 0x76, *range(0x65, 0x71)])
ISO_19794, ISO_39794 = 0x5F2E, 0x7F2E
# The face image data block, its first representation, and that one's 2D image.
PATH_TO_IMAGE = (0xA1, 0x65, 0xA1, 0x30, 0xA1, 0xA0, 0xA0, 0x80)
_MOST_PIXELS = 16_000_000


@dataclass(frozen=True)
class Directory:
    lds_version: str | None
    groups: frozenset[int]


@dataclass(frozen=True)
class FaceImage:
    standard: str
    format: str
    width: int
    height: int
    data: bytes = field(repr=False)


def parse_com(data: bytes) -> Directory:
    with parsing("EF.COM"):
        body = tlv.descend(data, 0x60)
        digits, tags = dict(tlv.elements(body)).get(0x5F01, b""), tlv.descend(body, 0x5C)
        groups = frozenset(number for number, tag in enumerate(GROUP_TAGS, 1) if tag in tags)
        is_legible = len(digits) == 4 and digits.isdigit()
        return Directory(f"{int(digits[:2])}.{int(digits[2:])}" if is_legible else None, groups)


def parse_dg1(data: bytes, today: date) -> Mrz:
    with parsing("DG1"):
        text = tlv.descend(data, 0x61, 0x5F1F).decode("ascii")
        if (length := LINE_LENGTHS.get(len(text))) is None or UNREAD in text:
            raise ValueError("it holds no MRZ of 72, 88 or 90 characters")
        try:
            return parse([text[at : at + length] for at in range(0, len(text), length)], today)
        except InputError as error:
            raise ValueError(error) from error


def _image_in_19794(record: bytes) -> bytes:
    """It follows a header, the first face's own, 8 bytes for each landmark, and the image's own."""
    # Some issuers give the image with no record around it.
    if not record.startswith(b"FAC\x00"):
        return record
    face = record[14 : 14 + int.from_bytes(record[14:18])]
    return face[20 + 8 * int.from_bytes(face[4:6]) + 12 :]


def parse_dg2(data: bytes) -> FaceImage:
    """The first face. Only the image's header is read."""
    with parsing("DG2"):
        template = tlv.descend(data, 0x75, 0x7F61, 0x7F60)
        tag, block = tlv.first(template, ISO_19794, ISO_39794)
        is_old = tag == ISO_19794
        image = _image_in_19794(block) if is_old else tlv.descend(block, *PATH_TO_IMAGE)
        is_jpeg = image.startswith(b"\xff\xd8")
        reader = JpegImagePlugin.JpegImageFile if is_jpeg else Jpeg2KImagePlugin.Jpeg2KImageFile
        try:
            width, height = reader(io.BytesIO(image)).size
        # Each codec has its own exceptions for bad bytes.
        except Exception as error:
            raise ValueError("its portrait is neither JPEG nor JPEG 2000") from error
        if width * height > _MOST_PIXELS:
            raise ValueError(f"its portrait is past {_MOST_PIXELS // 10**6} megapixels")
        standard = "ISO 19794-5" if is_old else "ISO 39794-5"
        return FaceImage(standard, "JPEG" if is_jpeg else "JPEG 2000", width, height, image)
