"""EasyOCR's recognisers as ONNX, so that a unit needs no torch to read their scripts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import easyocr
import onnx
import torch
from torch import Tensor, nn

from appliance.document.text.readers import SCRIPT_PREFIX
from appliance.errors import BordergateError
from engines.pack import Entry, Input
from export.fetch.install import staging_area, write_manifest, write_model
from export.fetch.text_graphs import as_reader
from export.train.loop import to_onnx

INPUT = Input(width=384, height=64, channels="grey", border="edge")
# By EasyOCR's name for each model. Every one also reads English.
_SCRIPTS = {
    "english": "Latn",
    "latin": "Latn",
    "arabic": "Arab",
    "cyrillic": "Cyrl",
    "thai": "Thai",
    "devanagari": "Deva",
    "bengali": "Beng",
    "korean": "Kore",
    "japanese": "Jpan",
    "tamil": "Taml",
    "telugu": "Telu",
    "kannada": "Knda",
    "chinese_sim": "Hans",
    "chinese_tra": "Hant",
}
# Small enough for FP16, and large enough to leave a character no chance.
_BARRED = -1000


class _Recogniser(nn.Module):
    """EasyOCR's own layers. Its pooling over the height is a mean, which ONNX can express."""

    def __init__(self, layers: Any) -> None:
        super().__init__()
        self.layers = layers

    def forward(self, pixels: Tensor) -> Tensor:
        columns = self.layers.FeatureExtraction(pixels).mean(2).transpose(1, 2)
        return self.layers.Prediction(self.layers.SequenceModeling(columns)).softmax(2)


def load(languages: Sequence[str], folder: Path | None) -> Any:
    """EasyOCR chooses the weights, downloads them unless they are in `folder`, and checks them."""
    try:
        return easyocr.Reader(
            list(languages),
            gpu=False,
            model_storage_directory=folder and str(folder),
            download_enabled=folder is None,
            detector=False,
            verbose=False,
            quantize=False,
        )
    except ValueError as error:
        cause = " ".join(map(str, error.args))
        raise BordergateError(f"--lang: {cause}. Give EasyOCR's codes, of one script.") from error
    except (OSError, AssertionError) as error:
        mend = "Put EasyOCR's file for this script in a folder, and give that as --from DIR"
        raise BordergateError(f"EasyOCR has no weights: {error}. {mend}.") from error


def graph(reader: Any) -> bytes:
    """Characters of the script's other languages are barred, as EasyOCR bars them."""
    barred = [at for at, c in enumerate(reader.character, 1) if c not in reader.lang_char]
    with torch.no_grad():
        reader.recognizer.Prediction.bias[barred] = _BARRED
    traced = to_onnx(_Recogniser(reader.recognizer).eval(), INPUT.shape, ("scores",))
    return bytes(as_reader(onnx.load_from_string(traced), INPUT.shape).SerializeToString())


def install(reader: Any, languages: Sequence[str], models_dir: Path) -> tuple[str, Entry]:
    """As a pack of its own. Returns the reader's name too."""
    name = str(reader.model_lang)
    with staging_area(models_dir) as staging:
        entry = write_model(
            folder := staging / f"text-{name}",
            SCRIPT_PREFIX + name,
            graph(reader),
            source=f"EasyOCR {easyocr.__version__}, for {' '.join(languages)}",
            licence="Apache-2.0",
            input=INPUT,
            alphabet="".join(reader.character),
            scripts=[_SCRIPTS[name]],
        )
        write_manifest(folder, {SCRIPT_PREFIX + name: entry})
    return name, entry
