"""PP-OCR's detector and recogniser, as rapidocr ships them."""

from collections.abc import Sequence

import onnx

from export.fetch.text_graphs import as_reader, from_pixels, name_output


def detector(data: bytes, shape: Sequence[int]) -> onnx.ModelProto:
    model = from_pixels(onnx.load_from_string(data), shape)
    name_output(model, "text")
    return model


def reader(data: bytes, shape: Sequence[int]) -> onnx.ModelProto:
    return as_reader(onnx.load_from_string(data), shape)


def alphabet(model: onnx.ModelProto) -> str:
    """Empty for any model but a recogniser. Its last class is the space, which it does not list."""
    listed = {entry.key: entry.value for entry in model.metadata_props}.get("character")
    return "".join(listed.split("\n")) + " " if listed else ""
