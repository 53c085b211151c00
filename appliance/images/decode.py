"""Bytes to upright RGB pixels. The content decides the format, never the name."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from appliance.errors import InputError
from appliance.images import limits
from appliance.images.file import ImageFile
from engines.frame import Frame, Pixels

pillow_heif.register_heif_opener()
# Now, so that the first traveller does not wait for the usual formats to load.
Image.preinit()
# The limit on pixels is ours, and has its own message.
Image.MAX_IMAGE_PIXELS = None
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "JPEG2000", "HEIF", "AVIF", "PPM")
_PDF_START = re.compile(rb"(\xef\xbb\xbf)?\s{0,64}%PDF")
_PDF_DPI = 300
_PDF_LONGEST_PX = 4000
# PDFium is not thread-safe, even for separate documents.
_PDFIUM = Lock()


class NotAnImageError(InputError):
    """It is in no picture's format, as opposed to being a damaged picture."""


def _eight_bits(values: Pixels) -> Pixels:
    """Scanners put 8, 10, 12 or 16 bits in a deep picture, and Pillow would clip them at 255."""
    top = float(values.max())
    if values.dtype.kind == "f" and top <= 1:
        return cv2.convertScaleAbs(values, alpha=255)
    bits = next((bits for bits in (8, 10, 12) if top < 2**bits), max(int(top).bit_length(), 16))
    return np.asarray(values // 2 ** (bits - 8)).clip(0).astype(np.uint8)


def _check_size(image: Image.Image) -> None:
    if image.width * image.height > limits.PIXELS:
        raise ValueError(
            f"{image.width}×{image.height} is past {limits.PIXELS // 10**6} megapixels"
        )
    if max(image.size) > limits.SIDE_PX:
        raise ValueError(f"{image.width}×{image.height} has a side past {limits.SIDE_PX} pixels")


def _pixels(image: Image.Image, data: bytes) -> Pixels:
    _check_size(image)
    if image.format in ("JPEG", "MPO"):
        # Cameras send JPEG, and OpenCV gives an array in under half of Pillow's time.
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
        if pixels is None:
            raise ValueError("the JPEG is truncated or damaged")
        return pixels
    is_negative = getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == 0
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        levels = _eight_bits(np.asarray(image))
        image = Image.fromarray(255 - levels if is_negative and image.mode != "F" else levels)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _pdf_pages(data: bytes) -> list[Pixels]:
    import pypdfium2

    with _PDFIUM, pypdfium2.PdfDocument(data) as pdf:
        limits.check_page_count(len(pdf))
        scales = [min(_PDF_DPI / 72, _PDF_LONGEST_PX / max(page.get_size())) for page in pdf]
        return [
            np.asarray(page.render(scale=scale).to_pil().convert("RGB"))
            for page, scale in zip(pdf, scales, strict=True)
        ]


def _image_pages(data: bytes) -> list[Pixels]:
    with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        # Each page may have a thumbnail.
        if count > 2 * limits.PAGES:
            limits.check_page_count(count)
        pages: list[Pixels] = []
        for number in range(count):
            if count > 1:
                image.seek(number)
                if getattr(image, "tag_v2", {}).get(ExifTags.Base.NewSubfileType, 0) & 1:
                    continue
            if pages:
                limits.check_page_count(len(pages) + 1)
                decoded = sum(page.size // 3 for page in pages)
                limits.check_document_pixels(decoded + image.width * image.height)
            pages.append(_pixels(image, data))
        limits.check_page_count(len(pages))
        return pages


@contextmanager
def _reading(file: ImageFile) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise NotAnImageError(
            "not an image. Use JPEG, PNG, TIFF, HEIC, PDF or another usual format.", file.name
        ) from error
    except InputError as error:
        raise InputError(str(error), file.name) from error
    # Each codec has its own exceptions for bad bytes.
    except Exception as error:
        raise InputError(
            f"{' '.join(str(error).split()).rstrip('.')}. Capture it again.", file.name
        ) from error


def decode_pages(file: ImageFile) -> list[Frame]:
    """One frame; or one for each page of a PDF or TIFF."""
    with _reading(file):
        pages = (_pdf_pages if _PDF_START.match(file.data) else _image_pages)(file.data)
    return [Frame(pixels) for pixels in pages]


def decode_depth(file: ImageFile) -> Pixels:
    """Distances as they are stored, with no scaling to eight bits."""
    with _reading(file), Image.open(io.BytesIO(file.data), formats=_FORMATS) as image:
        _check_size(image)
        if not image.mode.startswith(("I", "F")):
            raise InputError("not a depth frame. Give a 16-bit grey PNG or TIFF, in millimetres.")
        return np.nan_to_num(np.asarray(ImageOps.exif_transpose(image), np.float32))


def decode(file: ImageFile) -> Frame:
    frame, *others = decode_pages(file)
    if others:
        raise InputError(f"it has {len(others) + 1} pages. Give one picture.", file.name)
    return frame
